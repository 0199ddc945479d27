"""Adding and removing keywords in an XMP packet, in every property that holds them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from lxml import etree

from indexer.photos.keywords import deepest, flat_copies, is_marked, mark
from indexer.photos.metadata import hierarchies
from indexer.photos.metadata.hierarchies import ACDSEE, DIGIKAM, FLAT, LIGHTROOM, SEPARATORS
from indexer.photos.metadata.packet import Packet
from indexer.photos.tagnames import TagPath, name_key, path_key, tidy
from indexer.photos.write_back.properties import set_items, set_text


@dataclass(frozen=True)
class Retagging:
    """What a photo's files should gain and lose. A tag that is in both lists stays."""

    tags: Sequence[TagPath]
    remove: Sequence[TagPath] = ()
    machine: Sequence[TagPath] = ()
    """These replace the whole machine branch."""

    def apply(self, packet: Packet) -> bool:
        """Edit the packet, and return whether there was anything to change."""
        paths, flat = hierarchies.all_paths(packet), packet.items(FLAT)
        joined = hierarchies.joined_paths(packet)
        added = deepest([*self.tags, *map(mark, self.machine)])
        # Lightroom lists a tag's ancestors too. They go with it unless another tag needs them.
        leaving = _lineages(self.remove) | _keys(filter(is_marked, paths))
        needed = _lineages([*added, *(path for path in paths if path_key(path) not in leaving)])
        unwanted = leaving - needed
        kept = [path for path in paths if path_key(path) not in unwanted]
        kept_flat = list(filterfalse(self.dropping([*kept, *added]), flat))

        copies = flat_copies([*kept, *added])
        alone = [(tidy(word),) for word in kept_flat if name_key(word) not in copies]
        if kept == paths and kept_flat == flat and _keys(added) <= _lineages(kept + alone):
            return False

        # digiKam and darktable each read one property and no other, so each gets every keyword.
        everything = deepest([*kept, *alone, *added])
        for name, separator in SEPARATORS.items():
            items = {item: p for item, p in joined[name].items() if path_key(p) not in unwanted}
            listed = _keys(items.values())
            if items or name in (LIGHTROOM, DIGIKAM):
                items |= {
                    separator.join(path): path
                    for path in everything
                    if path_key(path) not in listed and _fits(path, separator)
                }
            set_items(packet, name, list(items))
        words = {name_key(word): word for word in kept_flat}
        levels = {name_key(name): name for path in added for name in path}
        set_items(packet, FLAT, kept_flat + [levels[key] for key in levels if key not in words])
        _prune_categories(packet, unwanted)
        return True

    def dropping(
        self, staying: Sequence[TagPath], *, joined: bool = False
    ) -> Callable[[str], bool]:
        """Return a test for flat keywords that stand only for a removed tag or an old machine tag.

        `joined` is for IPTC and XPKeywords, where one entry may hold several keywords.
        """
        removed, needed = _flattened(self.remove), _flattened(staying)

        def drops(word: str) -> bool:
            keys = map(name_key, [word, *re.split("[,;]", word)] if joined else [word])
            leaving = is_marked((word,)) or not removed.isdisjoint(keys)
            return leaving and name_key(word) not in needed

        return drops


def _keys(paths: Iterable[TagPath]) -> set[str]:
    return set(map(path_key, paths))


def _lineages(paths: Iterable[TagPath]) -> set[str]:
    return _keys(path[:depth] for path in paths for depth in range(1, len(path) + 1))


def _flattened(paths: Sequence[TagPath]) -> set[str]:
    return flat_copies(paths) | {name_key(path[0]) for path in paths}


def _fits(path: TagPath, separator: str) -> bool:
    """Return whether the property can hold the tag: a flat `a|b` would be read as two levels."""
    return len(path) > 1 or separator not in path[0]


def _prune_categories(packet: Packet, unwanted: set[str]) -> None:
    if (tree := hierarchies.category_tree(packet)) is None:
        return
    leaving = [node for path, node in hierarchies.categories(tree) if path_key(path) in unwanted]
    for node in leaving:
        node.set("Assigned", "0")
        while node is not tree and node.get("Assigned") != "1" and not len(node):
            node, child = node.getparent(), node
            node.remove(child)
    if leaving:
        set_text(packet, ACDSEE, etree.tostring(tree, encoding="unicode"))
