"""Tidying tag names, and the keys by which two spellings count as one tag."""

import re
import unicodedata

TagPath = tuple[str, ...]
"""A tag's levels, root first. A flat keyword has one level, whatever characters it holds."""

_LEVEL_SEPARATOR = "\x1f"
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def tidy(name: str) -> str:
    """Return the name as it is shown: composed, with single spaces and no control characters."""
    if not name.isprintable():
        name = _CONTROLS.sub(" ", name)
    return " ".join(unicodedata.normalize("NFC", name).split())


def name_key(name: str) -> str:
    """Return a key that is equal for names that differ only in case, spacing or Unicode form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", tidy(name)).casefold())


def key_path(key: str) -> TagPath:
    """Return a path that has this `path_key`."""
    return tuple(key.split(_LEVEL_SEPARATOR))


def path_key(path: TagPath) -> str:
    """Return a key that is equal for paths whose levels have equal `name_key`s."""
    return _LEVEL_SEPARATOR.join(map(name_key, path))
