"""Camera RAW files, through LibRaw. The picture is the camera's own preview where there is one."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import rawpy
from PIL import Image

from indexer.photos.errors import UnreadablePhoto
from indexer.photos.opening import check_size, open_image

_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)


@contextmanager
def opened(stream: BinaryIO) -> Iterator[Any]:
    """LibRaw's view of the file, with the sensor data not yet unpacked."""
    try:
        with rawpy.RawPy() as raw:
            # By name LibRaw reads only what it needs, but rawpy takes only names that are UTF-8.
            if (name := getattr(stream, "name", "")) and name.isprintable():
                raw.open_file(name)
            else:
                stream.seek(0)
                raw.open_buffer(stream)
            check_size(raw.sizes.width, raw.sizes.height)
            yield raw
    except rawpy.LibRawError as error:
        raise UnreadablePhoto("a damaged, incomplete or unsupported RAW file") from error


def orientation(raw: Any) -> int:
    """As EXIF numbers it."""
    return _ORIENTATION_OF_FLIP[raw.sizes.flip & 7]


def _preview(raw: Any) -> Image.Image | None:
    """The largest embedded preview, as the sensor saw it, and not yet decoded if it is a JPEG."""
    try:
        thumb = raw.extract_thumb()
    except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
        return None
    if thumb.format == rawpy.ThumbFormat.JPEG:
        return open_image(io.BytesIO(thumb.data), "JPEG")
    return Image.fromarray(thumb.data.squeeze())


def picture(stream: BinaryIO, long_edge: int) -> tuple[Image.Image, int]:
    """The picture and its orientation: the preview if it is large enough, else a quick render."""
    with opened(stream) as raw:
        turn, image = orientation(raw), _preview(raw)
        if image is None or max(image.size) < min(long_edge, 1000):
            pixels = raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
            image = Image.fromarray(pixels.squeeze())
        return image, turn
