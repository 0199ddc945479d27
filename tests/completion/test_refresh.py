import random
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from indexer.completion.live import LiveScores
from indexer.completion.refresh import refresh
from indexer.completion.words import starter_words
from indexer.errors import TagfillError
from indexer.photos.places import place_at
from indexer.progress import Cancelled, Progress
from indexer.tagging.kinds import Kind
from tests.builders import COLOURS, by_name, index, write_photo


@pytest.fixture
def folder(tmp_path):
    """Twenty photos of each colour, of which the first twelve are tagged with it."""
    for shade, colour in enumerate(COLOURS):
        for number in range(20):
            path = tmp_path / "photos" / f"{colour}{number}.jpg"
            write_photo(path, 100 * shade + number, colour=colour, tags=[colour] * (number < 12))
    return tmp_path / "photos"


@pytest.fixture
def learnt(storage, folder):
    index(storage, folder)
    return storage


def tag_id(storage, name):
    return storage.tags.tree().find((name,)).id


def ids(storage, *names):
    photos = by_name(storage)
    return [photos[f"{name}.jpg"].id for name in names]


def machine_tags(storage, least=0.5):
    tree = storage.tags.tree()
    return {
        name.removesuffix(".jpg"): {tree[t].name for t, c in photo.machine.items() if c >= least}
        for name, photo in by_name(storage).items()
    }


def ranking(live, tag):
    return dict(zip(*(each.tolist() for each in live.ranking(tag)), strict=True))


def test_untagged_photos_get_the_tag_of_their_kind_and_no_other(learnt):
    tags = machine_tags(learnt)
    for colour in COLOURS:
        assert all(tags[f"{colour}{number}"] == {colour} for number in range(12, 20))
        assert all(tags[f"{colour}{number}"] == set() for number in range(12))


def test_a_refresh_with_nothing_changed_writes_nothing_and_loads_no_learning_library(learnt):
    revision = learnt.revision()
    script = (
        "import sys, pathlib\n"
        "from indexer.completion.refresh import refresh, Storage, Progress\n"
        "refresh(Storage(pathlib.Path(sys.argv[1])), Progress())\n"
        "assert not {'scipy', 'sklearn', 'onnxruntime'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, learnt.root], check=True)
    assert learnt.revision() == revision


def test_adding_an_untagged_photo_rewrites_no_other(learnt, folder):
    revision = learnt.revision()
    write_photo(folder / "new.jpg", 999, colour="green")
    index(learnt)
    assert machine_tags(learnt)["new"] == {"green"}
    assert learnt.photos.changed_since(revision).tolist() == ids(learnt, "new")


def test_stored_confidences_follow_an_edit_as_live_scores_do(learnt):
    red = tag_id(learnt, "red")
    learnt.edits.decide(
        [red], confirmed=ids(learnt, "red12"), rejected=ids(learnt, "red13", "red14")
    )
    refresh(learnt, Progress())
    ranked = ranking(LiveScores(learnt), red)
    stored = {photo.id: photo.machine[red] for photo in learnt.photos if red in photo.machine}
    assert len(stored) > 30
    assert all(abs(ranked[photo] - confidence) <= 0.002 for photo, confidence in stored.items())


def stored(storage):
    return {
        photo_id: dict(zip(tags.tolist(), values.tolist(), strict=True))
        for photo_id, (tags, values) in storage.suggestions.get(
            storage.photos.fingerprints()[0]
        ).items()
    }


def assert_same(ours, theirs):
    assert ours.keys() == theirs.keys()
    for photo_id, confidences in ours.items():
        assert confidences == pytest.approx(theirs[photo_id], abs=2e-3)


@pytest.mark.parametrize("seed", range(3))
def test_edits_give_what_a_rebuild_does_and_their_undo_the_earlier_results(learnt, seed):
    rng, before, edits = random.Random(seed), stored(learnt), []
    for _ in range(5):
        photos = rng.sample(list(before), rng.choice([1, 3, 40]))
        name = rng.choice([*COLOURS, "Trip"])
        if rng.random() < 0.6 or name == "Trip":
            edits.append(learnt.edits.add(photos, [(name,)]))
        else:
            edits.append(learnt.edits.decide([tag_id(learnt, name)], rejected=photos))
        refresh(learnt, Progress())
    followed = stored(learnt)
    assert followed != before
    shutil.rmtree(learnt.root / "learning")
    refresh(learnt, Progress())
    assert_same(followed, stored(learnt))
    for edit in reversed(edits):
        learnt.history.undo(edit)
        refresh(learnt, Progress())
    assert_same(stored(learnt), before)


def test_rejections_lower_the_lookalikes_at_once(learnt):
    live, red = LiveScores(learnt), tag_id(learnt, "red")
    before = ranking(live, red)
    rejected, others = ids(learnt, "red12", "red13", "red14"), ids(learnt, "red18", "red19")
    edit = learnt.edits.decide([red], rejected=rejected)
    after = ranking(live, red)
    assert [after[photo] for photo in rejected] == [0, 0, 0]
    assert all(after[photo] < before[photo] for photo in others)
    learnt.history.undo(edit)
    assert ranking(live, red) == before


def test_a_new_tag_is_asked_about_before_any_refresh(learnt):
    live = LiveScores(learnt)
    live.ranking(tag_id(learnt, "red"))
    learnt.edits.add(ids(learnt, "blue0", "blue1", "blue15"), [("Zork",)])
    ranked = ranking(live, tag_id(learnt, "Zork"))
    blue = ids(learnt, *(f"blue{number}" for number in range(20)))
    assert set(sorted(ranked, key=ranked.get)[-12:]) <= set(blue)
    asked = [photo for photo, _ in live.questions(tag_id(learnt, "Zork"), 5)]
    assert len(asked) == 5
    assert set(asked) <= set(blue) - set(ids(learnt, "blue0", "blue1", "blue15"))


def test_the_owner_can_overrule_the_verdict_both_ways(learnt):
    learnt.edits.add(ids(learnt, "green0", "green1", "green2", "green3"), [("People", "Anna")])
    refresh(learnt, Progress())
    anna = learnt.tags.tree().find(("People", "Anna"))
    assert anna.kind is Kind.PERSON
    assert not any("Anna" in tags for tags in machine_tags(learnt, 0.01).values())
    assert LiveScores(learnt).questions(anna.id, 3)

    learnt.vocabulary.set_spreading([anna.id], True)
    learnt.vocabulary.set_spreading([tag_id(learnt, "red")], False)
    refresh(learnt, Progress())
    tags = machine_tags(learnt, 0)
    assert "Anna" in tags["green19"]
    assert not any("red" in each for each in tags.values())


def test_a_tag_that_does_not_spread_still_orders_photos_by_looks_far_under_any_cut(learnt):
    learnt.edits.add(ids(learnt, "green0", "green1", "green2", "green3"), [("Workflow", "done")])
    refresh(learnt, Progress())
    ranked = ranking(LiveScores(learnt), learnt.tags.tree().find(("Workflow", "done")).id)
    green, blue = (ranked[photo] for photo in ids(learnt, "green19", "blue19"))
    assert 0 < blue < green < 0.002


def test_one_example_of_a_village_is_a_place_if_it_was_taken_there(storage, tmp_path):
    for number, north in enumerate([47.56, 47.56, 47.56, 53.55]):
        path = write_photo(tmp_path / f"photos/{number}.jpg", number)
        exif = Image.Exif()
        exif.get_ifd(0x8825).update({1: "N", 2: (north, 0, 0), 3: "E", 4: (10.7, 0, 0)})
        Image.open(path).save(path, exif=exif)
    index(storage, tmp_path / "photos")
    storage.edits.add(ids(storage, "0"), [(place_at(47.56, 10.7)[-1],)])
    refresh(storage, Progress())
    assert [name for name, tags in sorted(machine_tags(storage).items()) if tags] == ["1", "2"]


def test_a_tag_whose_examples_are_gone_is_no_longer_suggested(learnt, folder):
    for number in range(12):
        (folder / f"red{number}.jpg").unlink()
    index(learnt)
    assert not any("red" in tags for tags in machine_tags(learnt, 0).values())


def test_an_explanation_names_the_parts_and_tagged_neighbours(learnt):
    (photo,) = ids(learnt, "green19")
    why = LiveScores(learnt).explain(photo, tag_id(learnt, "green"))
    assert sum(why.shares.values()) == pytest.approx(1)
    assert "Similar photos" in why.shares
    assert why.neighbours
    assert set(why.neighbours) <= set(ids(learnt, *(f"green{number}" for number in range(12))))


def test_topics_gather_the_photos_of_a_tag(learnt):
    topics = {topic.tag_ids[0]: topic.photo_ids for topic in LiveScores(learnt).topics()[:3]}
    for colour in COLOURS:
        expected = ids(learnt, *(f"{colour}{number}" for number in range(20)))
        assert set(topics[tag_id(learnt, colour)][:20]) == set(expected)


@pytest.mark.parametrize("damage", ["missing", "cut short", "overwritten"])
def test_a_damaged_model_is_learnt_again(learnt, damage):
    before, path = machine_tags(learnt), learnt.root / "learning" / "model.npz"
    data = path.read_bytes()
    path.unlink()
    if damage != "missing":
        middle = len(data) // 2
        rest = b"" if damage == "cut short" else b"x" * 99 + data[middle + 99 :]
        path.write_bytes(data[:middle] + rest)
    ranked = ranking(LiveScores(learnt), tag_id(learnt, "red"))
    assert ranked[ids(learnt, "red19")[0]] > ranked[ids(learnt, "blue19")[0]]
    refresh(learnt, Progress())
    assert machine_tags(learnt) == before
    assert len(path.read_bytes()) == len(data)


def test_an_interrupted_refresh_is_finished_by_the_next(learnt):
    class StopsAtWriting(Progress):
        def start(self, name, *rest):
            if name == "Completing tags":
                self.cancel()
            super().start(name, *rest)

    learnt.edits.add(ids(learnt, *(f"blue{number}" for number in range(7))), [("Zork",)])
    with pytest.raises(Cancelled):
        refresh(learnt, StopsAtWriting())
    assert "Zork" not in machine_tags(learnt, 0)["blue19"]
    refresh(learnt, Progress())
    assert "Zork" in machine_tags(learnt, 0)["blue19"]


@pytest.mark.parametrize("count", [0, 1, 10])
@pytest.mark.parametrize("tags", [(), ("holiday",)])
def test_tiny_libraries_work(storage, tmp_path, count, tags):
    (tmp_path / "photos").mkdir()
    for number in range(count):
        write_photo(tmp_path / "photos" / f"{number}.jpg", number, tags=tags)
    index(storage, tmp_path / "photos")
    notes = refresh(storage, Progress())
    assert any("nothing to learn from yet" in note for note in notes) == bool(count and not tags)
    assert len(storage.suggestions.get(storage.photos.fingerprints()[0])) == count
    live = LiveScores(storage)
    assert len(live.topics()) <= len(tags) * count
    if count and tags:
        assert live.ranking(tag_id(storage, "holiday"))[1] == pytest.approx([1] * count, 1e-3)


def test_before_any_photo_is_described_there_is_nothing_to_rank(storage):
    (tag,) = storage.tags.ensure([("dog",)]).values()
    live = LiveScores(storage)
    assert ranking(live, tag) == {}
    assert live.questions(tag, 5) == []


def test_a_word_list_is_read_as_editors_save_it(tmp_path):
    (tmp_path / "words.txt").write_bytes("Möwe\r\n\r\n  red  kite \r\nMöwe\r\n".encode("utf-16"))
    assert starter_words(str(tmp_path / "words.txt")) == ["Möwe", "red kite"]
    with pytest.raises(TagfillError, match="Cannot read the word list"):
        starter_words(str(tmp_path / "absent.txt"))
