import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from indexer.photos import thumbnails
from indexer.photos.decode import decode, decode_bytes
from indexer.photos.errors import UnreadablePhoto
from indexer.photos.read import read_facts
from testkit.samples import FORMATS, difference, dng, encoded, exif, picture, save

AS_STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def centre(data):
    image = decode_bytes(data)
    return image.getpixel((image.width // 2, image.height // 2))


def claiming_size(width, height):
    data = bytearray(encoded("png"))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    return bytes(data)


def with_preview(main, preview):
    """A JPEG as cameras write it, with a second picture listed as a large thumbnail."""
    data = bytearray(encoded("mpo", main, append_images=[preview]))
    length = Image.open(io.BytesIO(data)).mpinfo[0xB002][1]["Size"]
    second_entry = data.index(struct.pack("<I", length), data.index(b"MPF\0")) - 4
    data[second_entry : second_entry + 4] = struct.pack("<I", 0x010002)
    return bytes(data)


@pytest.mark.parametrize("ending", FORMATS)
def test_every_format_is_judged_by_its_content(tmp_path, ending):
    path = tmp_path / "misnamed.jpeg"
    path.write_bytes(encoded(ending))
    details = read_facts(str(path)).details
    assert (details.format, details.width, details.height) == (FORMATS[ending], 96, 64)
    assert difference(decode(str(path), 96), picture()) < 10


@pytest.mark.parametrize("ending", ["jpg", "png", "webp", "tif", "avif", "heic", "dng"])
def test_all_eight_orientations_are_applied_once(tmp_path, ending):
    for flag in range(1, 9):
        stored = picture().transpose(AS_STORED[flag]) if flag > 1 else picture()
        options = {"orientation": flag} if ending == "dng" else {"exif": exif(flag)}
        path = save(tmp_path / f"{flag}.{ending}", stored, **options)
        details = read_facts(path).details
        assert (details.width, details.height, details.orientation) == (96, 64, flag)
        assert difference(decode(path, 96), picture()) < 10, flag


def test_a_raw_file_with_no_preview_is_rendered():
    image = decode_bytes(dng(picture(size=(192, 128)), preview=False))
    likeness = np.corrcoef(np.ravel(image), np.ravel(picture()))[0, 1]
    assert likeness > 0.9


@pytest.mark.parametrize(
    ("stored", "size", "decoded"),
    [
        ((4000, 3000), 512, (500, 375)),
        ((4000, 3000), 2048, (2000, 1500)),
        ((1000, 1500), 512, (341, 512)),
        ((192, 128), 512, (192, 128)),
        ((4000, 800), 512, (1120, 224)),
        ((8000, 200), 512, (2048, 51)),
    ],
)
def test_photos_shrink_by_the_cheapest_step_and_never_grow(stored, size, decoded):
    assert decode_bytes(encoded("jpg", Image.new("L", stored)), size).size == decoded


def test_a_220_megapixel_panorama_decodes(tmp_path):
    path = save(tmp_path / "wide.jpg", Image.new("L", (44_000, 5_000), 200))
    assert read_facts(path).details.width == 44_000
    assert decode(path).getpixel((1970, 223)) == (200, 200, 200)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_picture_past_the_pixel_limit_is_refused_unread():
    for side in (23_000, 100_000):
        with pytest.raises(UnreadablePhoto, match="limit of 500 megapixels"):
            decode_bytes(claiming_size(side, side))


def test_a_cameras_preview_stands_in_only_if_it_is_whole_large_and_of_the_same_shape():
    main, red = Image.new("RGB", (1500, 1000), "blue"), Image.new("RGB", (600, 400), "red")
    assert centre(with_preview(main, red))[0] > 200
    assert centre(with_preview(main, red)[:-200])[2] > 200
    assert centre(with_preview(main, red.resize((600, 450))))[2] > 200
    assert centre(with_preview(main, red.resize((300, 200))))[2] > 200
    assert centre(encoded("mpo", main, append_images=[red]))[2] > 200


@pytest.mark.parametrize(
    ("ending", "image", "colour"),
    [
        ("jpg", Image.new("CMYK", (8, 8), (255, 0, 0, 0)), (0, 255, 255)),
        ("png", Image.new("I;16", (8, 8), 0x8000), (128, 128, 128)),
        ("tif", Image.new("I;16B", (8, 8), 0x4040), (64, 64, 64)),
        ("tif", Image.new("F", (8, 8), 0.5), (128, 128, 128)),
        ("tif", Image.new("1", (8, 8), 1), (255, 255, 255)),
        ("tif", Image.new("LAB", (8, 8), (255, 128, 128)), (255, 255, 255)),
        ("png", Image.new("RGBA", (8, 8), (0, 0, 0, 0)), (255, 255, 255)),
        ("png", Image.new("LA", (800, 800), (0, 128)), (127, 127, 127)),
        ("gif", Image.new("RGBA", (8, 8), (0, 0, 0, 0)), (255, 255, 255)),
    ],
)
def test_every_mode_becomes_rgb_on_white(ending, image, colour):
    assert centre(encoded(ending, image)) == pytest.approx(colour, abs=2)


def test_a_colour_profile_is_applied_and_a_broken_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"gXYZ", b"rXYZ").replace(b"____", b"gXYZ")
    red = Image.new("RGB", (8, 8), (200, 0, 0))
    assert centre(encoded("png", red, icc_profile=swapped)) == pytest.approx((0, 200, 0), abs=2)
    assert centre(encoded("png", red, icc_profile=srgb)) == (200, 0, 0)
    assert centre(encoded("png", red, icc_profile=srgb[:200])) == (200, 0, 0)


def test_a_heic_that_names_display_p3_without_a_profile_is_converted():
    srgb_red_in_p3 = Image.new("RGB", (64, 64), (234, 51, 35))
    red, green, blue = centre(encoded("heic", srgb_red_in_p3, quality=-1, color_primaries=12))
    assert red > 250
    assert max(green, blue) < 25


@pytest.mark.parametrize("ending", FORMATS)
def test_a_half_copied_file_is_unreadable(tmp_path, ending):
    data, path = encoded(ending, picture(size=(300, 200))), tmp_path / f"a.{ending}"
    for share in (0.1, 0.5, 0.6 if ending == "mpo" else 0.75):
        path.write_bytes(data[: int(len(data) * share)])
        with pytest.raises(UnreadablePhoto):
            read_facts(str(path)) and decode(str(path))


def test_what_is_no_photo_is_refused_with_its_reason(tmp_path):
    with pytest.raises(UnreadablePhoto, match="supported format"):
        decode_bytes(b"%!PS-Adobe-3.0 EPSF-3.0")
    with pytest.raises(UnreadablePhoto, match="video"):
        decode_bytes(b"\0\0\0\x14ftypqt  \0\0\0\0qt  ")
    with pytest.raises(UnreadablePhoto, match="No such file"):
        decode(str(tmp_path / "gone.jpg"))


def test_a_thumbnail_shows_the_photo_and_carries_none_of_its_metadata():
    data = encoded("jpg", exif=exif(Artist="secret"), comment="secret", xmp=b"secret")
    thumbnail = thumbnails.encode(decode_bytes(data))
    assert b"secret" not in thumbnail
    assert difference(Image.open(io.BytesIO(thumbnail)), picture()) < 10
