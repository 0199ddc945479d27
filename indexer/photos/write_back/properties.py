"""Changing single properties of an XMP packet, with everything else left as it was."""

from collections.abc import Sequence
from copy import deepcopy

from lxml import etree

from indexer.photos.metadata.copied import OUR_TOOLKIT
from indexer.photos.metadata.packet import (
    LANGUAGE,
    NAMESPACES,
    RDF,
    Element,
    Packet,
    remove,
    text_of,
)

_ARRAYS = {
    **dict.fromkeys(("dc:title", "dc:description", "dc:rights", "exif:UserComment"), "Alt"),
    **dict.fromkeys(("dc:creator", "digiKam:TagsList"), "Seq"),
    "photoshop:SupplementalCategories": "Bag",
}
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


def set_values(packet: Packet, name: str, texts: Sequence[str]) -> None:
    """Set a property in the form that XMP prescribes for it: an array, or its first text alone."""
    if name not in _ARRAYS:
        set_text(packet, name, texts[0])
    elif _ARRAYS[name] != "Alt":
        set_items(packet, name, texts)
    elif texts[0] != packet.text(name):
        _append(_array(packet, name), RDF + "li", texts[0]).set(LANGUAGE, "x-default")


def copy(source: Packet, target: Packet, name: str) -> None:
    """Give `target` a property of `source` that it lacks."""
    for element in source.properties[name]:
        place, duplicate = _append(_description(target), "placeholder"), deepcopy(element)
        duplicate.tail = place.tail
        place.getparent().replace(place, duplicate)
        target.properties.setdefault(name, []).append(duplicate)


def set_text(packet: Packet, name: str, text: str) -> None:
    if text != packet.text(name):
        _fresh_property(packet, name).text = text


def set_items(packet: Packet, name: str, items: Sequence[str]) -> None:
    """Make an array hold `items`. Those that it holds already stay as and where they are."""
    if not items:
        packet.delete(name)
        return
    elements = packet.properties.get(name, [])
    if len(elements) == 1 and elements[0].find(f"*/{RDF}li") is not None:
        array = elements[0].find(f"*/{RDF}li").getparent()
    else:
        array = _array(packet, name)
    present, wanted = {item: text_of(item) for item in array.iterchildren(RDF + "li")}, set(items)
    held = set(present.values())
    for text in items:
        if text not in held:
            _append(array, RDF + "li", text)
    for item, text in present.items():
        if text not in wanted:
            remove(item)


def _array(packet: Packet, name: str) -> Element:
    return _append(_fresh_property(packet, name), RDF + _ARRAYS.get(name, "Bag"))


def _fresh_property(packet: Packet, name: str) -> Element:
    packet.delete(name)
    prefix, local = name.split(":")
    uri = NAMESPACES[prefix]
    element = _append(_description(packet), f"{{{uri}}}{local}", namespaces={prefix: uri})
    packet.properties[name] = [element]
    return element


def _description(packet: Packet) -> Element:
    description = packet.rdf.find(RDF + "Description")
    if description is None:
        description = _append(packet.rdf, RDF + "Description")
        description.set(RDF + "about", "")
    return description


def _append(
    parent: Element, tag: str, text: str | None = None, namespaces: dict[str, str] | None = None
) -> Element:
    """Add and return a last child, on a line of its own."""
    indent = "\n" + " " * sum(1 for _ in parent.iterancestors())
    child = etree.SubElement(parent, tag, nsmap=namespaces)
    child.text = text
    if (previous := child.getprevious()) is None:
        parent.text, child.tail = indent + " ", indent
    else:
        child.tail, previous.tail = previous.tail, parent.text
    return child
