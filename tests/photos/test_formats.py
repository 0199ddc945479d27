import subprocess
import sys

import pytest
from PIL import Image

from indexer.photos.decode import decode
from indexer.photos.errors import UnreadablePhoto
from indexer.photos.read import read_facts
from testkit import samples
from testkit.samples import UNUSUAL, difference, encoded, exif, facts_of, packet, picture
from tests.builders import index, tagfill


@pytest.mark.parametrize("name", UNUSUAL)
def test_the_formats_of_editors_and_scanners_are_found_and_shown(tmp_path, name):
    (tmp_path / name).write_bytes(UNUSUAL[name]())
    facts = facts_of(tmp_path / name)
    assert (facts.details.width, facts.details.height, facts.problems) == (96, 64, ())
    assert facts.keywords["file"] == ((("dog",),) if name in ("8.psd", "boxed.jxl") else ())
    assert difference(decode(str(tmp_path / name)), picture()) < 10


def test_a_jpeg_xl_file_is_turned_once_and_has_its_exif(tmp_path):
    stored = picture().transpose(Image.Transpose.ROTATE_90)
    data = samples.jxl_of_jpeg(image=stored, exif=exif(6, "2020:01:31 12:00:00"))
    (path := tmp_path / "a.jxl").write_bytes(data)
    details = facts_of(path).details
    assert (details.width, details.orientation, details.taken) == (96, 6, "2020-01-31T12:00:00")
    assert difference(decode(str(path), orientation=6), picture()) < 10


def test_a_heic_with_only_exifs_turn_is_turned(tmp_path):
    stored = picture().transpose(Image.Transpose.ROTATE_90)
    data = encoded("heic", stored, exif=exif(1))
    (path := tmp_path / "a.heic").write_bytes(data.replace(exif(1)[6:], exif(6)[6:]))
    assert (facts_of(path).details.width, facts_of(path).details.orientation) == (96, 6)
    assert difference(decode(str(path)), picture()) < 10


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("lost", [2, 40])
def test_a_jpeg_that_lacks_only_its_last_bytes_is_shown_with_a_note(tmp_path, progressive, lost):
    whole = picture(size=(480, 320))
    (path := tmp_path / "a.jpg").write_bytes(encoded("jpg", whole, progressive=progressive)[:-lost])
    assert "last bytes are missing" in facts_of(path).problems[0]
    assert difference(decode(str(path)), whole) < 5


def test_a_raw_file_that_libraw_cannot_read_is_shown_by_its_largest_jpeg(tmp_path):
    previews = encoded("jpg", picture(1, (48, 32))) + encoded("jpg")
    (path := tmp_path / "a.orf").write_bytes(
        b"MMOR" + exif(Make="New")[10:] + previews + bytes(999)
    )
    assert (facts_of(path).details.format, facts_of(path).details.camera) == ("RAW", "New")
    assert difference(decode(str(path)), picture()) < 10


def test_real_raw_files_show_the_preview_that_they_have(shared_data):
    sizes = {
        "FujiFilm.raf": (160, 120),
        "Panasonic.rw2": (8, 8),
        "canon-r6.cr3": (405, 270),
        "Issue 247-1.nef": (340, 512),
        "test.dng": (382, 510),
    }
    for path in (shared_data / "raw").glob("*/*"):
        if path.name in sizes:
            assert read_facts(str(path)).details.taken
            assert decode(str(path)).size == sizes[path.name]
        else:
            with pytest.raises(UnreadablePhoto):
                decode(str(path))


def test_formats_that_are_left_out_are_counted_by_name(storage, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name in ("a.xcf", "b.XCF", "c.braw", "c.xmp", "notes.txt"):
        (folder / name).write_bytes(b"x")
    index(storage, folder)
    assert "2 XCF, 1 BRAW" in tagfill("status").stdout
    assert storage.files.problems() == []


def test_neither_importing_nor_reading_leaves_pillows_settings_changed(tmp_path):
    code = """
import sys, warnings, numpy, lxml.etree, pillow_heif
from PIL import Image, PngImagePlugin
def state():
    ours = [each for each in warnings.filters if "PIL" in str(each)]
    limits = Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK
    return limits, ours, "HEIF" in Image.OPEN, pillow_heif.options.DECODE_THREADS
before = state()
from indexer.photos import decode, read
decode.decode(sys.argv[1]), read.read_facts(sys.argv[1])
assert state() == before
"""
    subprocess.run([sys.executable, "-c", code, samples.save(tmp_path / "a.heic")], check=True)


@pytest.mark.parametrize("ending", ["jpg", "tif", "heic"])
@pytest.mark.parametrize("own", [1, 8])
def test_a_sidecars_turn_replaces_the_files(tmp_path, ending, own):
    path = tmp_path / f"a.{ending}"
    samples.save(path, picture().transpose(Image.Transpose.ROTATE_90), exif=exif(own))
    path.with_suffix(".xmp").write_bytes(packet(tiff_Orientation="6"))
    details = facts_of(path).details
    assert (details.width, details.height) == (96, 64)
    assert difference(decode(str(path), orientation=details.orientation), picture()) < 10


@pytest.mark.parametrize(
    "sidecar",
    [
        packet(tiff_Orientation="6", tiff_ImageWidth="64", tiff_ImageLength="96"),
        packet(tiff_Orientation="6").replace(b"<x:xmpmeta", b'<x:xmpmeta x:xmptk="osxphotos"'),
        b"<!-- Created with osxphotos -->" + packet(tiff_Orientation="6"),
    ],
)
def test_a_sidecar_that_repeats_a_turn_of_the_pixels_is_ignored(tmp_path, sidecar):
    samples.save(tmp_path / "a.jpg")
    (tmp_path / "a.xmp").write_bytes(sidecar)
    assert facts_of(tmp_path / "a.jpg").details.orientation == 1
