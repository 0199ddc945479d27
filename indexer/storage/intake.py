"""Stores what was read from files, recognising the photos that the library already knows.

A file is a known photo if it has that photo's path and picture. Failing that, it is a photo
with the same picture that has lost its file: a move. Failing that, it is the photo that stood
at its path, edited, unless the capture time says that it is another photo altogether.
"""

import os
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import PurePath
from typing import Any, NamedTuple

from indexer.photos.facts import Details
from indexer.storage.catalogue import Catalogue
from indexer.storage.files import Files, Reading
from indexer.storage.keywords import Keywords
from indexer.storage.photos import DETAILS, Photos


class Entry(NamedTuple):
    """One photo's files."""

    main: Reading
    raw: Reading | None = None

    @property
    def readings(self) -> list[Reading]:
        return [self.main, self.raw] if self.raw else [self.main]


class Intake:
    """One run's worth of storing. Give it the entries at known paths before those at new ones."""

    def __init__(
        self, catalogue: Catalogue, keywords: Keywords, photos: Photos, files: Files
    ) -> None:
        self._catalogue = catalogue
        self._keywords = keywords
        self._photos = photos
        self._files = files
        # Where a path holds another picture now, its photo may yet turn up elsewhere.
        self._displaced: set[int] = set()
        self._waiting: list[tuple[Entry, int]] = []

    def store(self, entries: Sequence[Entry]) -> None:
        with self._catalogue.transaction():
            self._keywords.learn_tags(each.facts for entry in entries for each in entry.readings)
            stored = []
            for entry in entries:
                fingerprint = entry.main.facts.fingerprint
                at_path = self._at_path(entry)
                if at_path and self._column("fingerprint", at_path) != fingerprint:
                    self._displaced.add(at_path)
                    self._waiting.append((entry, at_path))
                else:
                    stored.append(self._write(entry, at_path or self._moved(entry)))
            self._photos.touch(stored)

    def finish(self) -> None:
        """Store the entries whose path held another picture before."""
        with self._catalogue.transaction():
            stored, unmatched = [], []
            for entry, earlier in self._waiting:
                if moved := self._moved(entry):
                    stored.append(self._write(entry, moved))
                else:
                    unmatched.append((entry, earlier))
            for entry, earlier in unmatched:
                times = {entry.main.facts.details.taken, self._column("taken", earlier)} - {None}
                edited = earlier in self._displaced and len(times) < 2
                stored.append(self._write(entry, earlier if edited else None))
            for photo_id in self._displaced:
                self._retire(photo_id)
            self._photos.touch([*stored, *self._displaced])

    def reread(self, photo_id: int, readings: Sequence[Reading]) -> bool:
        """Store a fresh reading of a photo's keywords, unless its files hold another picture."""
        with self._catalogue.transaction():
            if self._column("fingerprint", photo_id) not in {r.facts.fingerprint for r in readings}:
                return False
            if self._keywords.store_read(photo_id, readings):
                self._photos.touch([photo_id])
            for reading in readings:
                if reading.found not in self._files.of_photo(photo_id):
                    self._files.record(*reading, photo_id)
            return True

    def _column(self, column: str, photo_id: int) -> Any:
        return self._catalogue.value(f"SELECT {column} FROM photos WHERE id = ?", photo_id)

    def _at_path(self, entry: Entry) -> int | None:
        """The photo that these files were, unless another of its files has kept it."""
        paths = [reading.found.path for reading in entry.readings]
        for photo_id in filter(None, map(self._files.photo_id, paths)):
            own = self._column("path", photo_id) in map(os.fsencode, paths)
            if own or self._column("state", photo_id) == "gone":
                return photo_id
        return None

    def _moved(self, entry: Entry) -> int | None:
        """A photo with this picture and no file. Among copies, the one whose path ends alike."""
        rows = self._catalogue.execute(
            "SELECT id, path, state FROM photos WHERE fingerprint = ?"
            " AND (state != 'present' OR ?) ORDER BY taught DESC",
            *(entry.main.facts.fingerprint, bool(self._displaced)),
        )
        parts = set(enumerate(reversed(PurePath(entry.main.found.path).parts)))
        likeness = {
            photo_id: (
                state != "offline",
                len(parts.intersection(enumerate(reversed(PurePath(os.fsdecode(path)).parts)))),
            )
            for photo_id, path, state in rows
            if state != "present" or photo_id in self._displaced
        }
        return max(likeness, key=likeness.__getitem__, default=None)

    def _write(self, entry: Entry, photo_id: int | None) -> int:
        run = self._catalogue.execute
        fingerprint, path = entry.main.facts.fingerprint, os.fsencode(entry.main.found.path)
        photo_id = photo_id or self._create(fingerprint, path)
        self._displaced.discard(photo_id)
        run(
            f"UPDATE photos SET (state, fingerprint, path, raw_path, {', '.join(DETAILS)})"
            f" = ('present', ?, ?, ?{', ?' * len(DETAILS)}) WHERE id = ?",
            *(fingerprint, path, entry.raw and os.fsencode(entry.raw.found.path)),
            *(*astuple(_details(entry)), photo_id),
        )
        if entry.raw:
            self._absorb(entry.raw.found.path, photo_id)
        run("DELETE FROM files WHERE photo_id = ?", photo_id)
        for reading in entry.readings:
            self._files.record(*reading, photo_id)
        self._keywords.store_read(photo_id, entry.readings)
        return photo_id

    def _create(self, fingerprint: int, path: bytes) -> int:
        """A copy starts with its original's decisions, as the original may be deleted next."""
        original = self._catalogue.value(
            "SELECT min(id) FROM photos WHERE fingerprint = ?", fingerprint
        )
        photo_id = self._catalogue.value(
            "INSERT INTO photos (fingerprint, path, state) VALUES (?, ?, 'present') RETURNING id",
            *(fingerprint, path),
        )
        if original:
            self._inherit(original, photo_id)
        return int(photo_id)

    def _absorb(self, raw_path: str, photo_id: int) -> None:
        """A RAW file that was a photo of its own brings its decisions into the pair."""
        alone = self._files.photo_id(raw_path)
        if alone and alone != photo_id and self._column("path", alone) == os.fsencode(raw_path):
            self._inherit(alone, photo_id)
            self._retire(alone)
            self._photos.touch([alone])

    def _inherit(self, from_id: int, to_id: int) -> None:
        self._catalogue.execute(
            "INSERT OR IGNORE INTO decisions SELECT ?, tag_id, verdict FROM decisions"
            " WHERE photo_id = ?",
            *(to_id, from_id),
        )

    def _retire(self, photo_id: int) -> None:
        self._catalogue.execute("UPDATE photos SET state = 'gone' WHERE id = ?", photo_id)


def _details(entry: Entry) -> Details:
    """The main file's details, with its blanks filled from the RAW file's."""
    details = entry.main.facts.details
    if entry.raw is None:
        return details
    raw = vars(entry.raw.facts.details)
    return replace(details, **{name: raw[name] for name in raw if vars(details)[name] is None})
