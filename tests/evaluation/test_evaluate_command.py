import json

import numpy as np
import pytest

from indexer.evaluation.methods import METHODS
from indexer.evaluation.published import COREL5K
from indexer.evaluation.runs import SavedRuns
from indexer.evaluation.sources import DatasetReader
from indexer.evaluation.studies import STUDIES
from indexer.pipeline import jobs
from indexer.progress import Progress
from indexer.storage.storage import Storage
from tests.albums import colour_album
from tests.builders import COLOURS, index, tagfill, write_photo

WORDS = {"red": "Flowers|rose;warm", "green": "grass;field", "blue": "sea;[bold]cold"}
FIGURES = ("precision", "recall", "f1", "rate_plus", "map")


@pytest.fixture
def labels(tmp_path):
    """Thirty training and six test photos, whose colour decides their tags."""
    lines = ["path,split,tags"]
    for number, colour in enumerate(list(COLOURS) * 12):
        write_photo(tmp_path / "set" / f"{number}.jpg", number, colour=colour)
        lines.append(f"{number}.jpg,{'train' if number < 30 else 'test'},{WORDS[colour]}")
    file = tmp_path / "set" / "labels.csv"
    file.write_text("\n".join(lines))
    return file


def evaluate(*arguments, code=0):
    return tagfill("evaluate", "--workers", 0, *arguments, code=code)


def load(storage, file, groups):
    return DatasetReader(storage, Progress(), workers=0).read(file, groups)


def figures(*arguments):
    return json.loads(evaluate("--json", *arguments).stdout)


def test_one_method_gives_one_object_in_a_new_library_that_gains_no_photos(labels, tmp_path):
    found = figures("--dataset", labels, "--method", "hpm", "--features", "cpam", "--given", 1)
    assert (found["method"], found["given"], found["dataset"]["test_photos"]) == ("hpm", 1, 6)
    assert found["recall"] == found["rate_plus"] == 1
    for name in FIGURES:
        low, high = found["intervals"][name]
        assert 0 < low <= found[name] <= high <= 1
    assert {word["word"] for word in found["words"]} > {"Flowers", "Flowers|rose", "sea"}

    storage = Storage(tmp_path / "library")
    assert (len(storage.photos), len(storage.tags.tree())) == (0, 0)
    assert (
        SavedRuns(storage.root).get(found["run"]).to_dict()["results"][0]["words"] == found["words"]
    )


def test_the_default_method_is_the_completion(labels):
    found = figures("--dataset", labels, "--features", "hsv")
    assert (found["method"], found["n_plus"]) == ("tagfill", 7)
    assert (
        "At the cut, subject tags have precision"
        in evaluate("--dataset", labels, "--features", "hsv").stderr
    )


def test_features_are_computed_once_and_again_when_a_photo_changes(labels, storage, monkeypatch):
    before = load(storage, labels, ["hsv"]).photos.features["hsv"]
    write_photo(labels.with_name("0.jpg"), colour="blue")
    described, describe = [], jobs.Describe.__call__
    monkeypatch.setattr(
        jobs.Describe,
        "__call__",
        lambda job, paths: described.extend(paths) or describe(job, paths),
    )
    after = load(storage, labels, ["hsv"]).photos.features["hsv"]
    assert len(described) == 1
    assert np.flatnonzero((before != after).any(axis=1)).tolist() == [0]


def test_a_comparison_has_a_row_for_each_method_that_the_features_allow(labels, storage):
    lines = evaluate("--dataset", labels, "--method", "all").stdout.splitlines()
    assert lines[0] == "6 test photos, 7 words, hsv features"
    assert {line.split()[0] for line in lines[2:]} == set(METHODS) - {"zero-shot", "jec-cpam"}


def test_a_study_prints_tags_as_they_are_spelt(labels):
    assert "[bold]cold" in evaluate("--dataset", labels, "--study", "topics").stdout


def test_the_help_names_every_study():
    text = "".join(tagfill("evaluate", "--help").stdout.split())
    assert all(name in text for name in STUDIES)


def test_every_published_row_names_a_method_that_exists():
    assert {row.method for row in COREL5K} - {None} <= set(METHODS)


def test_a_file_without_a_split_keeps_copies_together_whatever_the_features(labels, storage):
    lines = ["path,tags"]
    for number in range(60):
        write_photo(labels.with_name(f"{number}.jpg"), number // 2, size=(96 + number % 2, 64))
        lines.append(f"{number}.jpg,pair {number // 2}")
    labels.write_text("\n".join(lines))
    one, other = (load(storage, labels, [group]) for group in ("rgb", "haar"))
    assert one.test_rows.tolist() == other.test_rows.tolist()
    assert len(one.test_rows) == 12
    assert not set(one.test_rows // 2) & set(one.train_rows // 2)


def test_the_library_is_tested_on_whole_days_with_any_features(storage, tmp_path):
    for number, colour in enumerate(list(COLOURS) * 12):
        taken = f"2020:01:{1 + number // 3:02} 12:00:00"
        write_photo(
            tmp_path / "p" / f"{number}.jpg", number, colour=colour, tags=[colour], taken=taken
        )
    index(storage, tmp_path / "p")
    data = load(storage, None, ["hsv"])
    assert not set(data.test.days) & set(data.train.days)

    found = figures("--method", "jec", "--features", "rgb")
    assert (found["map"], found["dataset"]["test_photos"]) == (1, len(data.test))
    tree = storage.tags.tree()
    assert {tree[word["tag_id"]].name for word in found["words"]} == set(COLOURS)
    assert storage.groups() == ("hsv",)


def test_a_library_with_too_few_tags_says_what_is_needed(storage):
    assert "at least 10 tagged photos" in evaluate(code=1).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0.jpg,test,sea", "line 38: this photo is in both"),
        ("0.jpg,tset,sea", "line 38: the split is 'tset'"),
        ("lost.jpg,test,sea", "line 38: there is no file"),
        ("labels.csv,test,sea", "Cannot read"),
        pytest.param("\n".join(f"0.jpg,train,{n}" for n in range(10_001)), "too large", id="words"),
    ],
)
def test_a_faulty_row_is_named(labels, storage, line, message):
    labels.write_text(f"{labels.read_text()}\n{line}")
    assert message in evaluate("--dataset", labels, "--method", "jec", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "magic"], "There is no method 'magic'"),
        (["--study", "magic"], "There is no study 'magic'"),
        (["--study", "transfer"], "--weights-from"),
        (["--method", "zero-shot", "--features", "classic"], "needs embedding"),
        (["--features", "magic"], "no feature group named 'magic'"),
    ],
)
def test_a_wrong_choice_is_refused_before_any_photo_is_read(labels, storage, arguments, message):
    assert message in evaluate("--dataset", labels, *arguments, code=1).stderr
    assert not (storage.root / "datasets").exists()


@pytest.mark.parametrize("own_photos", [True, False])
def test_a_model_is_for_that_run_alone_even_when_it_fails(labels, storage, tmp_path, own_photos):
    colour_album(tmp_path, 15)
    (tmp_path / "model").mkdir()
    photos = [] if own_photos else ["--dataset", labels]
    failed = evaluate(*photos, "--features", "embedding", "--model", tmp_path / "model", code=1)
    assert str(tmp_path / "model") in failed.stderr
    assert storage.settings.model == "default"
    evaluate(*photos, "--method", "jec", "--model", tmp_path / "model")
    assert storage.settings.model == "default"
