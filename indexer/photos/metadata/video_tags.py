"""The metadata of a video: its container's tags, Windows' `Xtra` box and AVCHD's clock."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import timedelta
from itertools import islice

from indexer.photos.errors import MAX_KEYWORDS, MAX_METADATA_BYTES, UnreadablePhoto
from indexer.photos.formats.heif import boxes
from indexer.photos.formats.source import ByteSource
from indexer.photos.metadata import fields
from indexer.photos.metadata.embedded import Block
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.times import Time

_APPLE = "com.apple.quicktime."
_ISO_6709 = re.compile(r"([-+]\d+(?:\.\d+)?)([-+]\d+(?:\.\d+)?)")
_TIME_IN_NAME = re.compile(r"(?<!\d)(\d{8})[-_](\d{6})")
_AVCHD_CLOCK = re.compile(rb"MDPM.(?:.{5})*?\x18.(.{3})\x19(.{4})", re.DOTALL)
_UNSET_CLOCKS = ("1904-01-01", "1970-01-01")
_ZONES = timedelta(hours=15)
_MOST_BOXES = 1000


def blocks(tags: Mapping[str, str], opening: bytes, source: ByteSource, path: str) -> list[Block]:
    """Return the blocks, given FFmpeg's tags in lower case and the first coded frames."""

    def tag(*names: str) -> str:
        return next(filter(None, (tags.get(_APPLE + n) or tags.get(n) for n in names)), "")

    windows = _windows_properties(source)
    place = _ISO_6709.match(tag("location.iso6709", "location"))
    words = re.split("[,;]", tag("keywords"), maxsplit=MAX_KEYWORDS)
    words += (word.decode("utf-16-le", "ignore") for word in windows.get(b"WM/Category", ()))
    percent = next(iter(windows.get(b"WM/SharedUserRating", ())), None)
    own = Fields(
        title=fields.prose(tag("title", "displayname")),
        caption=fields.prose(tag("description", "comment")),
        camera_time=_avchd_time(opening) or _with_clock(tag("creationdate", "date")),
        rating=fields.stars_of_percent(percent and int.from_bytes(percent[:8], "little")),
        camera=fields.camera(
            tag("make", "com.android.manufacturer"), tag("model", "com.android.model")
        ),
        position=fields.position(float(place[1]), float(place[2])) if place else None,
        flat=words,
        live_id=tag("content.identifier") or None,
    )
    created = _creation_time(tag("creation_time"), tag("com.samsung.android.utc_offset"), path)
    # Of the times of making, the last block's is believed first. XMP's has a zone, so it follows.
    return [("xmp", Fields(digitised=created)), ("xmp", tag("xmp").encode()), ("exif", own)]


def _with_clock(text: str) -> Time | None:
    """Return the time if it has a time of day. Editors put a bare year in Apple's tag."""
    time = Time.parse(text)
    return time if time and time.length > len("2000-01-01") else None


def _creation_time(text: str, offset: str, path: str) -> Time | None:
    """Return the container's time. Phones write it in UTC, and most cameras by their own clock.

    Android phones give the local time away in a tag, or in a name like `VID_20240128_105420`.
    """
    if not (time := Time.parse(text)) or text.startswith(_UNSET_CLOCKS):
        return None
    if (zoned := Time.parse(f"{time}{offset}")) and zoned.offset:
        return zoned._replace(clock=time.clock + zoned.offset)
    in_name = _TIME_IN_NAME.search(os.path.basename(path))
    named = Time.parse("T".join(in_name.groups())) if in_name else None
    return named if named and abs(named.clock - time.clock) < _ZONES else time


def _avchd_time(opening: bytes) -> Time | None:
    """Return the time that camcorders keep in the H.264 stream, as binary-coded decimal."""
    # H.264 escapes two zero bytes with a 3.
    if clock := _AVCHD_CLOCK.search(opening[:4096].replace(b"\0\0\3", b"\0\0")):
        digits = (clock[1] + clock[2]).hex()
        return Time.parse(f"{digits[:8]}T{digits[8:]}")
    return None


def _windows_properties(source: ByteSource) -> dict[bytes, list[bytes]]:
    """Return what Explorer has written to an MP4 file: each property's values, by its name."""
    properties: dict[bytes, list[bytes]] = {}
    with suppress(UnreadablePhoto, KeyError):
        start, length = 0, source.size
        for name in (b"moov", b"udta", b"Xtra"):
            start, length = dict(islice(boxes(source, start, length), _MOST_BOXES))[name]
        for entry in _sized(source.at(start, min(length, MAX_METADATA_BYTES))):
            # The name's length and the name, a count, then each value after two bytes of type.
            end = 4 + int.from_bytes(entry[:4])
            properties[entry[4:end]] = [value[2:] for value in _sized(entry[end + 4 :])]
    return properties


def _sized(data: bytes) -> Iterator[bytes]:
    """Yield the items that each begin with their own length."""
    start = 0
    while (length := int.from_bytes(data[start : start + 4])) >= 4:
        yield data[start + 4 : start + length]
        start += length
