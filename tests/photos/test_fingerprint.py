import io

import numpy as np
import pytest
from PIL import Image

from indexer.photos.errors import UnreadablePhoto
from indexer.photos.formats.reader import reading
from indexer.photos.formats.source import fingerprint
from indexer.photos.read import read_facts
from testkit.samples import FORMATS, encoded, exiftool, needs_exiftool, picture, save

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (1000, 1500, 3), dtype=np.uint8))


def fingerprint_of(tmp_path, data):
    (tmp_path / "photo").write_bytes(data)
    return read_facts(str(tmp_path / "photo")).fingerprint


@needs_exiftool
def test_rewriting_metadata_leaves_the_fingerprint_and_is_read(tmp_path):
    paths = [save(tmp_path / f"a.{ending}") for ending in FORMATS if ending != "bmp"]
    paths.append(save(tmp_path / "large.jpg", NOISE))
    before = [read_facts(path).fingerprint for path in paths]

    exiftool("-XMP:Subject=Spaß", "-IPTC:Keywords=Spaß", "-EXIF:Artist=" + "x" * 999, *paths)
    tagged = [read_facts(path) for path in paths]
    exiftool("-all=", *paths)

    assert [facts.keywords["file"] for facts in tagged] == [(("Spaß",),)] * len(paths)
    assert [facts.fingerprint for facts in tagged] == before
    assert [read_facts(path).fingerprint for path in paths] == before


@pytest.mark.parametrize("ending", FORMATS)
def test_different_pictures_have_different_fingerprints(tmp_path, ending):
    prints = {fingerprint_of(tmp_path, encoded(ending, picture(seed))) for seed in range(3)}
    assert len(prints) == 3
    assert all(0 < abs(value) < 2**63 for value in prints)


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "bmp"])
def test_a_small_retouch_of_a_large_photo_changes_its_fingerprint(tmp_path, ending):
    retouched = NOISE.copy()
    retouched.paste("white", (700, 470, 716, 486))
    first, second = (encoded(ending, image, compress_level=0) for image in (NOISE, retouched))
    assert fingerprint_of(tmp_path, first) != fingerprint_of(tmp_path, second)


@pytest.mark.parametrize("ending", ["jpg", "png"])
def test_a_half_copied_file_has_no_fingerprint_even_if_its_space_is_reserved(tmp_path, ending):
    data = encoded(ending, NOISE, compress_level=0)
    half = data[: len(data) // 2]
    for version in (half, half.ljust(len(data), b"\0")):
        with pytest.raises(UnreadablePhoto, match="cut short"):
            fingerprint_of(tmp_path, version)


def test_padding_between_a_jpegs_segments_is_skipped_but_not_without_end(tmp_path):
    data = encoded("jpg")
    assert fingerprint_of(tmp_path, data[:2] + b"\xff" * 999 + data[2:]) == fingerprint_of(
        tmp_path, data
    )
    with pytest.raises(UnreadablePhoto, match="damaged"):
        fingerprint_of(tmp_path, data[:2] + b"\xff" * 10**6)


def test_what_follows_a_jpegs_picture_is_no_part_of_it(tmp_path):
    data = encoded("jpg")
    versions = data, data + bytes(100), data + b"\0\0\0\x14ftypmp42 a video", encoded("mpo")
    assert len({fingerprint_of(tmp_path, version) for version in versions}) == 1


def test_little_of_a_large_jpeg_is_read():
    class Counting(io.BytesIO):
        total = 0

        def read(self, size):
            self.total += size
            return super().read(size)

    with reading(Counting(encoded("jpg", NOISE, quality=100))) as reader:
        fingerprint(source := reader.source, reader.inspect().picture, sampled=True)
    assert source.stream.total < 150_000 < source.size / 10
