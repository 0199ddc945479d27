"""The names under which a photo's keywords are kept apart by where they were read.

A source is one of the photo's own files (`file`, `sidecar`, `raw sidecar`, ...) or an imported
one, such as a CSV, whose name is its kind and its address (`csv:file:///home/ann/tags.csv`).
"""

from collections.abc import Sequence

from indexer.photos.sidecar_names import WRITABLE_ROLES
from indexer.photos.tagnames import TagPath
from indexer.storage.files import Reading

IMPORTED = "source LIKE '%:%'"
"""`is_imported` as an SQL condition on `keywords`."""
UNLISTED = " (unlisted)"
_PREFIXES = {"RAW": "raw ", "VIDEO": "video "}
"""By format. They keep apart the sources of the files that make up one photo."""


def is_imported(source: str) -> bool:
    """Return whether the source is none of the photo's own files."""
    return ":" in source


def is_sidecar(source: str) -> bool:
    """Return whether the source is a sidecar of the kind that an export writes."""
    return source.removeprefix(_prefix_in(source)).removesuffix(UNLISTED) in WRITABLE_ROLES


def sources_of(*readings: Reading) -> dict[str, list[TagPath]]:
    """Return the keywords of one photo's files, by source.

    A sidecar's unlisted keywords are a source of their own, so a keyword that a program deletes
    only from the fields that it knows is seen to leave.
    """
    sources: dict[str, list[TagPath]] = {}
    for reading in readings:
        unlisted = reading.facts.unlisted
        for role, paths in reading.facts.keywords.items():
            source = _prefix(reading) + role
            sources[source] = [path for path in paths if (role, path) not in unlisted]
            if is_sidecar(source):
                sources[source + UNLISTED] = [path for path in paths if (role, path) in unlisted]
    return sources


def may_exist(source: str, readings: Sequence[Reading]) -> bool:
    """Return whether a source that the readings lack may still exist: it is imported or unread."""
    unread = {_prefix(reading) for reading in readings if reading.facts.sidecar_unread}
    return is_imported(source) or _prefix_in(source) in unread


def _prefix(reading: Reading) -> str:
    return _PREFIXES.get(reading.facts.details.format, "")


def _prefix_in(source: str) -> str:
    return next(filter(source.startswith, _PREFIXES.values()), "")
