"""What an XMP packet, embedded or in a sidecar, says of a photo."""

import re

from lxml import etree

from indexer.photos.errors import MAX_KEYWORDS, MalformedMetadata
from indexer.photos.metadata import fields, hierarchies, people
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.packet import Packet
from indexer.photos.metadata.times import Time

_PLACES = ("Iptc4xmpCore:Location", "photoshop:City", "photoshop:State", "photoshop:Country")
_TAKEN = ("exif:DateTimeOriginal", "photoshop:DateCreated")
_EXPOSURE = ("exif:ExposureTime", "exif:FNumber", "exif:ISOSpeedRatings", "exif:FocalLength")
_REJECTED = {"digiKam:PickLabel": "1", "xmpDM:pick": "-1"}
_NUMBERED_COLOURS = {
    "digiKam:ColorLabel": (
        *("", "Red", "Orange", "Yellow", "Green", "Blue", "Magenta", "Gray", "Black", "White"),
    ),
    "darktable:colorlabels": ("Red", "Yellow", "Green", "Blue", "Purple"),
}
_APPLE_EXPORTERS = re.compile("osxphotos|icloudpd")


def read(packet: Packet) -> Fields:
    text = packet.text
    keyword_fields = hierarchies.FLAT, *hierarchies.SEPARATORS
    if any(len(packet.items(name)) > MAX_KEYWORDS for name in keyword_fields):
        raise MalformedMetadata(f"more than the limit of {MAX_KEYWORDS:,} keywords")
    orientation = fields.orientation(text("tiff:Orientation"))
    names, faces = people.read(packet)
    return Fields(
        title=fields.prose(text("dc:title")),
        caption=fields.prose(text("dc:description")),
        taken=[time for name in _TAKEN if (time := Time.parse(text(name)))],
        digitised=Time.parse(text("exif:DateTimeDigitized", "xmp:CreateDate")),
        saved=Time.parse(text("xmp:MetadataDate", "xmp:ModifyDate")),
        rating=_rating(packet),
        label=_label(packet),
        camera=fields.camera(text("tiff:Make"), text("tiff:Model")),
        lens=fields.line(text("exifEX:LensModel", "aux:Lens")),
        place=fields.place(*map(text, _PLACES)),
        exposure=fields.exposure(*map(text, _EXPOSURE)),
        orientation=None if _is_apple_export(packet) else orientation,
        size=fields.size(
            text("tiff:ImageWidth", "exif:PixelXDimension"),
            text("tiff:ImageLength", "exif:PixelYDimension"),
        ),
        position=fields.position(
            _degrees(text("exif:GPSLatitude") or "", text("exif:GPSLatitudeRef") or ""),
            _degrees(text("exif:GPSLongitude") or "", text("exif:GPSLongitudeRef") or ""),
        ),
        paths=hierarchies.all_paths(packet),
        flat=packet.items(hierarchies.FLAT),
        people=names,
        faces=faces,
        regions_size=fields.size(*people.applied_to(packet)),
        from_lightroom="Lightroom" in (text("xmp:CreatorTool") or ""),
    )


def _degrees(value: str, hemisphere: str) -> float:
    """Return the degrees in XMP's `52,31.505N`, or in a plain decimal."""
    parts = [float(part) for part in re.findall(r"-?\d+(?:\.\d+)?", value)]
    last = value.strip()[-1:]
    return fields.degrees(parts, last if last.isalpha() else hemisphere)


def _rating(packet: Packet) -> int | None:
    """Return the stars, or -1 for a photo that has none and is flagged as rejected."""
    ratings = (
        fields.stars(packet.text("xmp:Rating", "acdsee:rating")),
        fields.stars_of_percent(packet.text("MicrosoftPhoto:Rating")),
    )
    rating = next((each for each in ratings if each is not None), None)
    rejected = any(packet.text(name) == value for name, value in _REJECTED.items())
    return -1 if rejected and not rating else rating


def _label(packet: Packet) -> str | None:
    numbered = (
        colour
        for name, colours in _NUMBERED_COLOURS.items()
        for number, colour in enumerate(colours)
        if colour and packet.text(name) == str(number)
    )
    named = packet.text("photoshop:LabelColor", "acdsee:label")
    return fields.line(packet.text("xmp:Label") or next(numbered, None) or (named or "").title())


def _is_apple_export(packet: Packet) -> bool:
    """Return whether it is from Apple Photos, whose exporters state a turn already applied."""
    comments = (node.text or "" for node in packet.root.itersiblings(etree.Comment, preceding=True))
    return any(map(_APPLE_EXPORTERS.search, (packet.toolkit, *comments)))
