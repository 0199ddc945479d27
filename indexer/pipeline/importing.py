"""Import: keywords from a CSV, and from other programs' catalogues whenever those change."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from indexer.errors import TagfillError
from indexer.photos.catalogues import APPLE_PHOTOS, catalogue_stamp, program_of
from indexer.photos.filesystem import true_path
from indexer.photos.matching import match_records
from indexer.photos.sidecar_names import fold
from indexer.photos.sources import SourceContents, SourceRecord, read_source
from indexer.progress import Progress
from indexer.storage.folders import is_within
from indexer.storage.other_catalogues import LastReading, OtherCatalogue
from indexer.storage.storage import Storage

_COMMIT_EVERY = 2500


class Importer:
    """One run's imports. Catalogues are read after the scan, and stored after the files."""

    def __init__(self, storage: Storage, progress: Progress, named: Path | None) -> None:
        """Read the source that the owner has `named`, so that a bad one fails before any work."""
        self._storage, self._progress, self._others = storage, progress, storage.other_catalogues
        self._once: SourceContents | None = None
        self._read: dict[str, tuple[str, SourceContents]] = {}
        self._notes: list[str] = []
        if named is None:
            return
        path, stamp = true_path(named), catalogue_stamp(named)
        contents = read_source(named)
        if not (program := program_of(os.path.basename(path))):
            self._once = contents
            return
        self._read[path] = stamp, contents
        if program != APPLE_PHOTOS:
            self._others.follow(path)
        elif not any(is_within(path, folder.path) for folder in storage.folders.all()):
            storage.folders.add(named)

    def withheld(self, found: Collection[str]) -> set[str]:
        """Note the catalogues that a scan found, and return the files that they hide or bin."""
        self._others.set_found(found)
        paths = set()
        for other in self._followed():
            if self._refresh(other):
                records = self._read[other.path][1].records
                paths |= {record.path for record in records if record.withheld}
            else:
                paths |= self._others.listed(other.id, "withheld")
        return paths

    def expect(self, paths: Iterable[str]) -> None:
        """Read again each catalogue that lists a missing file with the name of one of these."""
        names = {fold(os.path.basename(path)) for path in paths}
        for other in self._followed() if names else ():
            if not other.reading.failed and names & self._others.listed(other.id, "unmatched"):
                self._others.record(other.id, reading := replace(other.reading, stamp=""))
                self._refresh(replace(other, reading=reading))

    def store(self) -> list[str]:
        """Give the photos what the sources say of them, and return notes for the owner."""
        if self._once and (unmatched := self._import(self._once, deletes=False)):
            self._notes.append(
                f"{len(unmatched):,} of the rows in {self._once.file} name no photo in the "
                f"library. The first is {unmatched[0].where}, which leads to "
                f"{unmatched[0].path}. {self._once.advice}"
            )
        for other in self._followed():
            if other.path in self._read:
                self._store_catalogue(other, *self._read.pop(other.path))
        return self._notes

    def _followed(self) -> list[OtherCatalogue]:
        return [other for other in self._others.all() if other.followed]

    def _refresh(self, other: OtherCatalogue) -> bool:
        """Read the catalogue if it is due. Returns whether this run has its records."""
        stamp, last = catalogue_stamp(Path(other.path)), other.reading
        if other.path not in self._read and (last.failed or not stamp or stamp != last.stamp):
            self._progress.start(f"Reading {other.program}'s catalogue")
            try:
                self._read[other.path] = stamp, read_source(Path(other.path))
            except TagfillError as error:
                note = f"{error} What it said before is kept." if last.matched else str(error)
                self._others.record(other.id, replace(last, stamp=stamp, note=note, failed=True))
                self._notes.append(note)
        return other.path in self._read

    def _store_catalogue(self, other: OtherCatalogue, stamp: str, contents: SourceContents) -> None:
        shown = [record for record in contents.records if not record.withheld]
        unmatched = sorted({r.path for r in self._import(contents._replace(records=shown))})
        photos = len({record.path for record in shown})
        notes = list(contents.warnings)
        if unmatched:
            notes.append(f"The first that is missing is {unmatched[0]}. {contents.advice}")
        reading = LastReading(
            stamp, contents.name, photos, photos - len(unmatched), " ".join(notes)
        )
        self._others.record(
            other.id,
            reading,
            unmatched={fold(os.path.basename(path)) for path in unmatched},
            withheld=[record.path for record in contents.records if record.withheld],
        )
        counts = f"{reading.matched:,} of the {photos:,} photos in {other.path}"
        self._notes.append(f"Matched {counts}. {reading.note}".strip())

    def _import(self, source: SourceContents, *, deletes: bool = True) -> list[SourceRecord]:
        """Store the records that name a photo, and return the others."""
        storage, matched, unmatched = self._storage, defaultdict(list), []
        found = match_records(
            source.records, storage.files.photo_ids(), storage.imports.own_times()
        )
        for record, photo_ids in zip(source.records, found, strict=True):
            for photo_id in photo_ids:
                matched[photo_id].append(record)
            if not photo_ids:
                unmatched.append(record)
        photos = iter(matched.items())
        while batch := dict(islice(photos, _COMMIT_EVERY)):
            storage.imports.store(source.name, batch, deletes=deletes)
        return unmatched
