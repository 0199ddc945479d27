"""Learning with the real model's words."""

import pytest
from PIL import Image
from skimage import data

from indexer.completion.live import LiveScores
from indexer.completion.refresh import refresh
from indexer.completion.words import TextVectors, lexicon
from indexer.progress import Progress
from tests.builders import by_name, index


def suggested(storage, name):
    tree = storage.tags.tree()
    return {tree[tag].name: sure for tag, sure in by_name(storage)[name].machine.items()}


def test_untagged_photos_get_everyday_words_or_those_of_a_list_or_none(storage, model, tmp_path):
    (tmp_path / "photos").mkdir()
    for name in ("cat", "coffee"):
        Image.fromarray(getattr(data, name)()).save(tmp_path / "photos" / f"{name}.jpg")
    storage.settings.features = "default"
    index(storage, tmp_path / "photos")
    assert len(suggested(storage, "cat.jpg")) >= 10
    assert suggested(storage, "cat.jpg")["cat"] >= 0.5
    assert suggested(storage, "coffee.jpg")["coffee"] >= 0.5
    # Where a starter word is not stored, a search must not find it surer than where it is.
    assert LiveScores(storage).ranking(storage.tags.tree().find(("cat",)).id)[1].max() < 0.2

    (tmp_path / "words.txt").write_text("Katze\nKaffee\n")
    storage.settings.starter = str(tmp_path / "words.txt")
    refresh(storage, Progress())
    assert list(suggested(storage, "cat.jpg")) == ["Katze", "Kaffee"]

    storage.settings.starter = "off"
    assert "nothing to learn from yet" in refresh(storage, Progress())[0]
    assert suggested(storage, "cat.jpg") == {}


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("person", ["Marta", "Johannes", "Siobhan"]),
        ("place", ["Iceland", "Lake Tahoe"]),
        ("occasion", ["Smith wedding"]),
        ("other", ["bravo", "naturesfinest", "d300s"]),
        ("subject", ["golden retriever", "Schmetterling"]),
    ],
)
def test_names_that_are_in_no_list_are_recognised(model, tmp_path, kind, words):
    vectors = TextVectors(model, tmp_path / "words.npz")
    assert not any(vectors.get(word) is not None for word in words)
    assert all(lexicon(model).kinds(vector)[kind] > 0.6 for vector in vectors.encode(words))
