import errno
import json
import os
import subprocess
import sys

import pytest

from indexer.photos.decode import decode
from indexer.photos.ignored import can_matter
from indexer.photos.read import read_facts
from indexer.photos.scan import scan
from testkit.samples import encoded, found, packet

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and POSIX file names")


def touch(folder, *names, data=b"x"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def names(folder, **options):
    paths = (file.path for file in scan(str(folder), **options).files)
    return sorted(os.path.relpath(path, folder).replace(os.sep, "/") for path in paths)


def sidecars(folder):
    return {
        os.path.basename(file.path): [os.path.basename(path) for path in file.sidecars]
        for file in scan(str(folder)).files
    }


def test_hidden_and_system_files_and_the_library_are_skipped(tmp_path):
    touch(tmp_path, "a.JPG", "trip/b.heic", "._a.JPG", ".cache/c.jpg", "@eaDir/d.jpg")
    touch(tmp_path, "#recycle/e.jpg", "library/f.jpg", "Previews.lrdata/g.jpg")
    assert names(tmp_path, skip=[str(tmp_path / "library")]) == ["a.JPG", "trip/b.heic"]


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("scans", ["2019/a.jpg", "2019/b.png", "myscans/d.jpg"]),
        ("2019/scans/", ["2019/a.jpg", "2019/b.png", "myscans/d.jpg"]),
        ("*.PNG", ["2019/a.jpg", "2019/scans/c.jpg", "myscans/d.jpg"]),
        ("{root}/2019", ["myscans/d.jpg"]),
    ],
)
def test_exclude_takes_a_name_a_path_or_a_glob(tmp_path, pattern, left):
    touch(tmp_path, "2019/a.jpg", "2019/b.png", "2019/scans/c.jpg", "myscans/d.jpg")
    assert names(tmp_path, exclude=[pattern.format(root=tmp_path)]) == left


def test_odd_names_are_judged_by_content(tmp_path):
    touch(tmp_path, "no extension", "recovered.chk", "a.jpg_original", data=encoded("jpg"))
    touch(tmp_path, "README", "notes.txt", "clip.MOV")
    touch(tmp_path, "clip", data=b"\0\0\0\x14ftypisom\0\0\0\0mp41")
    assert names(tmp_path) == ["clip", "clip.MOV", "no extension", "recovered.chk"]


@posix_only
def test_links_are_followed_once_and_broken_ones_reported(tmp_path):
    touch(tmp_path, "photos/real/a.jpg", "elsewhere/b.jpg")
    root = tmp_path / "photos"
    for name, target in {
        "alias": "real",
        "real/up": "..",
        "outside": "../elsewhere",
        "again.jpg": "real/a.jpg",
        "broken.jpg": "nothing",
        "loop.jpg": "loop.jpg",
    }.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.jpg")
    assert names(root) == ["outside/b.jpg", "real/a.jpg"]
    assert set(scan(str(root)).problems) == {str(root / "broken.jpg"), str(root / "loop.jpg")}


def test_an_absent_folder_is_unreadable_rather_than_empty(tmp_path):
    assert list(scan(str(tmp_path / "unmounted")).unreadable) == [str(tmp_path / "unmounted")]


@pytest.mark.parametrize("refusing", ["os.scandir", "indexer.photos.scan._stamp"])
def test_a_folder_that_refuses_is_unreadable_rather_than_empty(tmp_path, monkeypatch, refusing):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    # Not by chmod, which binds neither root nor Windows.
    touch(tmp_path, "a.jpg")
    with monkeypatch.context() as patch:
        patch.setattr(refusing, refuse)
        result = scan(str(tmp_path))
    assert (result.files, result.unreadable) == ([], {str(tmp_path): "Permission denied"})


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("ending", ["jpg", "heic", "tif", "dng"])
def test_a_name_that_is_not_utf8_works(tmp_path, ending):
    name = os.fsdecode(b"caf\xe9.") + ending
    touch(tmp_path, name, data=encoded(ending))
    touch(tmp_path, name + ".xmp", data=packet(dc_subject=["dog"]))
    (file,) = scan(str(tmp_path)).files
    assert read_facts(file.path, file.sidecars).keywords["sidecar"] == (("dog",),)
    assert decode(file.path).mode == "RGB"


def test_sidecars_match_in_either_naming_and_any_case_or_unicode_form(tmp_path):
    touch(tmp_path, "A.JPG", "a.jpg.XMP", "a.xmp", "caf\u00e9.jpg", "cafe\u0301.xmp", "lone.xmp")
    assert list(sidecars(tmp_path).values()) == [["a.jpg.XMP", "a.xmp"], ["cafe\u0301.xmp"]]


def test_a_sidecar_with_two_possible_owners_goes_to_neither(tmp_path):
    touch(tmp_path, "a.jpg", "a.png", "a.xmp", "a.png.xmp")
    assert sidecars(tmp_path) == {"a.jpg": [], "a.png": ["a.png.xmp"]}
    assert list(scan(str(tmp_path)).problems) == [str(tmp_path / "a.xmp")]


def test_a_shared_sidecar_goes_to_the_file_that_it_names_or_else_to_the_raw(tmp_path):
    touch(tmp_path, "a.jpg", "a.cr2", "a.xmp", "b.jpg", "b.cr2")
    touch(tmp_path, "b.xmp", data=packet(photoshop_SidecarForExtension="JPG"))
    assert sidecars(tmp_path) == {"a.cr2": ["a.xmp"], "a.jpg": [], "b.cr2": [], "b.jpg": ["b.xmp"]}


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a(1).jpg.json"),
        ("a(2).jpg", "a.jpg.supplemental-metadata(2).json"),
        ("PXL_20231006_063536303.MP.jpg", "PXL_20231006_063536303.MP.jpg.supplemental-met.json"),
        ("x" * 47 + ".jpg", "x" * 46 + ".json"),
    ],
)
def test_takeout_names_its_json_in_many_ways(tmp_path, photo, sidecar):
    touch(tmp_path, photo, sidecar, "a(7).jpg", "metadata.json")
    assert sidecars(tmp_path) == {photo: [sidecar], "a(7).jpg": []}


def test_the_stamp_changes_with_the_file_or_its_sidecar_and_nothing_else(tmp_path):
    touch(tmp_path, "a.jpg")
    stamps = [found(tmp_path / "a.jpg").stamp]
    for name, data in [("a.xmp", b"1"), ("a.xmp", b"22"), ("a.jpg", b"333"), ("b.xmp", b"")]:
        touch(tmp_path, name, data=data)
        stamps.append(found(tmp_path / "a.jpg").stamp)
    assert len(set(stamps)) == 4
    assert stamps[-1] == stamps[-2]


def test_scanning_imports_no_heavy_library():
    code = "import sys, indexer.photos.scan; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"PIL", "numpy", "lxml", "rawpy"} & set(modules)


@pytest.mark.parametrize(
    ("path", "matters"),
    [
        *((name, True) for name in ("", "a.jpg", "2019/a.XMP", "2019", "no extension")),
        ("Photos Library.photoslibrary/originals/7/a.jpeg", True),
        ("Photos Library.photoslibrary/resources/derivatives/masters/a.jpeg", False),
        ("Previews.lrdata/0/a.jpg", False),
        ("2019/@eaDir/a.jpg/thumb.jpg", False),
        *((name, False) for name in ("digikam4.db-wal", "a.lrcat-shm", "a.lrcat", ".a.jpg.tmp")),
    ],
)
def test_only_changes_that_a_scan_could_see_matter(tmp_path, path, matters):
    assert can_matter(str(tmp_path / ".hidden" / path), str(tmp_path / ".hidden")) == matters


def takeout(folder, name, title):
    touch(folder, name, data=json.dumps({"title": title, "photoTakenTime": {}}).encode())


@pytest.mark.parametrize(
    ("photo", "title", "sidecar"),
    [
        ("a.jpg", "a.jpg", "a.jpg.métadonnées supplémentaires.json"),
        ("a.jpg", "a.jpg", "a.jpg..json"),
        ("a.jpg", "a", "a.supplemental-metadata.json"),
        ("a-muokattu.jpg", "a.HEIC", "a.HEIC.json"),
        ("a-edited(1).jpg", "a.jpg", "a.jpg.suppl(1).json"),
        ("Ann_s.jpg", "Ann's.jpg", "Ann&#39;s.jpg.json"),
        ("x" * 47 + "(1).jpg", "x" * 60 + ".jpg", "x" * 46 + "(1).json"),
    ],
)
def test_takeout_names_may_be_translated_cut_or_numbered(tmp_path, photo, title, sidecar):
    touch(tmp_path, photo, "a(7).jpg", "a-house.jpg", "a-2.jpg")
    takeout(tmp_path, sidecar, title)
    assert {name: found for name, found in sidecars(tmp_path).items() if found} == {
        photo: [sidecar]
    }
    assert scan(str(tmp_path)).problems == {}


def test_photos_whose_names_are_cut_alike_each_get_their_own_json(tmp_path):
    start = "x" * 46
    touch(tmp_path, f"{start}a.jpg", f"{start}b.jpg", f"{start}c.jpg")
    takeout(tmp_path, f"{start}.json", f"{start}b.jpg")
    takeout(tmp_path, f"{start}(1).json", f"{start}a.jpg")
    assert list(sidecars(tmp_path).values()) == [[f"{start}(1).json"], [f"{start}.json"], []]


def test_a_word_for_edited_in_any_language_is_known_by_recurring(tmp_path):
    touch(
        tmp_path, *(f"{n}{end}" for n in "ab" for end in (".jpg", "-imehaririwa.jpg", ".jpg.json"))
    )
    assert all(found == [f"{name[0]}.jpg.json"] for name, found in sidecars(tmp_path).items())


def test_a_darktable_duplicate_goes_to_the_photo_that_it_names(tmp_path):
    touch(tmp_path, "a.jpg", "a.jpg.xmp", "a_02.jpg", "a_02.jpg.xmp", "a_03.jpg.xmp")
    touch(tmp_path, "a_01.jpg.xmp", data=b'xmpMM:DerivedFrom="a.jpg"')
    assert sidecars(tmp_path) == {
        "a.jpg": ["a.jpg.xmp", "a_01.jpg.xmp"],
        "a_02.jpg": ["a_02.jpg.xmp"],
    }


def test_only_a_sidecar_that_belongs_to_nothing_is_reported(tmp_path):
    touch(tmp_path, "a.jpg", "lone.xmp", "clip.mov", "clip.xmp", "package.json")
    touch(tmp_path, "b.png", "b.png.xmp")
    touch(tmp_path, "preset.xmp", data=b'crs:PresetType="Normal"')
    takeout(tmp_path, "a.jpg(1).json", "a.jpg")
    problems = scan(str(tmp_path), exclude=["*.png"]).problems
    assert sorted(map(os.path.basename, problems)) == ["a.jpg(1).json", "lone.xmp"]
    assert sidecars(tmp_path)["a.jpg"] == []
