"""The JPEGs that pages show: thumbnails, previews and videos' contact sheets."""

import io
import math

from PIL import Image

from indexer.photos import decode


def encode(image: Image.Image) -> bytes:
    """Return a JPEG of an image from `decode`, with none of the original's metadata."""
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=80, comment=b"", xmp=b"")
    return stream.getvalue()


def preview(path: str, orientation: int, size: int = 512) -> bytes:
    return encode(decode.decode(path, size, orientation))


def contact_sheet(path: str, orientation: int, size: int) -> bytes:
    """Return a video's frames as one JPEG: upright ones in a row, and wide ones two to a row."""
    frames = decode.frames(path, size, orientation)
    width, height = frames[0].size
    columns = len(frames) if height > width else min(2, len(frames))
    sheet = Image.new("RGB", (columns * width, math.ceil(len(frames) / columns) * height))
    for number, frame in enumerate(frames):
        row, column = divmod(number, columns)
        sheet.paste(frame, (column * width, row * height))
    return encode(sheet)
