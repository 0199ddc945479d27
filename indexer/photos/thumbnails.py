"""The small JPEGs that pages show."""

import io
import math
from collections.abc import Sequence

from PIL import Image


def encode(image: Image.Image) -> bytes:
    """A JPEG of an image from `decode`, with none of the original's metadata."""
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=80, comment=b"", xmp=b"")
    return stream.getvalue()


def side_by_side(frames: Sequence[Image.Image]) -> Image.Image:
    """Return the frames on one sheet: upright ones in a row, and wide ones two to a row."""
    width, height = frames[0].size
    columns = len(frames) if height > width else min(2, len(frames))
    sheet = Image.new("RGB", (columns * width, math.ceil(len(frames) / columns) * height))
    for number, frame in enumerate(frames):
        row, column = divmod(number, columns)
        sheet.paste(frame, (column * width, row * height))
    return sheet
