"""Hierarchical keywords in XMP, which every program keeps in a property of its own."""

from collections.abc import Collection, Iterator

from indexer.photos.errors import MAX_TAG_LEVELS, MalformedMetadata
from indexer.photos.metadata.packet import Element, Packet, parse_xml
from indexer.photos.tagnames import TagPath, tidy

FLAT = "dc:subject"
LIGHTROOM = "lr:hierarchicalSubject"
DIGIKAM = "digiKam:TagsList"
ACDSEE = "acdsee:categories"
SEPARATORS = {
    LIGHTROOM: "|",
    "mediapro:CatalogSets": "|",
    DIGIKAM: "/",
    "MicrosoftPhoto:LastKeywordXMP": "/",
    "MicrosoftPhoto:LastKeywordIPTC": "/",
}


def joined_paths(packet: Packet) -> dict[str, dict[str, TagPath]]:
    """Return the path that each item means, for each property that joins levels by a separator.

    No program escapes the separator. `AC/DC` stays one level when another property shows
    it to be one.
    """
    flat = set(map(tidy, packet.items(FLAT)))
    found: dict[str, dict[str, TagPath]] = {}
    for name, separator in SEPARATORS.items():
        items = packet.items(name)
        known = {separator.join(path): path for paths in found.values() for path in paths.values()}
        whole = {keyword for keyword in flat if separator in keyword} - set(map(tidy, items))
        found[name] = {
            item: known.get(tidy(item)) or _split(item, separator, whole) for item in items
        }
    return found


def _split(item: str, separator: str, whole: Collection[str]) -> TagPath:
    parts, levels = item.split(separator, MAX_TAG_LEVELS), []
    while parts:
        runs = range(len(parts), 1, -1) if whole else ()
        count = next((n for n in runs if tidy(separator.join(parts[:n])) in whole), 1)
        levels.append(tidy(separator.join(parts[:count])))
        del parts[:count]
    return tuple(filter(None, levels))


def category_tree(packet: Packet) -> Element | None:
    """Return ACDSee's categories, which are an XML document inside a string."""
    try:
        return parse_xml(text.strip().encode()) if (text := packet.text(ACDSEE)) else None
    except MalformedMetadata:
        return None


def categories(parent: Element, above: TagPath = ()) -> Iterator[tuple[TagPath, Element]]:
    """Yield the categories that are assigned to the photo."""
    for category in parent.iterchildren("Category"):
        path = (*above, tidy(category.text or ""))
        if category.get("Assigned") == "1":
            yield tuple(filter(None, path)), category
        yield from categories(category, path)


def all_paths(packet: Packet) -> list[TagPath]:
    paths = [path for items in joined_paths(packet).values() for path in items.values()]
    if (tree := category_tree(packet)) is not None:
        paths += (path for path, _ in categories(tree))
    return list(dict.fromkeys(filter(None, paths)))
