"""Finding photos by how they look."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

from indexer.completion.words import lexicon
from indexer.errors import TagfillError
from indexer.features.embedding.image import ImageEncoder
from indexer.search.searcher import Searcher
from tests.builders import by_name, index, write_photo
from tests.shelf import Shelf

PICTURES = {"a": data.chelsea, "b": data.rocket, "c": data.coffee, "d": data.astronaut}


@pytest.fixture(scope="module")
def seen(tmp_path_factory, model):
    """A cat, a rocket, a cup of coffee and an astronaut, through the real model."""
    shelf = Shelf(tmp_path_factory.mktemp("seen"))
    shelf.storage.settings.features = "embedding"
    lexicon(model)
    for rating, name in enumerate(PICTURES):
        shelf.add(name, rating=rating)
    vectors = ImageEncoder(model).encode([Image.fromarray(load()) for load in PICTURES.values()])
    shelf.describe("embedding", dict(zip(PICTURES, vectors, strict=True)))
    return shelf


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cat", "a"),
        ("Katze", "a"),
        ("猫の写真", "a"),
        ("a cup of coffee", "c"),
        ("cat OR espresso", "ac"),
        ("-cat rating:..2", "bc"),
        ("giraffe", ""),
        ("xyzzy", ""),
    ],
)
def test_a_word_that_is_no_tag_is_matched_by_appearance(seen, text, expected):
    assert "".join(sorted(seen.find(text))) == expected
    assert seen.searcher.search(text).by_appearance


def test_a_phrase_is_not_vetoed_by_a_tag_in_it_but_keeps_its_names(seen):
    edits = [seen.confirm("b", tag) for tag in ("cup", "Anna", "Rex", "Black")]
    assert seen.find("a cup of coffee") == seen.find("cup coffee") == ["c"]
    assert seen.searcher.search("a cup of coffee").by_appearance == ("cup of coffee",)
    assert seen.find("a cup of coffee rating:..1") == seen.find("cup AND coffee") == []
    assert "c" not in seen.find("NOT (a cup of coffee)")
    assert seen.find("anna with a cup of coffee") == seen.find("rex the cat") == []
    assert seen.find("black coffee") == ["c"]

    edits.append(seen.confirm("c", "Anna"))
    assert seen.find("anna with a cup of coffee") == ["c"]
    edits.append(seen.reject("c", "cup"))
    assert seen.find("a cup of coffee") == []
    for edit in reversed(edits):
        seen.storage.history.undo(edit)


def test_a_folders_name_binds_only_if_it_is_a_place(seen):
    seen.add("Little Italy/e")
    assert seen.find("a little cat") == ["a"]
    assert seen.find("a cat in Italy") == []
    seen.remove("Little Italy/e")


def test_less_certain_goes_on_to_every_photo(seen):
    results = seen.searcher.search("giraffe", min_confidence=0)
    assert len(set(results.scores.tolist())) == 4


def test_a_rejected_tag_does_not_return_by_appearance(seen):
    assert seen.find("espresso") == ["c"]
    edit = seen.reject("c", "espresso")
    assert seen.find("espresso") == seen.find("looks:espresso") == []
    assert "c" not in seen.find("espresso", min_confidence=0) + seen.find("cup of espresso")
    seen.storage.history.undo(edit)


def test_a_starter_word_also_finds_the_photos_it_was_not_suggested_for(seen):
    seen.storage.tags.ensure([("kitten",)], user_defined=False)
    seen.suggest("d", {"kitten": 0.1})
    assert seen.find("kittens") == ["a"]
    assert seen.find("tag:kitten") == []


def test_an_upload_finds_its_photo(seen):
    upload = Image.fromarray(data.rocket()[20:, 30:])
    assert seen.names(seen.searcher.by_image(upload).ids)[0] == "b"


def test_a_search_never_fetches_the_model(shelf, tmp_path, monkeypatch):
    shelf.storage.settings.features = "embedding"
    monkeypatch.setenv("TAGFILL_CACHE", str(tmp_path / "cache"))
    shelf.add("one")
    shelf.describe("embedding", {"one": np.ones(768)})
    assert shelf.searcher.search("walrus").without_appearance == ("walrus",)
    assert not (tmp_path / "cache").exists()
    shelf.storage.settings.model = str(tmp_path / "moved away")
    assert shelf.searcher.search("walrus").without_appearance == ("walrus",)


def test_similar_photos_are_found_without_the_model(storage, tmp_path):
    for seed, colour in enumerate(["red", "blue", "red", "green"]):
        write_photo(tmp_path / "photos" / f"{colour}{seed}.jpg", seed, colour=colour)
    index(storage, tmp_path / "photos")
    photos, searcher = by_name(storage), Searcher(storage)
    similar = searcher.similar(photos["red0.jpg"].id)
    assert (similar.total, similar.ids[0]) == (3, photos["red2.jpg"].id)
    with Image.open(photos["blue1.jpg"].path) as upload:
        assert searcher.by_image(upload).ids[0] == photos["blue1.jpg"].id


def test_a_photo_without_features_has_no_similar_ones_yet(shelf):
    with pytest.raises(TagfillError, match="not been looked at"):
        shelf.searcher.similar(shelf.add("one"))


def test_a_burst_is_frames_alike_in_place_time_and_look(shelf):
    frames = {
        "first": ("12:00:00", [1, 0]),
        "later": ("12:00:09", [1, 0]),
        "third": ("12:00:03", [1, 0.2]),
        "second": ("12:00:01", [1, 0.1]),
        "turned away": ("12:00:04", [0, 1]),
        "copies/first": ("12:00:00", [1, 0]),
    }
    ids = [shelf.add(name, taken=f"2020-01-01T{time}") for name, (time, _) in frames.items()]
    shelf.describe("cpam", {name: look for name, (_, look) in frames.items()})
    ids += [shelf.add(name, taken="2020-01-01") for name in ("scan", "another scan")]
    photos = shelf.storage.photos.many(ids)
    stacks = [shelf.names(stack) for stack in shelf.searcher.stack(photos)]
    assert stacks[:2] == [["first", "third", "second"], ["later"]]
    assert len(stacks) == 6
