import csv

import numpy as np
import pytest
import pytrec_eval
from PIL import Image, ImageEnhance
from scipy.sparse import csr_array

from indexer.evaluation.search.cuts import MachineTags, at_cut, reliability
from indexer.evaluation.search.held_out import HeldOutLibrary, sample_tags
from indexer.evaluation.search.retrieval import choose_queries
from indexer.tagging.base import PhotoSet, Vocabulary
from tagfill import Library
from testkit.faces import store_faces
from tests.albums import colour_album, indexed
from tests.builders import write_photo, xmp
from tests.evaluation.datasets import dataset_of


def measured(storage, **options):
    return Library(storage.root).evaluate(workers=0, **options).results[0]


def scores(result, photos, words=1):
    return {r.system: r for r in result.search.retrieval if (r.photos, r.words) == (photos, words)}


@pytest.fixture(scope="module")
def album(tmp_path_factory):
    return colour_album(tmp_path_factory.mktemp("album"))


@pytest.fixture(scope="module")
def result(album):
    return measured(album)


def test_search_finds_what_the_owners_tags_alone_cannot(result):
    half, untagged = scores(result, "half-tagged"), scores(result, "untagged")
    assert half["tagfill"].map > 0.8 > half["user-tags"].map > 0.2
    assert untagged["tagfill"].map > untagged["chance"].map + 0.2
    assert untagged["user-tags"].map == 0


@pytest.mark.parametrize("words", [1, 2])
def test_the_saved_means_are_trec_evals_for_what_the_search_returned(album, words, monkeypatch):
    returned, search = {}, HeldOutLibrary.search

    def recording(library, columns, source=None, min_confidence=None):
        found = search(library, columns, source, min_confidence)
        if min_confidence == 0 and len(columns) == words and len(found[0]):
            returned.setdefault(library, {})[tuple(columns)] = found[0]
        return found

    monkeypatch.setattr(HeldOutLibrary, "search", recording)
    result = measured(album)
    tag_ids = sorted(album.tags.tree())
    photos = album.photos.many(result.outcomes.photo_ids)
    for state, searches in zip(("half-tagged", "untagged"), returned.values(), strict=True):
        truth = {
            str(query): {
                str(photo.id): 1
                for photo in photos
                if all(tag_ids[column] in photo.user_tags for column in query)
            }
            for query in searches
        }
        runs = {
            str(query): {str(row): -float(rank) for rank, row in enumerate(rows)}
            for query, rows in searches.items()
        }
        names = {"map": "map", "ndcg_cut_10": "ndcg_at_10", "P_5": "precision_at_5"}
        theirs = pytrec_eval.RelevanceEvaluator(truth, set(names)).evaluate(runs).values()
        ours = scores(result, state, words)["tagfill"]
        assert ours.queries == len(theirs)
        for name, key in names.items():
            assert getattr(ours, key) == pytest.approx(np.mean([each[name] for each in theirs]))


@pytest.mark.parametrize("method", ["tagfill", "jec"])
def test_each_tags_photos_are_sorted_by_the_truth_and_add_up_to_the_figures(album, result, method):
    result = result if method == "tagfill" else measured(album, methods=[method])
    outcomes = result.outcomes
    words = [word for word in result.words if word.word not in outcomes.not_completed]
    for word, found in zip(words, outcomes.tags, strict=True):
        if method != "tagfill":
            assert found.hits / word.test_photos == word.recall
        assert found.hits + found.misses == word.test_photos
        for outcome, listed in found.photos.items():
            for photo in album.photos.many(outcomes.photo_ids[place] for place, _ in listed):
                assert (word.tag_id in photo.user_tags) == (outcome != "false_alarms")
    hits, alarms = (
        sum(getattr(tag, key) for tag in outcomes.tags) for key in ("hits", "false_alarms")
    )
    assert alarms > 0
    if method == "tagfill":
        assert result.search.overview.precision == pytest.approx(hits / (hits + alarms))


def test_the_held_out_photos_tags_do_not_inform_the_confidences(tmp_path):
    def confidences(result):
        photos = (tag.photos for tag in result.outcomes.tags if tag.word == "Fire|warm")
        return {
            place: score for each in next(photos).values() for place, score in each if score > 0.5
        }

    storage = colour_album(tmp_path, 75)
    before = measured(storage)
    storage.edits.add(before.outcomes.photo_ids, [("red",), ("Fire", "warm")])
    after = measured(storage)
    assert after.outcomes.photo_ids == before.outcomes.photo_ids
    assert confidences(after) == confidences(before) != {}
    assert after.search.overview.recall < before.search.overview.recall


def write_shuffled(folder, *, copies):
    """Twenty tags dealt at random to undated photos. A copy is a cropped, brighter re-save."""
    rng, rows = np.random.default_rng(0), []
    for n in range(150):
        tags = [f"tag{each}" for each in rng.choice(20, 3, replace=False)]
        rows.append((write_photo(folder / f"{n}.jpg", n, tags=tags), tags))
        if copies:
            cropped = Image.open(rows[-1][0]).crop((3, 2, 93, 62))
            copy = ImageEnhance.Brightness(cropped).enhance(1.03)
            copy.save(folder / f"{n}-copy.jpg", quality=90, xmp=xmp(tags))
            rows.append((folder / f"{n}-copy.jpg", tags))
    return rows


@pytest.mark.parametrize("copies", [False, True])
def test_with_shuffled_tags_results_fall_to_chance(tmp_path, copies):
    write_shuffled(tmp_path / "photos", copies=copies)
    storage = indexed(tmp_path)
    storage.vocabulary.set_spreading(list(storage.tags.tree()), True)
    result = measured(storage)
    found = scores(result, "untagged")
    assert found["tagfill"].map == pytest.approx(found["chance"].map, abs=0.07)
    assert result.map == pytest.approx(found["chance"].map, abs=0.07)
    overview = result.search.overview
    assert overview.found < 20 or overview.precision < 0.3  # By chance, 3 tags in 20 are right.


def test_a_split_that_parts_the_copies_would_have_shown(storage, tmp_path):
    with (file := tmp_path / "parted.csv").open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["path", "split", "tags"])
        for n, (path, tags) in enumerate(write_shuffled(tmp_path / "photos", copies=True)):
            writer.writerow([path, "test" if n % 4 == 1 else "train", ";".join(tags)])
    # The default completion sees that nothing predicts these tags, and spreads none of them.
    result = measured(storage, dataset=file, features="hsv,lab", methods=["jec"])
    assert result.map > 0.5  # By chance, 3 tags in 20 are right.


def test_a_kept_tag_keeps_its_ancestors_and_a_hidden_one_leaves_no_trace():
    vocabulary = Vocabulary(["animals", "dog", "sky"], parents=np.array([-1, 0, -1]))
    tags = csr_array(np.ones((400, 3), np.float32))
    data = dataset_of(PhotoSet({}, tags), vocabulary, np.arange(400))
    kept = sample_tags(data, 0.5).toarray()
    assert (kept[:, 0] == kept[:, 1]).all()
    assert kept.mean(axis=0) == pytest.approx([0.5] * 3, abs=0.07)
    assert choose_queries(data, [0, 1, 2]) == [(0,), (1,), (2,), (0, 2), (1, 2)]


def test_a_cut_counts_the_results_that_reach_it():
    confidences, right = np.float32([0.95, 0.35, 0.35, 0.1]), np.array([True, True, False, False])
    tags = [MachineTags(confidences, right, true=4, photos=2)]
    found = at_cut(tags, 0.35)
    assert (found.precision, found.recall, found.tags_per_photo) == (2 / 3, 0.5, 1.5)
    assert at_cut(tags, 0.99).precision is None


def test_calibrated_confidences_lie_on_the_diagonal():
    rng = np.random.default_rng(0)
    confidences = rng.random(40_000, np.float32)
    rows = reliability([MachineTags(confidences, rng.random(40_000) < confidences, 1, 1)])
    assert len(rows) == 10
    assert [row.right for row in rows] == pytest.approx([r.confidence for r in rows], abs=0.02)


def test_people_are_measured_by_their_faces_on_whole_shoots(tmp_path):
    library = Library(colour_album(tmp_path, 40).root)
    shown = {photo.id: ["ann", "bob", "?", "ann bob"][photo.id % 4] for photo in library.photos()}
    store_faces(library.storage, shown)
    for name in "ann", "bob":
        library.add_tag([each for each in shown if name in shown[each]], f"People|{name}")
    library.learn()
    people = library.evaluate().search.kinds["person"]
    assert not people.within_shoots
    assert min(people.overview.precision, people.overview.recall) > 0.9
