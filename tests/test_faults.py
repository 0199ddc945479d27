"""Every fault ends in a clear message or a recovery, and none loses a decision."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from indexer.pipeline import extraction
from indexer.pipeline.jobs import Describe
from indexer.progress import Progress
from indexer.storage.storage import Storage
from testkit import clients, kills
from tests.builders import COLOURS, by_name, index, json_lines, tagfill, user_tags, write_photo

DAMAGES = {
    "emptied": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "garbled": lambda data: random.Random(0).randbytes(len(data)),
}


class CrashingOnBad(Describe):
    def __call__(self, paths):
        if any(path.endswith("bad.jpg") for path, *_ in paths):
            os._exit(139)
        return super().__call__(paths)


def add_photos(folder, seeds):
    for seed in seeds:
        colour = list(COLOURS)[seed % 3]
        write_photo(folder / f"{seed}.jpg", seed, colour=colour, tags=[colour])


def found(query):
    lines = json_lines(tagfill("search", query, "--json", "--limit", 0))
    return sorted(os.path.basename(line["path"]) for line in lines)


def assert_whole(storage, count):
    assert len(found("user:red")) == count // 3
    assert found("user:mine") == ["0.jpg"]
    assert (len(storage.photos), len(storage.undescribed()[0])) == (count, 0)
    assert storage.files.problems() == []


@pytest.fixture
def folder(storage, tmp_path):
    """Twelve indexed photos, with one decision."""
    add_photos(tmp_path / "photos", range(12))
    index(storage, tmp_path / "photos")
    storage.edits.add([by_name(storage)["0.jpg"].id], [("mine",)])
    return tmp_path / "photos"


def test_kills_lose_no_acknowledged_edit_and_the_next_run_catches_up(tmp_path):
    tally = kills.run(tmp_path, 3)
    assert (set(tally.kills), tally.lost, tally.differences) == (set(kills.JOBS), 0, [])


def test_sixteen_clients_editing_during_a_reindex_see_no_error_and_lose_nothing(tmp_path):
    tally = clients.run(tmp_path, clients=16, seconds=3)
    assert (tally.errors, tally.lost) == ([], 0)
    assert tally.edits >= 16
    assert tally.indexing_share > 0


@pytest.mark.parametrize("stage", ["Scanning", "Reading", "Looking", "Learning", "Publishing"])
def test_a_disk_that_fills_up_gives_a_message_and_the_next_run_finishes(
    storage, folder, monkeypatch, stage
):
    resource = pytest.importorskip("resource")
    limits, start = resource.getrlimit(resource.RLIMIT_FSIZE), Progress.start

    def fill_up(progress, name, *rest, **options):
        start(progress, name, *rest, **options)
        if name.startswith(stage):  # From here on, the system refuses all but the tiniest files.
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))

    add_photos(folder, range(12, 18))
    with monkeypatch.context() as patch:
        patch.setattr(Progress, "start", fill_up)
        try:
            result = tagfill("index", "--workers", 0, code=1)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "File too large" in result.stderr or "disk I/O error" in result.stderr
    assert found("user:mine") == ["0.jpg"]
    index(storage)
    assert_whole(storage, 18)


def test_a_crashing_decoder_costs_only_its_own_photo_for_one_run(storage, folder, monkeypatch):
    add_photos(folder, range(12, 15))
    write_photo(folder / "13 bad.jpg", 99)
    monkeypatch.setattr(extraction, "Describe", CrashingOnBad)
    result = tagfill("index", "--workers", 1)
    assert "13 bad.jpg: it crashed the decoder" in result.stderr
    assert (len(storage.photos), len(storage.undescribed()[0])) == (15, 0)
    monkeypatch.setattr(extraction, "Describe", Describe)
    assert (index(storage).read, len(storage.photos)) == (1, 16)


@pytest.mark.parametrize("damage", DAMAGES)
def test_any_damaged_derived_file_is_made_again(storage, folder, tmp_path, monkeypatch, damage):
    index(storage)
    storage.catalogue.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    vectors = storage.features.array("hsv")[1:].tolist()
    derived = [p.relative_to(storage.root) for p in storage.root.glob("*/**/*") if p.is_file()]
    for number, name in enumerate(p for p in sorted(derived) if p.parts[0] != "thumbnails"):
        copy = shutil.copytree(storage.root, tmp_path / f"copy {number}")
        (copy / name).write_bytes(DAMAGES[damage]((copy / name).read_bytes()))
        monkeypatch.setenv("TAGFILL_LIBRARY", str(copy))
        assert found("user:mine") == ["0.jpg"], name
        index(repaired := Storage(copy))
        assert_whole(repaired, 12)
        assert repaired.features.array("hsv")[1:].tolist() == vectors, name


def test_everything_but_the_catalogue_can_be_deleted(storage, folder):
    for derived in filter(os.path.isdir, storage.root.iterdir()):
        shutil.rmtree(derived)
    assert index(storage).described == 12
    assert_whole(storage, 12)


@pytest.mark.parametrize("damage", ["cut", "garbled"])
def test_a_damaged_catalogue_is_reported_and_left_as_it_is(storage, folder, tmp_path, damage):
    storage.catalogue.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    (tmp_path / "copy").mkdir()
    catalogue = tmp_path / "copy" / storage.catalogue.path.name
    catalogue.write_bytes(data := DAMAGES[damage](storage.catalogue.path.read_bytes()))
    assert "catalogue" in tagfill("index", "--library", catalogue.parent, code=1).stderr
    assert catalogue.read_bytes() == data


def test_two_indexers_at_once_both_finish_and_share_the_work(tmp_path):
    add_photos(tmp_path / "photos", range(30))
    arguments = ["index", tmp_path / "photos", "--features", "hsv", "--workers", "0"]
    command = [sys.executable, "-m", "searchapp", *arguments]
    indexers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    reports = sorted(indexer.communicate()[0] for indexer in indexers)
    assert [indexer.returncode for indexer in indexers] == [0, 0]
    assert ["looked at 30" in report for report in reports] == [False, True]
    assert len(user_tags(Storage(tmp_path / "library"))) == 30


def test_a_library_from_a_newer_version_is_refused_untouched(tmp_path):
    root = tmp_path / "library"
    root.mkdir()
    with closing(sqlite3.connect(root / "catalogue.sqlite")) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA user_version = 99")
    before = (root / "catalogue.sqlite").read_bytes()
    for command in (["index", tmp_path], ["search", "x"], ["status"], ["export"]):
        assert "newer tagfill" in tagfill(*command, code=1).stderr
    assert {path.name: path.read_bytes() for path in root.iterdir()} == {"catalogue.sqlite": before}
