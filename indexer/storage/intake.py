"""Storing what was read from files, and recognising the photos that the library already knows.

A file is a known photo if it has that photo's path and picture. Failing that, it is a photo
with the same picture that has lost its file: a move. Failing that, it is the photo that last
stood at its path, edited, unless the capture time says that it is another photo altogether.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from indexer.photos.facts import Details
from indexer.storage.catalogue import Catalogue
from indexer.storage.face_marks import FaceMarks
from indexer.storage.files import Files, Reading
from indexer.storage.folders import Folders, is_within
from indexer.storage.imports import Imports
from indexer.storage.keywords import Keywords
from indexer.storage.photos import Photos

_INHERITED = {
    "decisions": "tag_id, verdict",
    "face_marks": "x, y, tag_id",
    "keywords": "source, written, tag_id, stale",
    "imported_details": "source, details",
}
"""The tables, with their columns, whose rows a copy of a photo starts with."""


class Entry(NamedTuple):
    """One photo's files."""

    main: Reading
    raw: Reading | None = None
    clip: Reading | None = None

    @property
    def readings(self) -> list[Reading]:
        return [each for each in self if each]


class _MoveCandidates:
    """The photos with one picture that have lost their files, found by how their paths end."""

    def __init__(self, rows: Iterable[tuple[int, bytes, bool]]) -> None:
        self._by_clue: dict[tuple, list[int]] = defaultdict(list)
        for photo_id, path, offline in rows:
            for clue in _clues(path):
                self._by_clue[bool(offline), clue].append(photo_id)

    def best(self, path: bytes, taken: set[int]) -> int | None:
        """Return the likeliest that is not taken. An offline photo may still have its file."""
        for offline in (False, True):
            for clue in _clues(path):
                ids = self._by_clue.get((offline, clue), [])
                while ids and ids[-1] in taken:
                    ids.pop()
                if ids:
                    return ids[-1]
        return None


def _clues(path: bytes) -> list[tuple[bytes, ...]]:
    """Return the path's endings from longest to shortest, then its folder, then no clue at all."""
    parts = tuple(path.split(os.sep.encode()))
    return [*(parts[start:] for start in range(len(parts))), (*parts[:-1], b""), ()]


class Intake:
    """Stores one run's readings. Give it the entries at known paths before those at new ones."""

    def __init__(
        self,
        catalogue: Catalogue,
        keywords: Keywords,
        imports: Imports,
        photos: Photos,
        files: Files,
        face_marks: FaceMarks,
        followed_only: bool,
    ) -> None:
        """With `followed_only`, files are left out whose folder is removed in the meantime."""
        self._followed_only = followed_only
        self._catalogue = catalogue
        self._keywords = keywords
        self._imports = imports
        self._photos = photos
        self._files = files
        self._face_marks = face_marks
        # Where a path holds another picture now, its photo may yet turn up elsewhere.
        self._displaced: set[int] = set()
        self._waiting: list[tuple[Entry, int]] = []
        self._matched: set[int] = set()
        # By fingerprint, so that thousands of identical copies cost no more each than one does.
        self._candidates: dict[int, _MoveCandidates] = {}
        self._first_copies: dict[int, int] = {}

    def store(self, entries: Sequence[Entry]) -> None:
        with self._catalogue.transaction():
            matches = []
            for entry in entries:
                at_path = self._at_path(entry)
                if at_path and (old := self._column("fingerprint", at_path)) != _picture(entry):
                    self._displaced.add(at_path)
                    self._candidates.pop(old, None)
                    self._waiting.append((entry, at_path))
                else:
                    matches.append((entry, self._claim(at_path or self._moved(entry))))
            self._write_all(matches)

    def finish(self) -> None:
        """Store the entries whose path held another picture before."""
        with self._catalogue.transaction():
            moves = [self._claim(self._moved(entry)) for entry, _ in self._waiting]
            matches = [
                (entry, moved or self._claim(self._edited(entry, earlier)))
                for (entry, earlier), moved in zip(self._waiting, moves, strict=True)
            ]
            self._retire(self._displaced - self._matched)
            self._write_all(matches)

    def _column(self, column: str, photo_id: int) -> Any:
        return self._catalogue.value(f"SELECT {column} FROM photos WHERE id = ?", photo_id)

    def _claim(self, photo_id: int | None) -> int | None:
        if photo_id:
            self._matched.add(photo_id)
        return photo_id

    def _at_path(self, entry: Entry) -> int | None:
        """Return the photo that these files last were, unless another of its files has kept it."""
        paths = [reading.found.path for reading in entry.readings]
        for photo_id in filter(None, map(self._files.photo_id, paths)):
            own = self._column("path", photo_id) in map(os.fsencode, paths)
            if photo_id not in self._matched and (own or self._column("state", photo_id) == "gone"):
                return photo_id
        # Some editors save by deleting the file and writing it again, and a scan may fall between.
        deleted = self._catalogue.column(
            "SELECT id FROM photos WHERE state = 'gone' AND path = ?"
            " ORDER BY fingerprint = ? DESC, revision DESC",
            *(os.fsencode(paths[0]), _picture(entry)),
        )
        return next((each for each in deleted if each not in self._matched), None)

    def _moved(self, entry: Entry) -> int | None:
        """Return a photo with this picture and no file; among copies, one whose path ends alike."""
        if (picture := _picture(entry)) not in self._candidates:
            rows = self._catalogue.execute(
                "SELECT id, path, state FROM photos WHERE fingerprint = ? ORDER BY taught", picture
            )
            self._candidates[picture] = _MoveCandidates(
                (photo_id, path, state == "offline")
                for photo_id, path, state in rows
                if state != "present" or photo_id in self._displaced
            )
        return self._candidates[picture].best(os.fsencode(entry.main.found.path), self._matched)

    def _edited(self, entry: Entry, earlier: int) -> int | None:
        times = {entry.main.facts.details.taken, self._column("taken", earlier)} - {None}
        return earlier if earlier not in self._matched and len(times) < 2 else None

    def _write_all(self, matches: Sequence[tuple[Entry, int | None]]) -> None:
        """Store each entry as the photo that it was matched with, or as a new one."""
        known: dict[int, Entry] = {}
        new: dict[int, Entry] = {}
        folders = Folders(self._catalogue).all()
        for entry, photo_id in matches:
            followed = any(is_within(entry.main.found.path, folder.path) for folder in folders)
            if followed or not self._followed_only:
                (known if photo_id else new)[photo_id or self._create(entry)] = entry
        for photo_id, entry in (known | new).items():
            self._write(entry, photo_id)
        self._keywords.store_read({each: entry.readings for each, entry in known.items()})
        self._keywords.store_read({each: entry.readings for each, entry in new.items()}, "new")
        self._photos.touch([*known, *new])

    def _write(self, entry: Entry, photo_id: int) -> None:
        main, raw, clip = (each and os.fsencode(each.found.path) for each in entry)
        self._catalogue.execute(
            "UPDATE photos SET (state, fingerprint, path, raw_path, clip_path)"
            " = ('present', ?, ?, ?, ?) WHERE id = ?",
            *(_picture(entry), main, raw, clip, photo_id),
        )
        self._imports.set_own_details(photo_id, _details(entry))
        regions = [region for reading in entry.readings for region in reading.facts.faces]
        self._face_marks.set_regions(photo_id, regions, entry.main.facts.details.orientation)
        for half in entry.readings[1:]:
            self._absorb(half.found.path, photo_id)
        self._catalogue.execute(
            "DELETE FROM files WHERE photo_id = ? AND path != ?", photo_id, main
        )
        for reading in entry.readings:
            self._files.record(*reading, photo_id)

    def _create(self, entry: Entry) -> int:
        """A copy starts with what is known of its originals, as they may be deleted next."""
        picture = _picture(entry)
        if picture in self._first_copies:
            originals = [self._first_copies[picture]]
        else:
            originals = self._catalogue.column(
                "SELECT id FROM photos WHERE fingerprint = ? ORDER BY taught DESC", picture
            )
        photo_id: int = self._catalogue.value(
            "INSERT INTO photos (fingerprint, path, state) VALUES (?, ?, 'present') RETURNING id",
            *(picture, os.fsencode(entry.main.found.path)),
        )
        for original in originals:
            self._inherit(original, photo_id)
        if originals:
            self._first_copies.setdefault(picture, photo_id)
        return photo_id

    def _absorb(self, path: str, photo_id: int) -> None:
        """A RAW file or clip that was a photo of its own brings its decisions into the pair."""
        alone = self._files.photo_id(path)
        if alone and alone != photo_id and self._column("path", alone) == os.fsencode(path):
            self._inherit(alone, photo_id)
            self._retire([alone])

    def _inherit(self, from_id: int, to_id: int) -> None:
        for table, columns in _INHERITED.items():
            self._catalogue.execute(
                f"INSERT OR IGNORE INTO {table} (photo_id, {columns})"
                f" SELECT ?, {columns} FROM {table} WHERE photo_id = ?",
                *(to_id, from_id),
            )

    def _retire(self, photo_ids: Collection[int]) -> None:
        self._catalogue.execute_many(
            "UPDATE photos SET state = 'gone' WHERE id = ?", [(each,) for each in photo_ids]
        )
        self._photos.touch(photo_ids)


def _picture(entry: Entry) -> int:
    return entry.main.facts.fingerprint


def _details(entry: Entry) -> Details:
    """The main file's details, with its blanks filled from the RAW file's."""
    details = entry.main.facts.details
    if entry.raw is None:
        return details
    raw = vars(entry.raw.facts.details)
    if raw["taken"] != entry.raw.facts.taken_in_file:  # The owner has corrected it in a sidecar.
        details = replace(details, taken=raw["taken"])
    return replace(details, **{name: raw[name] for name in raw if vars(details)[name] is None})
