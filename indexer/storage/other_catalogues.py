"""Other programs' catalogues: those that scans have found, and those that are followed."""

import json
import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import NotFoundError, TagfillError
from indexer.photos.catalogues import APPLE_PHOTOS, catalogue_stamp, is_settled, program_of
from indexer.photos.filesystem import true_path
from indexer.storage.catalogue import Catalogue
from indexer.storage.imports import Imports
from indexer.storage.settings import Settings


@dataclass(frozen=True)
class LastReading:
    """What came of the latest reading of a catalogue."""

    stamp: str = ""
    """Its `catalogue_stamp` then, or empty if it is due to be read again."""
    source: str = ""
    """The name under which its keywords are stored."""
    photos: int = 0
    matched: int = 0
    note: str = ""
    failed: bool = False


@dataclass(frozen=True)
class OtherCatalogue:
    id: int
    path: str
    program: str
    followed: bool
    """Whether indexing reads it. Apple Photos' is always read, for its originals' names."""
    reading: LastReading


@dataclass
class OtherCatalogues:
    _catalogue: Catalogue
    _settings: Settings
    _imports: Imports

    def all(self) -> list[OtherCatalogue]:
        chosen, found = self._settings.catalogues, []
        for id_, stored, reading in self._catalogue.execute(
            "SELECT id, path, reading FROM other_catalogues ORDER BY path"
        ):
            path = os.fsdecode(stored)
            program = program_of(os.path.basename(path)) or ""
            followed = path in chosen or program == APPLE_PHOTOS
            found.append(
                OtherCatalogue(id_, path, program, followed, LastReading(**json.loads(reading)))
            )
        return found

    def find(self, which: Path | int) -> OtherCatalogue:
        """Return the catalogue with this path or id."""
        wanted = which if isinstance(which, int) else true_path(which)
        for each in self.all():
            if wanted in (each.id, each.path):
                return each
        raise NotFoundError("There is no such catalogue.")

    def any_changed(self) -> bool:
        """Return whether a followed catalogue is due to be read, and its program has paused."""
        followed = [(Path(each.path), each.reading.stamp) for each in self.all() if each.followed]
        return any(catalogue_stamp(path) != stamp and is_settled(path) for path, stamp in followed)

    def set_found(self, paths: Collection[str]) -> None:
        """Make the list hold the catalogues that a scan found, and those that are followed."""
        wanted = {*paths, *self._settings.catalogues}
        listed = {each.path for each in self.all()}
        if wanted != listed:
            with self._catalogue.transaction():
                for sql, changed in (
                    ("INSERT OR IGNORE INTO other_catalogues (path) VALUES (?)", wanted - listed),
                    ("DELETE FROM other_catalogues WHERE path = ?", listed - wanted),
                ):
                    self._catalogue.execute_many(sql, [(os.fsencode(each),) for each in changed])

    def follow(self, path: str) -> None:
        with self._catalogue.transaction():
            self._settings.catalogues = sorted({*self._settings.catalogues, path})

    def forget(self, other: OtherCatalogue) -> None:
        """Stop following a catalogue, and take back all that it said."""
        if other.program == APPLE_PHOTOS:
            raise TagfillError(f"{other.path} is read for as long as its photos are indexed.")
        with self._catalogue.transaction():
            self._settings.catalogues = [p for p in self._settings.catalogues if p != other.path]
            if other.reading.source:
                self._imports.forget(other.reading.source)
            self.record(other.id, LastReading(), unmatched=[])

    def record(self, id_: int, reading: LastReading, **lists: Collection[str]) -> None:
        """Store a reading, and the `unmatched` and `withheld` lists if they are given."""
        columns = {name: json.dumps(sorted(each)) for name, each in lists.items()}
        self._catalogue.update(
            "other_catalogues", id_, reading=json.dumps(vars(reading)), **columns
        )

    def listed(self, id_: int, column: str) -> set[str]:
        """Return the folded file names that were `unmatched`, or the paths that are `withheld`."""
        sql = f"SELECT {column} FROM other_catalogues WHERE id = ?"
        return set(json.loads(self._catalogue.value(sql, id_) or "[]"))
