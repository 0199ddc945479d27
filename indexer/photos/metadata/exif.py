"""EXIF, with the fields that Windows Explorer adds to it."""

import struct
from collections.abc import Mapping
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD
from PIL.ExifTags import Base as Tag

from indexer.photos.metadata import fields
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.times import Time
from indexer.photos.text import field_text

_EXPOSURE = (Tag.ExposureTime, Tag.FNumber, Tag.ISOSpeedRatings, Tag.FocalLength)


def read(exif: Image.Exif) -> Fields:
    # CR3 stores the sub-directories as main directories of their own.
    shot, gps = exif.get_ifd(IFD.Exif) or exif, exif.get_ifd(IFD.GPSInfo) or exif
    title = fields.prose(_windows(exif, Tag.XPTitle))
    description = fields.prose(_text(exif, Tag.ImageDescription))
    caption = description or fields.prose(_windows(exif, Tag.XPComment))
    rating = fields.stars(exif.get(Tag.Rating))
    if rating is None:
        rating = fields.stars_of_percent(exif.get(Tag.RatingPercent))
    return Fields(
        title=title,
        caption=caption,
        camera_time=_time(shot, Tag.DateTimeOriginal, Tag.OffsetTimeOriginal)
        or _time(exif, Tag.DateTimeOriginal, Tag.OffsetTimeOriginal),
        digitised=_time(shot, Tag.DateTimeDigitized, Tag.OffsetTimeDigitized),
        rating=rating,
        camera=fields.camera(_text(exif, Tag.Make), _text(exif, Tag.Model)),
        lens=fields.line(_text(shot, Tag.LensModel)),
        exposure=fields.exposure(*map(shot.get, _EXPOSURE)),
        orientation=fields.orientation(exif.get(Tag.Orientation)),
        position=fields.position(
            _degrees(gps, GPS.GPSLatitude, GPS.GPSLatitudeRef),
            _degrees(gps, GPS.GPSLongitude, GPS.GPSLongitudeRef),
        ),
        legacy=[_windows(exif, Tag.XPKeywords)],
        live_id=_live_id(shot.get(Tag.MakerNote)),
        from_lightroom="Lightroom" in _text(exif, Tag.Software),
        as_xmp=fields.as_xmp(
            {
                "dc:title": [title],
                "dc:description": [caption],
                "dc:creator": [_text(exif, Tag.Artist) or _windows(exif, Tag.XPAuthor)],
                "dc:rights": [_text(exif, Tag.Copyright)],
                "exif:UserComment": [_comment(shot.get(Tag.UserComment), exif.endian)],
                "xmp:Rating": [rating],
            }
        ),
    )


def _time(directory: Mapping[int, Any], tag: int, offset_tag: int) -> Time | None:
    return Time.parse(_text(directory, tag) + _text(directory, offset_tag))


def _live_id(note: object) -> str | None:
    """Return tag 17 of Apple's maker note, a big-endian directory after a 14-byte heading."""
    if isinstance(note, bytes) and note.startswith(b"Apple iOS\0"):
        end = min(16 + 12 * int.from_bytes(note[14:16]), len(note) - 11)
        for start in range(16, end, 12):
            tag, _, length, offset = struct.unpack_from(">HHII", note, start)
            if tag == 17:
                return fields.line(note[offset : offset + min(length, 64)].decode("latin-1"))
    return None


def _comment(value: object, endian: str | None) -> str:
    """Return UserComment's text, which follows eight bytes that name its encoding."""
    if not isinstance(value, bytes) or not value.startswith((b"ASCII", b"UNICODE")):
        return ""
    if value.startswith(b"ASCII"):
        return field_text(value[8:].partition(b"\0")[0])
    return value[8:].decode("utf-16-le" if endian == "<" else "utf-16-be", "ignore")


def _text(directory: Mapping[int, Any], tag: int) -> str:
    value = directory.get(tag)
    if not isinstance(value, str):
        return ""
    # Pillow reads every string as Latin-1, though most programs now write UTF-8.
    return field_text(value.partition("\0")[0].encode("latin-1"))


def _windows(directory: Mapping[int, Any], tag: int) -> str:
    value = directory.get(tag)
    if not isinstance(value, bytes):
        return ""
    return value.decode("utf-16-le", "ignore").partition("\0")[0]


def _degrees(gps: Mapping[int, Any], tag: int, hemisphere: int) -> float:
    value = gps.get(tag)
    parts = [float(part) for part in value] if isinstance(value, tuple) else []
    return fields.degrees(parts, _text(gps, hemisphere))
