"""Windows and macOS, simulated on Linux by giving the standard library their behaviour."""

import builtins
import ctypes
import errno
import mimetypes
import os
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from indexer import atomic
from indexer.api import Library
from indexer.photos import filesystem
from indexer.storage.write_back import copy_folders
from searchapp.__main__ import run
from searchapp.web.app import create_app
from tests.builders import by_name, index, tagfill, user_tags, write_photo, xmp

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the simulations need Linux")


@pytest.fixture
def photos(tmp_path):
    for number in range(3):
        write_photo(tmp_path / f"Pictures/{number}.jpg", number, tags=["flower"])
    return tmp_path / "Pictures"


def test_scripts_keep_their_type_whatever_the_registry_says(tmp_path, monkeypatch):
    mimetypes.init()
    for ending in (".js", ".css", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, ending, "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    app = create_app(Library(tmp_path / "library"))
    types = {"js/main.js": "text/javascript", "css/base.css": "text/css"}
    for name, kind in (types | {"icons.svg": "image/svg+xml"}).items():
        with app.test_client().get(f"{app.static_url_path}/{name}") as response:
            assert response.mimetype == kind


def test_a_query_with_a_star_is_not_expanded_into_file_names(storage, photos, monkeypatch, capsys):
    index(storage, photos)
    monkeypatch.chdir(photos)
    (photos / "flowchart").touch()
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr("sys.argv", ["tagfill", "search", "flow*"])
    for setting in ("signal.signal", "gc.set_threshold"):
        monkeypatch.setattr(setting, lambda *_: None)
    with pytest.raises(SystemExit):
        run()
    assert capsys.readouterr().out.count(".jpg") == 3


def test_copies_of_folders_on_two_drives_are_kept_apart():
    folders = [r"C:\Ann\Pictures", r"D:\Pictures", r"\\nas\home\Pictures", "E:\\", r"D:\Scans"]
    assert list(copy_folders(list(map(PureWindowsPath, folders))).values()) == [
        ("C", "Ann", "Pictures"),
        ("D", "Pictures"),
        ("nas home", "Pictures"),
        ("E",),
        ("Scans",),
    ]


@pytest.fixture
def _open_files_are_locked(monkeypatch):
    """As on Windows, a file that is open or mapped cannot be replaced, deleted or cut."""

    def in_use():
        names = {
            line.split(None, 5)[-1]
            for line in Path("/proc/self/maps").read_text().split("\n")
            if line
        }
        for descriptor in Path("/proc/self/fd").iterdir():
            with suppress(OSError):
                names.add(os.readlink(descriptor))
        return names

    def guarded(function):
        def call(*arguments, **options):
            paths = {os.path.abspath(a) for a in arguments if isinstance(a, str | os.PathLike)}
            if paths & in_use():
                error = PermissionError(errno.EACCES, "The file is being used by another process")
                error.winerror = 32
                raise error
            return function(*arguments, **options)

        return call

    for name in ("replace", "rename", "unlink", "remove", "truncate"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))


@pytest.mark.usefixtures("_open_files_are_locked")
def test_a_library_is_used_and_updated_without_replacing_an_open_file(photos, tmp_path):
    with Library(tmp_path / "library") as library:
        for turn in range(3):
            write_photo(photos / f"new{turn}.jpg", 10 + turn, tags=["flower"])
            library.index(photos, features="hsv", workers=0)
            library.add_tag(hits := library.search("user:flower"), f"tag{turn}")
            assert len(hits) == 4 + turn
            assert len(library.similar(hits[0]))
            library.learn()
            library.backup(tmp_path / "backup.json")
            assert "failed" not in {outcome.status for outcome in library.write_sidecars()}
            # As after an upgrade, while a server still has the old vectors mapped.
            mapped = library.storage.features.array("hsv")
            library.storage.features.prepare("hsv", f"old {turn}", mapped.shape[1])
            assert library.status().pending == 4 + turn


@pytest.mark.usefixtures("_open_files_are_locked")
def test_replacing_waits_for_a_program_that_has_the_file_open_for_a_moment(tmp_path):
    (file := tmp_path / "a.xmp").write_bytes(b"old")
    threading.Timer(0.1, file.open().close).start()
    with atomic.replacing(file) as stream:
        stream.write(b"new")
    assert file.read_bytes() == b"new"


def with_status(monkeypatch, changes):
    """Make scans see `changes(path)` in each file's status."""

    def stat(path):
        status = os.stat(path)
        real = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        return SimpleNamespace(**real | changes(Path(path)))

    class Entry:
        def __init__(self, entry):
            self._entry = entry

        def __getattr__(self, name):
            return getattr(self._entry, name)

        def stat(self):
            return stat(self._entry.path)

    @contextmanager
    def listing(folder):
        with os.scandir(folder) as entries:
            yield map(Entry, entries)

    simulated = SimpleNamespace(**vars(os) | {"scandir": listing, "stat": stat})
    monkeypatch.setattr("indexer.photos.scan.os", simulated)


def test_an_edit_that_keeps_size_and_time_is_seen_though_ctime_is_the_creation_time(
    storage, photos, monkeypatch
):
    def basic_info(handle, kind, info, size):
        assert (kind, size) == (0, 40)
        info[3] = os.fstat(handle).st_ctime_ns

    kernel = SimpleNamespace(
        CreateFileW=lambda path, *_: os.open(path, os.O_RDONLY),
        GetFileInformationByHandleEx=basic_info,
        CloseHandle=lambda handle: os.close(handle),
    )
    monkeypatch.setattr(ctypes, "WinDLL", lambda _: kernel, raising=False)
    monkeypatch.setattr(filesystem, "WINDOWS", True)
    with_status(monkeypatch, lambda _: {"st_ctime_ns": 0})
    index(storage, photos)
    assert index(storage).read == 0
    file, before = photos / "0.jpg", (photos / "0.jpg").stat()
    time.sleep(0.02)
    file.write_bytes(file.read_bytes().replace(b"flower", b"forest"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    index(storage)
    assert user_tags(storage)["0.jpg"] == {"forest"}


@pytest.mark.parametrize(
    "mark", [{"st_file_attributes": 0x400020}, {"st_flags": 0x40000000}], ids=["OneDrive", "iCloud"]
)
def test_placeholders_stay_unopened_and_photos_that_become_one_stay_findable(
    storage, photos, monkeypatch, mark
):
    index(storage, photos)
    cloud = {photos / "0.jpg", write_photo(photos / "new.jpg", 5), write_photo(photos / "odd", 6)}
    (photos / "new.jpg.xmp").write_bytes(xmp(["boat"]))
    (photos / "1.jpg").rename(photos / ".1.jpg.icloud")
    opened, real_open = [], builtins.open
    with monkeypatch.context() as patch:
        with_status(patch, lambda path: mark if path in cloud else {})
        patch.setattr("builtins.open", lambda *a, **k: opened.append(a[0]) or real_open(*a, **k))
        index(storage)
        with Library(storage.root) as library:
            library.write_sidecars(dry_run=True)
            assert (library.status().in_cloud, library.status().problems) == (3, [])
    assert str(photos / "2.jpg") in opened
    assert not set(map(str, cloud)).intersection(map(str, opened))
    offline = {name: photo.offline for name, photo in by_name(storage).items()}
    assert offline == {"0.jpg": True, "1.jpg": True, "2.jpg": False}
    assert "3 in the cloud" in tagfill("status").output
    index(storage)
    assert user_tags(storage)["new.jpg"] == {"boat"}
    assert not by_name(storage)["0.jpg"].offline


def test_a_folder_typed_in_another_letter_case_is_the_same_folder(storage, photos, monkeypatch):
    # The other spelling opens the folder, but no listing shows it and nothing resolves it.
    (other := photos.with_name("pictures")).symlink_to(photos)
    listdir = os.listdir
    monkeypatch.setattr("os.path.realpath", lambda path, **_: os.path.abspath(path))
    monkeypatch.setattr("os.listdir", lambda path: [n for n in listdir(path) if n != other.name])
    index(storage, other, photos)
    assert [folder.path for folder in storage.folders.all()] == [str(photos)]
    assert len(storage.photos) == 3
    assert "3 photos left" in tagfill("remove", other).output
