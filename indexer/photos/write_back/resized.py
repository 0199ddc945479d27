"""Smaller JPEGs to give away: with tags, title, caption and capture time, and nothing else."""

import io
import os

from PIL import Image
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from indexer.errors import TagfillError
from indexer.photos.decode import decode
from indexer.photos.errors import UnreadablePhoto, as_unreadable, reason
from indexer.photos.facts import Details, start_of
from indexer.photos.write_back import properties
from indexer.photos.write_back.outcomes import IN_THE_WAY, WriteOutcome, write_file
from indexer.photos.write_back.retag import Retagging

SMALLEST, LARGEST = 64, 8192
"""Pixels along the long edge."""
_QUALITY = 88
_MARK = b"Resized by tagfill"


def resized_name(name: str) -> str:
    """Return a resized copy's name: `a.png.jpg` for `a.png`, to keep it apart from `a.jpg`."""
    return name if name.lower().endswith((".jpg", ".jpeg")) else f"{name}.jpg"


def check_size(size: int) -> None:
    if not SMALLEST <= size <= LARGEST:
        raise TagfillError(f"The size must be from {SMALLEST} to {LARGEST:,} pixels.")


def resized_jpeg(path: str, details: Details, retagging: Retagging, size: int) -> bytes:
    """Return an upright sRGB JPEG at most `size` pixels long. Raises `UnreadablePhoto`."""
    if details.duration is not None:
        raise UnreadablePhoto("a video cannot be resized")
    # Some formats are decoded at three quarters of the size asked for, if that is quicker.
    image = decode(path, size * 4 // 3 + 1, details.orientation)
    image.thumbnail((size, size), Image.Resampling.LANCZOS)
    packet, exif = properties.empty_packet(), Image.Exif()
    retagging.apply(packet)
    for name, text in ("dc:title", details.title), ("dc:description", details.caption):
        if text:
            properties.set_values(packet, name, [text])
    if details.taken and "T" in details.taken:
        taken = f"{start_of(details.taken):%Y:%m:%d %H:%M:%S}"
        exif.get_ifd(IFD.Exif)[Tag.DateTimeOriginal] = taken
    elif details.taken:
        properties.set_text(packet, "photoshop:DateCreated", details.taken)
    stream, xmp = io.BytesIO(), properties.to_bytes(packet)
    with as_unreadable():
        image.save(stream, "JPEG", quality=_QUALITY, comment=_MARK, exif=exif, xmp=xmp)
    return stream.getvalue()


def write_resized(jpeg: bytes, target: str, *, dry_run: bool = False) -> WriteOutcome:
    """Put a resized copy at `target`, where only an earlier resized copy may be replaced."""
    try:
        if os.path.lexists(target):
            with Image.open(target) as earlier:
                if earlier.info.get("comment") != _MARK:
                    return WriteOutcome("failed", (target,), IN_THE_WAY)
        return write_file(target, jpeg, dry_run=dry_run)
    except OSError as error:
        return WriteOutcome("failed", (target,), reason(error))
