"""What an XMP packet, embedded or in a sidecar, says of a photo."""

import re

from lxml import etree

from indexer.photos.errors import MalformedMetadata
from indexer.photos.limits import MAX_KEYWORDS
from indexer.photos.metadata import fields, hierarchies
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.packet import Packet

_FACE_NAMES = etree.XPath(
    "(.//* | .//@*)[local-name() = 'PersonDisplayName' or local-name() = 'Name'"
    " and (../* | ../@*)[local-name() = 'Type'] = 'Face']"
)
_PLACES = ("Iptc4xmpCore:Location", "photoshop:City", "photoshop:State", "photoshop:Country")


def read(packet: Packet) -> Fields:
    text = packet.text
    if any(
        len(packet.items(name)) > MAX_KEYWORDS
        for name in (hierarchies.FLAT, *hierarchies.SEPARATORS)
    ):
        raise MalformedMetadata(f"more than the limit of {MAX_KEYWORDS:,} keywords")
    return Fields(
        title=fields.prose(text("dc:title")),
        caption=fields.prose(text("dc:description")),
        original=fields.date(text("exif:DateTimeOriginal")),
        created=fields.date(text("photoshop:DateCreated")),
        digitised=fields.date(text("xmp:CreateDate")),
        rating=fields.stars(text("xmp:Rating")),
        label=fields.line(text("xmp:Label")),
        camera=fields.camera(text("tiff:Make"), text("tiff:Model")),
        lens=fields.line(text("exifEX:LensModel", "aux:Lens")),
        place=fields.place(*map(text, _PLACES)),
        orientation=fields.orientation(text("tiff:Orientation")),
        position=fields.position(
            _degrees(text("exif:GPSLatitude") or "", text("exif:GPSLatitudeRef") or ""),
            _degrees(text("exif:GPSLongitude") or "", text("exif:GPSLongitudeRef") or ""),
        ),
        paths=hierarchies.all_paths(packet),
        flat=packet.items(hierarchies.FLAT),
        people=_people(packet),
        from_lightroom="Lightroom" in (text("xmp:CreatorTool") or ""),
    )


def _degrees(value: str, hemisphere: str) -> float:
    """From XMP's `52,31.505N`, or from a plain decimal."""
    parts = [float(part) for part in re.findall(r"-?\d+(?:\.\d+)?", value)]
    last = value.strip()[-1:]
    return fields.degrees(parts, last if last.isalpha() else hemisphere)


def _people(packet: Packet) -> list[str]:
    regions = [
        *packet.properties.get("mwg-rs:Regions", ()),
        *packet.properties.get("MP:RegionInfo", ()),
    ]
    faces = [node for region in regions for node in _FACE_NAMES(region)]
    names = [str(node) if isinstance(node, str) else node.text or "" for node in faces]
    return names + packet.items("Iptc4xmpExt:PersonInImage")
