"""A photo's pixels: small, upright and in sRGB, by the cheapest route that its format offers."""

import io
import math
from contextlib import suppress
from typing import BinaryIO

from PIL import ExifTags, Image

from indexer.photos import colour, raw
from indexer.photos.containers import jpeg
from indexer.photos.containers.source import Source
from indexer.photos.errors import UnreadablePhoto, as_unreadable
from indexer.photos.opening import identify, open_image

_SHORT_EDGE = 224 / 512
"""Of `size`: what the short edge keeps, so that the embedding never looks at an enlargement."""
_PANORAMA = 4
"""Times `size`: how long a panorama may stay in order to keep that short edge."""
_ENOUGH = 0.75
"""Of `size`: a reduced decode this large is preferred to one with four times the pixels."""

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def decode(path: str, size: int = 512) -> Image.Image:
    """The photo as an upright sRGB image with no metadata. Raises `UnreadablePhoto`.

    The long edge is at most `size`, except that a panorama may be up to four times as long.
    Nothing is enlarged.
    """
    with as_unreadable(), open(path, "rb") as stream:
        return _decode(stream, path, size)


def decode_bytes(data: bytes, size: int = 512) -> Image.Image:
    """As `decode`, for a file that is in memory."""
    with as_unreadable():
        return _decode(io.BytesIO(data), "", size)


def _decode(stream: BinaryIO, name: str, size: int) -> Image.Image:
    source = Source(stream)
    kind = identify(source, name)
    if kind == "RAW":
        image, orientation = raw.picture(stream, round(size * _ENOUGH))
    else:
        image, orientation = open_image(stream, kind), None
    described = image

    least = _scale(image.size, size, size * _ENOUGH)
    enough = math.ceil(image.width * least), math.ceil(image.height * least)
    if image.format == "MPO" and (preview := _preview(source, image, enough)):
        image = preview
    else:
        image.draft(None, enough)
        image.load()
    # Asked after loading, since the TIFF and HEIC decoders turn the picture and clear the flag.
    orientation = orientation or _orientation(described)

    image = colour.resizable(image)
    if (scale := _scale(image.size, size, size)) < 1:
        width, height = (max(1, round(edge * scale)) for edge in image.size)
        image = image.resize((width, height), Image.Resampling.HAMMING, reducing_gap=2)
    image = colour.to_srgb(image, described.info)
    image = (
        image.transpose(_TO_UPRIGHT[orientation]) if orientation in _TO_UPRIGHT else image.copy()
    )
    image.info = {}
    return image


def _preview(source: Source, image: Image.Image, enough: tuple[int, int]) -> Image.Image | None:
    """The camera's own reduced copy of a JPEG, decoded, if it has the same shape and will do."""
    for span in jpeg.previews(source):
        with suppress(UnreadablePhoto), as_unreadable():
            preview = open_image(io.BytesIO(source.at(*span)), "JPEG")
            same_shape = math.isclose(
                preview.width / preview.height, image.width / image.height, rel_tol=0.01
            )
            if same_shape and preview.width >= enough[0]:
                preview.draft(None, enough)
                preview.load()
                return preview
    return None


def _scale(edges: tuple[int, int], size: int, long_edge: float) -> float:
    keeping_short_edge = min(size * _SHORT_EDGE / min(edges), size * _PANORAMA / max(edges))
    return min(1, max(long_edge / max(edges), keeping_short_edge))


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Damaged EXIF raises anything, and is no reason to lose the picture.
        return 1
