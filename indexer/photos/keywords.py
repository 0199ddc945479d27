"""Merging the overlapping keyword fields into the owner's tags, and marking machine tags."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from indexer.photos.errors import MAX_KEYWORDS, MAX_TAG_LENGTH, MAX_TAG_LEVELS
from indexer.photos.metadata.fields import Fields
from indexer.photos.tagnames import TagPath, name_key, path_key, tidy

_IPTC_BYTES = 64
_MACHINE_ROOT = "tagfill suggestions"
_MARKER = "tagfill:"


def owners_keywords(blocks: Sequence[Fields]) -> tuple[TagPath, ...]:
    """Return the tags that one file's blocks of metadata state, with the names of its people."""
    paths = [path for block in blocks for path in block.paths]
    copies = flat_copies(paths)
    words = (*_flat_keywords(blocks), *(name for block in blocks for name in block.people))
    flat = ((word,) for word in map(tidy, words) if word and name_key(word) not in copies)
    return deepest(filter(_is_owners, (*paths, *flat)))[:MAX_KEYWORDS]


def unlisted(block: Fields) -> list[TagPath]:
    """Return the block's hierarchical keywords that its flat list does not mention."""
    flat = set(map(name_key, block.flat))
    return [
        path
        for path in block.paths
        if flat.isdisjoint(map(name_key, (path[-1], "|".join(path), "/".join(path))))
    ]


def copies_across(sources: Mapping[str, Sequence[TagPath]]) -> set[tuple[str, TagPath]]:
    """Return each (source, flat keyword) that only repeats a level of another source's path.

    A source that itself lists both `People|Rose` and `Rose` means two tags.
    """
    own = {source: flat_copies(paths) for source, paths in sources.items()}
    anywhere = set().union(*own.values())
    return {
        (source, path)
        for source, paths in sources.items()
        if (elsewhere := anywhere - own[source])
        for path in paths
        if len(path) == 1 and name_key(path[0]) in elsewhere
    }


def flat_copies(paths: Iterable[TagPath]) -> set[str]:
    """Return the keys of the flat keywords that programs write to stand for these paths."""
    return {
        name_key(text)
        for path in paths
        if len(path) > 1
        for text in (*path, "|".join(path), "/".join(path))
    }


def deepest(tags: Iterable[TagPath]) -> tuple[TagPath, ...]:
    """Return the tags in their first spelling, without those that are another's ancestor."""
    unique: dict[str, TagPath] = {}
    for tag in tags:
        unique.setdefault(path_key(tag), tag)
    ancestors = {path_key(tag[:depth]) for tag in unique.values() for depth in range(1, len(tag))}
    return tuple(tag for key, tag in unique.items() if key not in ancestors)


def within_limits(tag: TagPath) -> bool:
    return len(tag) <= MAX_TAG_LEVELS and all(len(name) <= MAX_TAG_LENGTH for name in tag)


def mark(tag: TagPath) -> TagPath:
    """Return a machine tag as it is spelled in files, where it must never pass for the owner's.

    Every level carries the marker, and carries it in front. It therefore survives programs that
    keep only the leaves or copy each level to a flat list, and IPTC's cut at 64 bytes.
    """
    # A program that split a name at one of these would leave a piece with no marker.
    return (_MACHINE_ROOT, *(tidy(f"{_MARKER} {re.sub('[,;|/]', ' ', name)}") for name in tag))


def is_marked(tag: TagPath) -> bool:
    return any(_MARKER in name or name.startswith(_MACHINE_ROOT) for name in map(str.lower, tag))


def _is_owners(tag: TagPath) -> bool:
    by_darktable = len(tag) > 1 and tag[0] == "darktable"
    return not by_darktable and not is_marked(tag) and within_limits(tag)


def _flat_keywords(blocks: Sequence[Fields]) -> Iterator[str]:
    exact = [word for block in blocks for word in map(tidy, block.flat) if word]
    yield from exact
    legacy = [word for block in blocks for word in map(tidy, block.legacy[:MAX_KEYWORDS]) if word]
    if not legacy:
        return
    known = {name_key(form) for word in exact for form in _legacy_forms(word)}
    split = {name_key(part) for word in exact if ";" in word for part in word.split(";")}
    listed = known | set(map(name_key, legacy))
    for entry in legacy:
        for word in filter(None, map(tidy, entry.split(";"))):
            joins_others = "," in word and all(name_key(p) in listed for p in word.split(","))
            if name_key(word) not in known and name_key(word) not in split and not joins_others:
                yield word


def _legacy_forms(word: str) -> set[str]:
    """Return what IPTC may make of a keyword: cut short, or with `?` for some letters."""
    return {
        word.encode(encoding, "replace")[:length].decode(encoding, "ignore")
        for encoding in ("utf-8", "cp1252", "cp1250", "cp1251", "ascii")
        for length in (None, _IPTC_BYTES)
    }
