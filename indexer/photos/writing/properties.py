"""Changing single properties of an XMP packet, with everything else left as it was."""

from collections.abc import Sequence

from lxml import etree

from indexer.photos.facts import Details
from indexer.photos.metadata.packet import (
    LANGUAGE,
    NAMESPACES,
    OUR_TOOLKIT,
    RDF,
    Element,
    Packet,
    text_of,
)

_EMPTY = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{OUR_TOOLKIT}">
 <rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">
  <rdf:Description rdf:about="">
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()


def empty_packet() -> Packet:
    return Packet(_EMPTY)


def to_bytes(packet: Packet) -> bytes:
    return etree.tostring(packet.root.getroottree(), encoding="UTF-8", xml_declaration=False)


def describe(packet: Packet, details: Details) -> None:
    """Give the packet the photo's title, caption, rating and label where it says otherwise."""
    for name, text in (("dc:title", details.title), ("dc:description", details.caption)):
        if text and text != packet.text(name):
            _append(_array(packet, name, "Alt"), RDF + "li", text).set(LANGUAGE, "x-default")
    for name, value in (("xmp:Rating", details.rating), ("xmp:Label", details.label)):
        if value is not None:
            set_text(packet, name, str(value))


def set_text(packet: Packet, name: str, text: str) -> None:
    if text != packet.text(name):
        _fresh_property(packet, name).text = text


def set_items(packet: Packet, name: str, items: Sequence[str], kind: str = "Bag") -> None:
    """Make an array hold `items`. Those that it holds already stay as and where they are."""
    if not items:
        _delete(packet, name)
        return
    elements = packet.elements[name]
    if len(elements) == 1 and elements[0].find(f"*/{RDF}li") is not None:
        array = elements[0].find(f"*/{RDF}li").getparent()
    else:
        array = _array(packet, name, kind)
    present, wanted = {item: text_of(item) for item in array.iterchildren(RDF + "li")}, set(items)
    held = set(present.values())
    for text in items:
        if text not in held:
            _append(array, RDF + "li", text)
    for item, text in present.items():
        if text not in wanted:
            _remove(item)


def _array(packet: Packet, name: str, kind: str) -> Element:
    return _append(_fresh_property(packet, name), RDF + kind)


def _fresh_property(packet: Packet, name: str) -> Element:
    _delete(packet, name)
    description = packet.rdf.find(RDF + "Description")
    if description is None:
        description = _append(packet.rdf, RDF + "Description")
        description.set(RDF + "about", "")
    prefix, local = name.split(":")
    uri = NAMESPACES[prefix]
    element = _append(description, f"{{{uri}}}{local}", namespaces={prefix: uri})
    packet.elements[name].append(element)
    return element


def _delete(packet: Packet, name: str) -> None:
    for element in packet.elements.pop(name, ()):
        _remove(element)
    if name in packet.attributes:
        description, key = packet.attributes.pop(name)
        del description.attrib[key]


def _append(
    parent: Element, tag: str, text: str | None = None, namespaces: dict[str, str] | None = None
) -> Element:
    """A new last child, on a line of its own."""
    indent = "\n" + " " * sum(1 for _ in parent.iterancestors())
    child = etree.SubElement(parent, tag, nsmap=namespaces)
    child.text = text
    if (previous := child.getprevious()) is None:
        parent.text, child.tail = indent + " ", indent
    else:
        child.tail, previous.tail = previous.tail, parent.text
    return child


def _remove(element: Element) -> None:
    if (previous := element.getprevious()) is not None:
        previous.tail = element.tail
    element.getparent().remove(element)
