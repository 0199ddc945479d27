"""An XMP packet as a tree of properties, parsed with entities off."""

import re
from functools import lru_cache
from typing import Any

from lxml import etree

from indexer.photos.errors import MAX_XML_DEPTH, MalformedMetadata, check_metadata_size

Element = Any

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "exifEX": "http://cipa.jp/exif/1.0/",
    "aux": "http://ns.adobe.com/exif/1.0/aux/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
    "xmpDM": "http://ns.adobe.com/xmp/1.0/DynamicMedia/",
    "darktable": "http://darktable.sf.net/",
    "expressionmedia": "http://ns.microsoft.com/expressionmedia/1.0/",
    "acdsee-rs": "http://ns.acdsee.com/regions/",
    "tagfill": "urn:tagfill:xmp:1.0/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
}
# Programs disagree on the final slash of some namespaces.
_PREFIXES = {"{" + uri.rstrip("/"): prefix for prefix, uri in NAMESPACES.items()}
RDF = "{" + NAMESPACES["rdf"] + "}"
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_PACKET_END = re.compile(
    rb"</(?:\w+:)?x[ma]pmeta\s*>(?:\s*<\?xpacket end[^>]*>)?|<\?xpacket end[^>]*>"
)


def parse_xml(data: bytes) -> Element:
    check_metadata_size(len(data))
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise MalformedMetadata(f"nested deeper than the limit of {MAX_XML_DEPTH}") from error
        raise MalformedMetadata(f"malformed XML ({error.msg})") from error
    if root.getroottree().docinfo.doctype:
        raise MalformedMetadata("it declares a document type, which XMP does not allow")
    return root


class Packet:
    """Properties are named as in `dc:subject`, whatever prefix the file itself uses."""

    def __init__(self, data: bytes) -> None:
        if b"\0" not in data[:4]:  # Else it is UTF-16.
            # Programs leave zeros or old text after a packet, and people a blank line above it.
            end = _PACKET_END.search(data)
            data = data[: end and end.end()].strip(b"\0 \t\r\n")
        self.root = parse_xml(data)
        self.rdf: Element = next(self.root.iter(RDF + "RDF"), None)
        if self.rdf is None:
            raise MalformedMetadata("it is XML but not XMP")
        self.properties: dict[str, list[Element]] = {}
        """One that is written as an attribute has an element here that is not in the tree."""
        self._attributes: dict[str, tuple[Element, str]] = {}
        for description in self.rdf.iterchildren(etree.Element):
            prefixes = {uri: prefix for prefix, uri in description.nsmap.items()}
            for key, value in description.attrib.items():
                if uri := key.rpartition("}")[0][1:]:
                    element = etree.Element(key, nsmap={prefixes.get(uri): uri})
                    element.text = value
                    self.properties[_name(key)] = [element]
                    self._attributes[_name(key)] = description, key
            for element in description.iterchildren(etree.Element):
                self.properties.setdefault(_name(element.tag), []).append(element)

    @property
    def toolkit(self) -> str:
        """The name of the program, or its library, that last saved the packet."""
        return str(self.root.get("{adobe:ns:meta/}xmptk", ""))

    def delete(self, name: str) -> None:
        for element in self.properties.pop(name, ()):
            if element.getparent() is not None:
                remove(element)
        if name in self._attributes:
            description, key = self._attributes.pop(name)
            del description.attrib[key]

    def items(self, name: str) -> list[str]:
        """Return an array's items, the default language first, or else the simple value."""
        values: list[str] = []
        for element in self.properties.get(name, ()):
            items = list(element.iter(RDF + "li")) or [element]
            items.sort(key=lambda item: item.get(LANGUAGE) != "x-default")
            values += map(text_of, items)
        return [value for value in values if value.strip()]

    def text(self, *names: str) -> str | None:
        """Return the first value that any of the properties has."""
        return next((value for name in names for value in self.items(name)), None)


def text_of(element: Element) -> str:
    return "".join(element.itertext(etree.Element))


def remove(element: Element) -> None:
    """Take an element out of its tree, with the line that it stood on."""
    if (previous := element.getprevious()) is not None:
        previous.tail = element.tail
    element.getparent().remove(element)


@lru_cache(maxsize=4096)
def _name(qualified: str) -> str:
    uri, _, local = qualified.rpartition("}")
    return f"{_PREFIXES.get(uri.rstrip('/'), uri)}:{local}"
