"""The library follows what the owner and other programs do to the photos."""

import shutil
import time
from pathlib import Path

import pytest

from indexer.api import Library
from indexer.search.searcher import Searcher
from searchapp.background import Indexing
from testkit import samples
from tests.builders import by_name, index, reject, tagfill, user_tags, write_photo, xmp


@pytest.fixture
def folder(tmp_path):
    write_photo(tmp_path / "photos" / "a.jpg", 1, tags=["sky", "sea"])
    write_photo(tmp_path / "photos" / "b.jpg", 2)
    return tmp_path / "photos"


@pytest.fixture
def decided(storage, folder):
    """The id of a.jpg, once indexed, given `mine` and stripped of `sea`."""
    index(storage, folder)
    photo_id = by_name(storage)["a.jpg"].id
    storage.edits.add([photo_id], [("mine",)])
    reject(storage, photo_id, "sea")
    return photo_id


def found_by(storage, query):
    return set(Searcher(storage).search(query).ids.tolist())


def test_a_moved_and_retagged_photo_keeps_its_decisions_and_features(storage, folder, decided):
    (folder / "a.jpg").unlink()
    write_photo(folder / "2019" / "moved.jpg", 1, tags=["sky", "sea", "new"])
    assert index(storage).described == 0
    assert by_name(storage)["moved.jpg"].id == decided
    assert user_tags(storage) == {"moved.jpg": {"sky", "mine", "new"}, "b.jpg": set()}


def test_photos_that_swap_names_take_their_decisions_along(storage, folder, decided):
    for old, new in [("a", "spare"), ("b", "a"), ("spare", "b")]:
        (folder / f"{old}.jpg").rename(folder / f"{new}.jpg")
    assert index(storage).described == 0
    assert user_tags(storage) == {"a.jpg": set(), "b.jpg": {"sky", "mine"}}


@pytest.mark.parametrize("change", [{"seed": 9}, {"seed": 1, "orientation": 6}])
def test_a_retouched_or_turned_photo_is_looked_at_again(storage, folder, decided, change):
    before = storage.thumbnails.get(storage.photos.get(decided)).read_bytes()
    write_photo(folder / "a.jpg", **change)
    assert index(storage).described == 1
    assert storage.thumbnails.get(storage.photos.get(decided)).read_bytes() != before
    assert user_tags(storage)["a.jpg"] == {"mine"}


def test_a_change_to_the_sidecar_alone_is_noticed(storage, folder, decided):
    for tags in ({"cat"}, {"dog"}):
        (folder / "b.xmp").write_bytes(xmp(tags))
        report = index(storage)
        assert (report.read, report.described, user_tags(storage)["b.jpg"]) == (1, 0, tags)


@pytest.mark.parametrize("edited", ["c.jpg", "c.jpg.xmp", "c.xmp"])
def test_a_keyword_deleted_in_one_place_goes_despite_stale_copies(storage, folder, edited):
    def save(name, tags):
        if name == "c.jpg":
            write_photo(folder / name, 3, tags=tags)
        else:
            (folder / name).write_bytes(xmp(tags))

    for name in ("c.jpg", "c.jpg.xmp", "c.xmp"):
        save(name, ["cat", "dog"])
    index(storage, folder)
    for tags in ({"cat"}, {"cat", "bird"}, {"cat", "dog"}):
        save(edited, sorted(tags))
        index(storage)
        assert user_tags(storage)["c.jpg"] == tags


def test_deleting_a_hierarchy_does_not_uncover_its_flat_copy(storage, folder):
    (folder / "a.jpg.xmp").write_bytes(xmp(["Nature|sky"]))
    index(storage, folder)
    (folder / "a.jpg.xmp").write_bytes(xmp([]))
    index(storage)
    assert user_tags(storage)["a.jpg"] == {"sea"}


def test_a_deleted_or_broken_sidecar_takes_no_other_tags_with_it(storage, folder, decided):
    (folder / "a.jpg.xmp").write_bytes(xmp(["cat"]))
    tagfill("export", "--format", "xmp")
    index(storage)
    (folder / "a.jpg.xmp").write_bytes(b"<half written")
    index(storage)
    assert user_tags(storage)["a.jpg"] >= {"sky", "mine"}
    (folder / "a.jpg.xmp").unlink()
    index(storage)
    assert user_tags(storage)["a.jpg"] == {"sky", "mine"}


def test_export_keeps_the_keywords_of_a_sidecar_made_since_indexing(storage, folder, decided):
    (folder / "a.jpg.xmp").write_bytes(xmp(["cat"]))
    tagfill("export", "--format", "xmp")
    index(storage)
    assert user_tags(storage)["a.jpg"] == {"sky", "mine", "cat"}


def test_tags_from_a_csv_outlast_later_runs_and_a_move(storage, folder):
    (folder / "tags.csv").write_text("path,tags\nb.jpg,cat\n")
    index(storage, folder, tags=folder / "tags.csv")
    (folder / "b.jpg").rename(folder / "c.jpg")
    index(storage)
    assert user_tags(storage)["c.jpg"] == {"cat"}


def test_a_half_copied_file_is_picked_up_when_complete(storage, folder):
    whole = write_photo(folder / "c.jpg", 3, tags=["cat"], size=(600, 400)).read_bytes()
    for length in (0, 100, len(whole) // 2):
        (folder / "c.jpg").write_bytes(whole[:length])
        index(storage, folder)
        assert "c.jpg" not in by_name(storage)
        assert [problem.path for problem in storage.files.problems()] == [str(folder / "c.jpg")]
    (folder / "c.jpg").write_bytes(whole)
    index(storage)
    assert (user_tags(storage)["c.jpg"], storage.files.problems()) == ({"cat"}, [])


def test_a_raw_file_joins_its_jpeg_and_outlives_it(storage, folder):
    taken = "2020:01:31 12:00:00"
    write_photo(folder / "c.jpg", 3, taken=taken)
    index(storage, folder)
    storage.edits.add([by_name(storage)["c.jpg"].id], [("mine",)])
    samples.save(folder / "c.dng", taken=taken)
    (folder / "c.xmp").write_bytes(xmp(["cat"]))
    index(storage)
    assert (len(storage.photos), user_tags(storage)["c.jpg"]) == (3, {"mine", "cat"})
    (folder / "c.jpg").unlink()
    index(storage)
    assert (len(storage.photos), user_tags(storage)["c.dng"]) == (3, {"mine", "cat"})


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unmounted_drive_is_offline_and_loses_nothing(
    storage, folder, decided, mount_point_stays
):
    away = folder.rename(folder.with_name("away"))
    if mount_point_stays:
        folder.mkdir()
    index(storage)
    assert [photo.offline for photo in storage.photos] == [True, True]
    assert found_by(storage, "user:mine") == {decided}
    shutil.rmtree(folder, ignore_errors=True)
    away.rename(folder)
    assert index(storage).described == 0
    assert [photo.offline for photo in storage.photos] == [False, False]
    assert user_tags(storage)["a.jpg"] == {"sky", "mine"}


def test_a_drive_behind_a_link_goes_offline_too(storage, folder, tmp_path):
    drive = write_photo(tmp_path / "drive" / "c.jpg", 3).parent
    (folder / "link").symlink_to(drive)
    index(storage, folder)
    drive.rename(tmp_path / "away")
    index(storage)
    assert {name for name, photo in by_name(storage).items() if photo.offline} == {"c.jpg"}


@pytest.mark.parametrize("is_a_drive", [False, True])
def test_an_emptied_subfolder_is_offline_only_if_a_drive_was_there(
    storage, folder, monkeypatch, is_a_drive
):
    photo = write_photo(folder / "nas" / "c.jpg", 3)
    with monkeypatch.context() as patch:
        patch.setattr("indexer.photos.scan._device", lambda at: is_a_drive and at.endswith("nas"))
        index(storage, folder)
    photo.unlink()
    for _ in range(2):
        index(storage)
        assert sorted(p.offline for p in storage.photos) == [False, False] + [True] * is_a_drive


def test_a_deleted_photo_leaves_and_returns_with_its_decisions(storage, folder, decided):
    data = (folder / "a.jpg").read_bytes()
    (folder / "a.jpg").unlink()
    index(storage)
    assert found_by(storage, "user:sky") == set()
    (folder / "restored.jpg").write_bytes(data)
    index(storage)
    assert user_tags(storage)["restored.jpg"] == {"sky", "mine"}
    assert found_by(storage, "user:mine") == {decided}


def test_a_removed_folder_stays_out_of_the_library_and_on_the_disk(storage, folder, decided):
    tagfill("remove", folder)
    index(storage)
    assert (len(storage.photos), found_by(storage, "")) == (0, set())
    assert sorted(path.name for path in folder.iterdir()) == ["a.jpg", "b.jpg"]


def test_changes_are_followed_live_under_the_server(storage, folder, decided):
    def eventually(expected):
        deadline = time.monotonic() + 60
        while user_tags(storage) != expected and time.monotonic() < deadline:
            time.sleep(0.05)
        assert user_tags(storage) == expected

    indexing = Indexing(Library(storage.root), workers=0)
    indexing.start()
    try:
        (folder / "b.jpg").unlink()
        eventually({"a.jpg": {"sky", "mine"}})
        (folder / "new").mkdir()
        (folder / "a.jpg").rename(folder / "new" / "c.jpg")
        eventually({"c.jpg": {"sky", "mine"}})
        (folder / "new" / "c.xmp").write_bytes(xmp(["cat"]))
        eventually({"c.jpg": {"sky", "mine", "cat"}})
    finally:
        indexing.stop()
    assert indexing.status()["error"] is None


def test_no_command_changes_an_original(storage, tmp_path):
    folder = tmp_path / "photos"
    paths = [Path(samples.save(folder / f"{ending}.{ending}")) for ending in samples.FORMATS]
    before = [(path.read_bytes(), path.stat().st_mtime_ns) for path in paths]
    rows = "".join(f"{path.name},cat\n" for path in paths)
    (tmp_path / "photos" / "tags.csv").write_text(f"path,tags\n{rows}")
    for command in [
        ("index", folder, "--tags", folder / "tags.csv", "--workers", 0),
        ("search", "cat"),
        ("status",),
        ("export", "--format", "csv"),
        ("export", "--format", "xmp", "--machine"),
        ("export", "--format", "xmp", "--copies", tmp_path / "copies"),
        ("index", "--workers", 0),
        ("remove", folder),
    ]:
        tagfill(*command)
        assert [(path.read_bytes(), path.stat().st_mtime_ns) for path in paths] == before
    assert len(list(folder.glob("*.xmp"))) == len(paths) + 1
