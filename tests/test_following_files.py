"""Decisions follow a photo through saves, copies, failures and unplugged drives."""

import os
import shutil
import sqlite3
import sys

import pytest
from PIL import ImageFile

from tests.builders import by_name, index, tagfill, user_tags, write_photo

TAKEN = "2020:01:31 12:00:00"


@pytest.fixture
def folder(storage, tmp_path):
    """Indexed, with `mine` added to a.jpg."""
    write_photo(tmp_path / "photos" / "a.jpg", 1, taken=TAKEN)
    write_photo(tmp_path / "photos" / "b.jpg", 2)
    index(storage, tmp_path / "photos")
    storage.edits.add([by_name(storage)["a.jpg"].id], [("mine",)])
    return tmp_path / "photos"


@pytest.mark.parametrize(("taken", "tags"), [(TAKEN, {"mine"}), ("2024:05:05 10:00:00", set())])
def test_a_file_deleted_and_written_again_is_the_same_photo_edited(storage, folder, taken, tags):
    (folder / "a.jpg").unlink()
    index(storage)
    (folder / "a.jpg").write_bytes(b"\xff\xd8\xff")
    index(storage)
    write_photo(folder / "a.jpg", 9, taken=taken)
    index(storage)
    assert user_tags(storage)["a.jpg"] == tags


def test_tags_from_a_csv_survive_copying_and_then_deleting_the_original(storage, folder):
    (folder / "tags.csv").write_text("path,tags\nb.jpg,cat\n")
    index(storage, tags=folder / "tags.csv")
    shutil.copy(folder / "b.jpg", folder / "c.jpg")
    index(storage)
    (folder / "b.jpg").unlink()
    index(storage)
    assert user_tags(storage)["c.jpg"] == {"cat"}


@pytest.mark.parametrize("name", ["a.jpg", "elsewhere/a.jpg"])
def test_a_moved_copy_keeps_its_own_decisions_and_not_its_deleted_originals(storage, folder, name):
    shutil.copy(folder / "a.jpg", folder / "copy.jpg")
    index(storage)
    (folder / "a.jpg").unlink()
    index(storage)
    storage.edits.add([by_name(storage)["copy.jpg"].id], [("later",)])
    os.renames(folder / "copy.jpg", folder / name)
    index(storage)
    assert user_tags(storage)["a.jpg"] == {"mine", "later"}


def test_a_copy_inherits_from_whichever_identical_photo_has_decisions(storage, folder):
    shutil.copy(folder / "b.jpg", folder / "c.jpg")
    index(storage)
    storage.edits.add([by_name(storage)["c.jpg"].id], [("cat",)])
    for name in ("d.jpg", "e.jpg"):
        shutil.copy(folder / "c.jpg", folder / name)
    index(storage)
    assert [user_tags(storage)[f"{name}.jpg"] for name in "bcde"] == [set(), *[{"cat"}] * 3]


def test_renaming_a_folder_of_identical_copies_takes_work_in_proportion(storage, tmp_path):
    def steps_to_rename(count):
        old = tmp_path / "photos" / f"old{count}"
        for number in range(count):
            write_photo(old / str(number % 3) / f"{number // 3}.jpg", count, size=(16, 16))
        index(storage, tmp_path / "photos")
        before = {photo.id: photo.path.replace(old.name, f"new{count}") for photo in storage.photos}
        old.rename(old.with_name(f"new{count}"))
        steps = []
        connection: sqlite3.Connection = storage.catalogue.connection
        connection.set_progress_handler(lambda: steps.append(1), 100)
        index(storage)
        connection.set_progress_handler(None, 0)
        assert {photo.id: photo.path for photo in storage.photos} == before
        return len(steps)

    assert steps_to_rename(30) * 12 > steps_to_rename(240)


@pytest.mark.parametrize("error", [MemoryError(), OSError("decoder error -9")])
def test_a_photo_that_once_failed_to_decode_is_tried_again(storage, folder, monkeypatch, error):
    def fail(_):
        raise error

    write_photo(folder / "c.jpg", 3)
    with monkeypatch.context() as patch:
        patch.setattr(ImageFile.ImageFile, "load", fail)
        index(storage)
    assert len(storage.files.problems()) == 1
    index(storage)
    assert ("c.jpg" in by_name(storage), storage.files.problems()) == (True, [])


def test_a_file_that_keeps_failing_is_not_tried_in_every_run(storage, folder, monkeypatch):
    write_photo(folder / "c.jpg", 3)
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: 1 / 0)
    assert [index(storage).read for _ in range(6)] == [1, 1, 1, 1, 0, 0]


@pytest.mark.parametrize("stray", ["notes.txt", "stray.jpg"])
@pytest.mark.parametrize("inside", [False, True])
def test_a_stray_file_in_a_mount_point_leaves_the_drives_photos_offline(
    storage, folder, monkeypatch, stray, inside
):
    drive = folder / "nas" if inside else folder
    write_photo(drive / "c.jpg", 3)
    with monkeypatch.context() as patch:
        patch.setattr("indexer.photos.scan._device", lambda at: at.endswith("nas"))
        index(storage)
    drive.rename(folder.with_name("away"))
    write_photo(drive / stray, 4)
    for _ in range(2):
        index(storage)
        assert by_name(storage)["c.jpg"].offline


@pytest.mark.parametrize("length", [0, 300])
def test_an_emptied_or_cut_thumbnail_is_made_again(storage, folder, length):
    photo = by_name(storage)["a.jpg"]
    whole = storage.thumbnails.get(photo).read_bytes()
    storage.thumbnails.get(photo).write_bytes(whole[:length])
    assert storage.thumbnails.get(photo).read_bytes() == whole


def test_thumbnails_of_deleted_and_retouched_pictures_are_deleted(storage, folder):
    (folder / "b.jpg").unlink()
    write_photo(folder / "a.jpg", 9)
    index(storage)
    kept = storage.thumbnails.get(by_name(storage)["a.jpg"])
    assert list((storage.root / "thumbnails").rglob("*.jpg")) == [kept]


def test_files_are_read_again_but_not_looked_at_when_the_reader_learns(
    storage, folder, monkeypatch
):
    monkeypatch.setattr("indexer.photos.scan.READER_VERSION", 999)
    report = index(storage)
    assert (report.read, report.described, user_tags(storage)["a.jpg"]) == (2, 0, {"mine"})


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_an_exported_csv_is_read_back_though_a_name_is_not_utf8(storage, folder):
    name = os.fsdecode(b"caf\xe9.jpg")
    write_photo(folder / name, 3, tags=["cat"])
    index(storage)
    table = tagfill("export", "--format", "csv").stdout_bytes.decode()
    (folder / "tags.csv").write_text(table.replace(",cat,", ",dog,"))
    index(storage, tags=folder / "tags.csv")
    assert user_tags(storage)[name] == {"cat", "dog"}


def test_a_copy_that_was_first_read_unfinished_gets_the_originals_decisions(storage, tmp_path):
    original = write_photo(tmp_path / "photos" / "a.jpg", 1, size=(640, 480))
    index(storage, original.parent)
    storage.edits.add([by_name(storage)["a.jpg"].id], [("mine",)])
    data, copy = original.read_bytes(), original.with_name("b.jpg")
    for length in (len(data) - 200, len(data)):
        copy.write_bytes(data[:length])
        index(storage)
        assert "b.jpg" in by_name(storage)
    original.unlink()
    index(storage)
    assert user_tags(storage) == {"b.jpg": {"mine"}}
