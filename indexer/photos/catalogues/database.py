"""What the catalogues have in common: a SQLite file, read from a copy, with a keyword tree."""

import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from indexer.errors import TagfillError
from indexer.photos.catalogues import catalogue_stamp, database_files
from indexer.photos.errors import MAX_TAG_LEVELS, reason
from indexer.photos.facts import FaceRegion
from indexer.photos.keywords import owners_keywords
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.times import Time
from indexer.photos.tagnames import TagPath, tidy

_COPY_ATTEMPTS = 3


class BadCatalogue(TagfillError):
    """Another program's catalogue cannot be read. The text names it and the cause."""


class CatalogueCopy:
    """An open copy of a catalogue."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        connection.text_factory = lambda data: data.decode(errors="replace")
        self.rows: Callable[[str], Iterable[Any]] = connection.execute

    def value(self, sql: str) -> Any:
        return next((row[0] for row in self.rows(sql)), None)

    def columns(self, table: str) -> list[str]:
        """Return the names of a table's columns, or none if there is no such table."""
        return [row[1] for row in self.rows(f"PRAGMA table_info({table})")]

    def grouped(self, sql: str) -> dict[Any, list[Any]]:
        """Return the rows by their first column, without that column."""
        groups = defaultdict(list)
        for key, *rest in self.rows(sql):
            groups[key].append(rest)
        return groups


@contextmanager
def opened_copy(
    catalogue: Path,
    program: str,
    version: Callable[[CatalogueCopy], object],
    known: range,
    warn: Callable[[str], None],
) -> Iterator[CatalogueCopy]:
    """Open a private copy, so that the catalogue is neither locked nor changed.

    A version outside `known` is read if it has the tables that are asked for, with a warning.
    Whatever goes wrong in the block is raised as `BadCatalogue`.
    """
    unknown = ""
    try:
        with (
            tempfile.TemporaryDirectory(prefix="tagfill-") as folder,
            closing(sqlite3.connect(_copy(catalogue, Path(folder)))) as connection,
        ):
            database = CatalogueCopy(connection)
            if (found := int(str(version(database)))) not in known:
                unknown = (
                    f"{program} catalogue version {found} is unknown to this tagfill, which "
                    f"knows {known[0]} to {known[-1]}"
                )
            yield database
    except OSError as error:
        raise BadCatalogue(f"Cannot read {catalogue}: {reason(error)}.") from error
    # SQLite lets any column hold any type, so damage can also show as a wrong value.
    except (sqlite3.Error, ArithmeticError, AttributeError, TypeError, ValueError) as error:
        cause = unknown or f"it is damaged, or not a catalogue of {program}"
        raise BadCatalogue(f"Cannot read {catalogue}: {cause} ({error}).") from error
    if unknown:
        warn(f"{catalogue}: {unknown}. Its tables looked the same, and were read.")


def _copy(catalogue: Path, folder: Path) -> Path:
    file, *journals = database_files(catalogue)
    for attempt in range(_COPY_ATTEMPTS):
        stamp, copy = catalogue_stamp(catalogue), folder / str(attempt)
        shutil.copyfile(file, copy)
        for journal in filter(Path.exists, journals):
            shutil.copyfile(journal, f"{copy}{journal.name.removeprefix(file.name)}")
        if catalogue_stamp(catalogue) == stamp:
            return copy
        copy.unlink()
    raise OSError("it kept changing while it was copied; try again when its program is idle")


def keyword_paths(tree: Iterable[tuple[int, int | None, str | None]]) -> dict[int, TagPath]:
    """Return each keyword's path, given its id, parent and name. A nameless level is skipped."""
    nodes = {id_: (parent, tidy(str(name or ""))) for id_, parent, name in tree}
    paths = {}
    for id_ in nodes:
        levels: list[str] = []
        node: int | None = id_
        while node in nodes and len(levels) <= MAX_TAG_LEVELS + 1:  # A damaged tree may loop.
            node, name = nodes[node]
            levels.append(name)
        if levels[0]:
            paths[id_] = tuple(filter(None, reversed(levels)))
    return paths


def keywords(ids: Iterable[int], paths: Mapping[int, TagPath]) -> tuple[TagPath, ...]:
    """Return a photo's keywords as its file would give them, without tagfill's own suggestions."""
    own = [paths[id_] for id_ in ids if id_ in paths]
    return owners_keywords([Fields(paths=own)]) if own else ()


def faces(regions: Iterable[FaceRegion]) -> tuple[FaceRegion, ...]:
    """Return the regions that have an area, cut to the picture."""
    cut = (FaceRegion(name, *(min(max(e, 0.0), 1.0) for e in edges)) for name, *edges in regions)
    return tuple(face for face in cut if face.left < face.right and face.top < face.bottom)


def capture_time(text: str | None) -> str | None:
    return str(time) if (time := Time.parse(text)) else None


def stated(position: tuple[float, float] | None = None, **details: Any) -> dict[str, Any]:
    """Return the details that have a value, so that a blank does not hide the file's own."""
    details["latitude"], details["longitude"] = position or (None, None)
    return {name: value for name, value in details.items() if value is not None}
