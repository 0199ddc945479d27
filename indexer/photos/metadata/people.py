"""The people that XMP names, and where their faces are."""

import math
from collections.abc import Iterator
from contextlib import suppress

from lxml import etree

from indexer.photos.facts import FaceRegion
from indexer.photos.metadata.packet import RDF, Element, Packet
from indexer.photos.tagnames import tidy

_NAME_LISTS = ("Iptc4xmpExt:PersonInImage", "mediapro:People", "expressionmedia:People")
_REGIONS = ("mwg-rs:Regions", "MP:RegionInfo", "acdsee-rs:Regions")
_STRUCTURES = ("Iptc4xmpExt:PersonInImageWDetails", "Iptc4xmpExt:ImageRegion")
_NOBODY = {"", "ffffffffffffffff", "_UNKNOWN_"}
"""Picasa's and osxphotos' names for a face that has none."""


def read(packet: Packet) -> tuple[list[str], list[FaceRegion]]:
    """Return the names, and the faces among them, placed on the picture as it is stored."""
    names = [name for each in _NAME_LISTS for name in packet.items(each)]
    for structure in (e for each in _STRUCTURES for e in packet.properties.get(each, ())):
        for field in structure.iter("{*}PersonName", "{*}PersonInImage"):
            items = [item.text or "" for item in field.iter(RDF + "li")]
            names += items[:1] if field.tag.endswith("Name") else items
    faces = []
    for region in _regions(packet):
        name = tidy(region.get("PersonDisplayName") or region.get("Name", ""))
        if name not in _NOBODY and region.get("Type", "Face") == "Face":
            names.append(name)
            with suppress(KeyError, ValueError):
                faces.append(_face(name, region))
    return [name for name in map(tidy, names) if name not in _NOBODY], faces


def applied_to(packet: Packet) -> tuple[str | None, str | None]:
    """Return the width and height of the picture on which the regions were drawn."""
    regions = packet.properties.get("mwg-rs:Regions", ())
    size = next((_values(e) for each in regions for e in each.iter("{*}AppliedToDimensions")), {})
    return size.get("w"), size.get("h")


def _regions(packet: Packet) -> Iterator[dict[str, str]]:
    for regions in (element for name in _REGIONS for element in packet.properties.get(name, ())):
        for item in regions.iter(RDF + "li"):
            if next(item.iterancestors(RDF + "li"), None) is None:
                yield _values(item)


def _values(structure: Element) -> dict[str, str]:
    """Return the fields by their bare names, whether they are written as elements or attributes."""
    values: dict[str, str] = {}
    for node in structure.iter(etree.Element):
        for key, value in ((node.tag, node.text or ""), *node.attrib.items()):
            values.setdefault(key.rpartition("}")[2], value.strip())
    return values


def _face(name: str, region: dict[str, str]) -> FaceRegion:
    if "Rectangle" in region:  # Windows gives the top left corner, and the others the centre.
        left, top, width, height = map(float, region["Rectangle"].split(","))
    else:
        x, y, width, height = (float(region[key]) for key in "xywh")
        left, top = x - width / 2, y - height / 2
    edges = left, top, left + width, top + height
    if not (math.isfinite(sum(edges)) and 0 < width <= 1 and 0 < height <= 1):
        raise ValueError("not a rectangle in fractions of the picture")
    return FaceRegion(name, *(min(max(edge, 0), 1) for edge in edges))
