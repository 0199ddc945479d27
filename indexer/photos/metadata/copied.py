"""Telling the properties that tagfill copied into a sidecar from those that are its own.

The sidecar lists a digest of each copy's name and value. A property that another program has
changed since no longer matches its digest, and so becomes the sidecar's own.
"""

import hashlib
from collections.abc import Iterator

from lxml import etree

from indexer.photos.metadata.packet import RDF, Element, Packet

COPIED = "tagfill:Copied"
OUR_TOOLKIT = "tagfill"
"""Named in the packets that we create. Any program that saves one puts its own name there."""

_COPIED_BY_0_2 = ("dc:title", "dc:description", "xmp:Rating", "xmp:Label")


def listed_digests(packet: Packet) -> set[str] | None:
    """Return the digests of what was copied into the packet, or None if we did not create it."""
    if COPIED in packet.properties:
        return set((packet.text(COPIED) or "").split())
    if packet.toolkit == OUR_TOOLKIT:
        return {digest(packet, name) for name in _COPIED_BY_0_2 if name in packet.properties}
    return None


def without_copies(packet: Packet) -> Packet:
    """Delete the packet's unchanged copies, which may have gone stale, and return it."""
    if listed := listed_digests(packet):
        for name in [name for name in packet.properties if digest(packet, name) in listed]:
            packet.delete(name)
    return packet


def digest(packet: Packet, name: str) -> str:
    """Return a short hash of a property, the same in whichever form of RDF it is saved."""
    values = sorted(value for element in packet.properties[name] for value in _values(element))
    return hashlib.sha256(repr((name, values)).encode()).hexdigest()[:8]


def _values(element: Element) -> Iterator[tuple[str, str]]:
    for node in element.iter(etree.Element):
        if text := (node.text or "").strip():
            yield node.tag, text
        for key, value in node.attrib.items():
            if not key.startswith((RDF, "{http://www.w3.org/XML/")):
                yield key, value.strip()
