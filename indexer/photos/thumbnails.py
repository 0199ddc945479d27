"""The small JPEGs that pages show."""

import io

from PIL import Image


def encode(image: Image.Image) -> bytes:
    """A JPEG of an image from `decode`, with none of the original's metadata."""
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=80, comment=b"", xmp=b"")
    return stream.getvalue()
