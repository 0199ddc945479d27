"""A photo's pixels: small, upright and in sRGB, by the cheapest route that its format offers."""

import io
import math
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from PIL import Image

from indexer.photos import colour
from indexer.photos.errors import as_unreadable
from indexer.photos.formats.reader import Pixels, Size, reading

_SHORT_EDGE = 224 / 512
"""The shortest edge, as a fraction of `size`, so that the embedding never sees an enlargement."""
_PANORAMA = 4
"""How many times `size` a panorama's long edge may be, in order to keep that short edge."""
_ENOUGH = 0.75
"""A reduced decode of this fraction of `size` is preferred to one with four times the pixels."""

_HUGE = 25_000_000
"""Pixels."""
# These bound the memory, however many requests ask at once. A lock would not, because the C
# library keeps what each thread has freed for that thread.
_FOR_HUGE, _FOR_OTHERS = ThreadPoolExecutor(1), ThreadPoolExecutor(4)

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_INVERSE = {6: 8, 8: 6}


def decode(path: str, size: int = 512, orientation: int | None = None) -> Image.Image:
    """Return the photo as an upright sRGB image with no metadata. Raises `UnreadablePhoto`.

    The long edge is at most `size`, except that a panorama may be up to four times as long.
    Nothing is enlarged. Pass `Details.orientation`, since a sidecar may overrule the file's.
    """
    with as_unreadable(), open(path, "rb") as stream:
        return _decode(stream, path, size, orientation)[0]


def frames(path: str, size: int = 512, orientation: int | None = None) -> list[Image.Image]:
    """As `decode`, but return a list: the photo, or up to four frames of a video."""
    with as_unreadable(), open(path, "rb") as stream:
        return _decode(stream, path, size, orientation, every_frame=True)


def decode_bytes(data: bytes, size: int = 512) -> Image.Image:
    """As `decode`, for a file that is in memory."""
    return _decode(io.BytesIO(data), "", size, None)[0]


def _decode(
    stream: BinaryIO, name: str, size: int, orientation: int | None, every_frame: bool = False
) -> list[Image.Image]:
    def enough(full: Size) -> Size:
        scale = _scale(full, size, size * _ENOUGH)
        return math.ceil(full[0] * scale), math.ceil(full[1] * scale)

    def work() -> list[Pixels]:
        found = reader.frames(enough) if every_frame else [reader.decode(enough)]
        return [_reduced(pixels, size) for pixels in found]

    with reading(stream, name) as reader:
        threads = _FOR_HUGE if math.prod(reader.size()) > _HUGE else _FOR_OTHERS
        return [_upright(pixels, orientation) for pixels in threads.submit(work).result()]


def _upright(pixels: Pixels, orientation: int | None) -> Image.Image:
    image, stored, upright = pixels
    if upright:
        image = _turned(image, _INVERSE.get(stored, stored))
    image = _turned(image, orientation or stored)
    image.info = {}
    return image


def _reduced(pixels: Pixels, size: int) -> Pixels:
    image = colour.resizable(pixels.image)
    if (scale := _scale(image.size, size, size)) < 1:
        width, height = (max(1, round(edge * scale)) for edge in image.size)
        image = image.resize((width, height), Image.Resampling.HAMMING, reducing_gap=2)
    return pixels._replace(image=colour.to_srgb(image, pixels.image.info))


def _turned(image: Image.Image, flag: int) -> Image.Image:
    return image.transpose(_TO_UPRIGHT[flag]) if flag in _TO_UPRIGHT else image.copy()


def _scale(edges: Size, size: int, long_edge: float) -> float:
    """Return the factor that gives this long edge, or more if a panorama needs it."""
    keeping_short_edge = min(size * _SHORT_EDGE / min(edges), size * _PANORAMA / max(edges))
    return min(1, max(long_edge / max(edges), keeping_short_edge))
