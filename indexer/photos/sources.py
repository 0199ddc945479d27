"""Sources of keywords outside the photos' own files, such as a CSV or another program's catalogue.

A source is a module with the functions of `KeywordSource`, and one entry in `SOURCES`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from indexer.errors import TagfillError
from indexer.photos.facts import FaceRegion
from indexer.photos.tagnames import TagPath

SOURCES = {
    "lightroom": "indexer.photos.catalogues.lightroom",
    "digikam": "indexer.photos.catalogues.digikam",
    "apple": "indexer.photos.catalogues.apple_photos",
    "csv": "indexer.photos.tag_csv",
}
"""Each kind, by the name that libraries store, and its module. They are tried in this order."""


@dataclass(frozen=True)
class SourceRecord:
    """What a source says of one photo."""

    path: str
    """Absolute, as the source knows it."""
    keywords: tuple[TagPath, ...] = ()
    people: tuple[str, ...] = ()
    """Names. Each becomes a keyword too, unless it is already the last level of one."""
    faces: tuple[FaceRegion, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `Details`, such as `rating`, `label` and `caption`. They outrank the file's."""
    where: str = ""
    """How the owner finds the record in the source, such as `line 7`."""
    root: str = ""
    """The source's top folder above the photo, where that may since have moved."""
    times: tuple[str, ...] = ()
    """Capture times that the file may state, which tell it from its namesakes."""
    withheld: bool = False
    """Whether the source holds the file as hidden or deleted, so that it is not indexed."""


class KeywordSource(Protocol):
    ADVICE: str
    """A sentence for the owner when some records name no photo in the library."""

    def recognises(self, file: Path) -> bool:
        """Return whether the file or folder is of this kind."""

    def read(self, file: Path, warn: Callable[[str], None]) -> Iterable[SourceRecord]:
        """Return the records, changing nothing. Raises `TagfillError` with the cause."""


class SourceContents(NamedTuple):
    file: Path
    name: str
    """The kind and the address, under which a library keeps what this file says."""
    records: list[SourceRecord]
    advice: str
    warnings: list[str]


def read_source(file: Path) -> SourceContents:
    """Read a file of any kind in `SOURCES`."""
    for kind, module in SOURCES.items():
        source: KeywordSource = import_module(module)
        if source.recognises(file):
            name = f"{kind}:{file.resolve().as_uri()}"
            warnings: list[str] = []
            records = list(source.read(file, warnings.append))
            return SourceContents(file, name, records, source.ADVICE, warnings)
    raise TagfillError(f"{file} is not a file that tagfill can read keywords from.")
