"""From the many overlapping keyword fields to the owner's tags, each stated once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from indexer.photos.limits import MAX_KEYWORDS, MAX_TAG_LENGTH, MAX_TAG_LEVELS
from indexer.photos.machine_branch import is_marked
from indexer.photos.metadata.fields import Fields
from indexer.photos.tagnames import TagPath, name_key, path_key, tidy

_IPTC_BYTES = 64


def owners_keywords(sources: Mapping[str, Sequence[Fields]]) -> dict[str, tuple[TagPath, ...]]:
    """Each source's tags, without flat copies of a hierarchy that any of the sources holds."""
    paths = {name: [p for block in blocks for p in block.paths] for name, blocks in sources.items()}
    copies = {name: flat_copies(found) for name, found in paths.items()}
    anywhere = set().union(*copies.values())
    keywords = {}
    for name, blocks in sources.items():
        # A hierarchy field that lists both `People|Rose` and `Rose` means two tags.
        elsewhere = anywhere - copies[name]
        tags = [path for path in paths[name] if len(path) > 1 or name_key(path[0]) not in elsewhere]
        tags += ((word,) for word in _flat_keywords(blocks) if name_key(word) not in anywhere)
        keywords[name] = deepest(filter(_is_owners, tags))[:MAX_KEYWORDS]
    return keywords


def flat_copies(paths: Iterable[TagPath]) -> set[str]:
    """The keys of the flat keywords that programs write to stand for these paths."""
    return {
        name_key(text)
        for path in paths
        if len(path) > 1
        for text in (*path, "|".join(path), "/".join(path))
    }


def deepest(tags: Iterable[TagPath]) -> tuple[TagPath, ...]:
    """The tags in their first spelling, without those that are another's ancestor."""
    unique: dict[str, TagPath] = {}
    for tag in tags:
        unique.setdefault(path_key(tag), tag)
    ancestors = {path_key(tag[:depth]) for tag in unique.values() for depth in range(1, len(tag))}
    return tuple(tag for key, tag in unique.items() if key not in ancestors)


def within_limits(tag: TagPath) -> bool:
    return len(tag) <= MAX_TAG_LEVELS and all(len(name) <= MAX_TAG_LENGTH for name in tag)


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
    """What is left of a keyword in IPTC: cut short, or with `?` for letters beyond its charset."""
    return {
        word.encode(encoding, "replace")[:length].decode(encoding, "ignore")
        for encoding in ("utf-8", "cp1252", "ascii")
        for length in (None, _IPTC_BYTES)
    }
