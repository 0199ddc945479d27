"""Stores what was read from files, recognising the photos that the library already knows.

A file is a known photo if it has that photo's path and picture. Failing that, it is a photo
with the same picture that has lost its file: a move. Failing that, it is the photo that stood
at its path, edited, unless the capture time says that it is another photo altogether.
"""

import os
from collections.abc import Sequence
from dataclasses import astuple, replace
from typing import NamedTuple

from indexer.library.catalogue import Catalogue
from indexer.library.files import Files
from indexer.library.keywords import replace_keywords
from indexer.library.photos import DETAILS, Photos
from indexer.library.tags import Tags
from indexer.photos.facts import Details, Facts
from indexer.photos.scan import Found
from indexer.photos.tagnames import TagPath


class Reading(NamedTuple):
    found: Found
    facts: Facts


class Entry(NamedTuple):
    """One photo's files."""

    main: Reading
    raw: Reading | None = None

    @property
    def readings(self) -> list[Reading]:
        return [self.main, self.raw] if self.raw else [self.main]


class Intake:
    """One run's worth of storing. Give it the entries at known paths before those at new ones."""

    def __init__(self, catalogue: Catalogue, tags: Tags, photos: Photos, files: Files) -> None:
        self._catalogue = catalogue
        self._tags = tags
        self._photos = photos
        self._files = files
        # Where a path holds another picture now, its photo may yet turn up elsewhere.
        self._displaced: set[int] = set()
        self._waiting: list[tuple[Entry, int]] = []

    def store(self, entries: Sequence[Entry]) -> None:
        with self._catalogue.transaction():
            tag_ids = self._learn_tags(entries)
            stored = []
            for entry in entries:
                fingerprint = entry.main.facts.fingerprint
                at_path = self._at_path(entry)
                if at_path and self._column("fingerprint", at_path) != fingerprint:
                    self._displaced.add(at_path)
                    self._waiting.append((entry, at_path))
                else:
                    stored.append(self._write(entry, at_path or self._moved(entry), tag_ids))
            self._photos.touch(stored)

    def finish(self) -> None:
        """Store the entries whose path held another picture before."""
        with self._catalogue.transaction():
            tag_ids = self._learn_tags([entry for entry, _ in self._waiting])
            stored, unmatched = [], []
            for entry, earlier in self._waiting:
                if moved := self._moved(entry):
                    stored.append(self._write(entry, moved, tag_ids))
                else:
                    unmatched.append((entry, earlier))
            for entry, earlier in unmatched:
                times = {entry.main.facts.details.taken, self._column("taken", earlier)} - {None}
                edited = earlier in self._displaced and len(times) < 2
                stored.append(self._write(entry, earlier if edited else None, tag_ids))
            for photo_id in self._displaced:
                self._retire(photo_id)
            self._photos.touch([*stored, *self._displaced])

    def _learn_tags(self, entries: Sequence[Entry]) -> dict[TagPath, int]:
        facts = [reading.facts for entry in entries for reading in entry.readings]
        tag_ids = self._tags.ensure(
            path for each in facts for paths in each.keywords.values() for path in paths
        )
        self._tags.mark_people({name for each in facts for name in each.people})
        return tag_ids

    def _column(self, column: str, photo_id: int) -> object:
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
            "SELECT id, path, state FROM photos WHERE fingerprint = ? ORDER BY taught DESC",
            entry.main.facts.fingerprint,
        )
        backwards = os.fsencode(entry.main.found.path)[::-1]
        likeness = {
            photo_id: (state != "offline", len(os.path.commonprefix([path[::-1], backwards])))
            for photo_id, path, state in rows
            if state != "present" or photo_id in self._displaced
        }
        return max(likeness, key=likeness.__getitem__, default=None)

    def _write(self, entry: Entry, photo_id: int | None, tag_ids: dict[TagPath, int]) -> int:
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
        replace_keywords(self._catalogue, photo_id, _sources(entry, tag_ids))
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


def _sources(entry: Entry, tag_ids: dict[TagPath, int]) -> dict[str, set[int] | None]:
    """What each of the photo's files and sidecars says, in the form of `replace_keywords`."""
    sources: dict[str, set[int] | None] = dict.fromkeys(
        ("file", "sidecar", "raw file", "raw sidecar")
    )
    for found, facts in entry.readings:
        prefix = "raw " if facts.details.format == "RAW" else ""
        has_xmp = any(sidecar.lower().endswith(".xmp") for sidecar in found.sidecars)
        for source in ("file", "sidecar") if found.sidecars else ("file",):
            if source not in facts.keywords:
                del sources[prefix + source]
            elif source == "file" or has_xmp or facts.keywords[source]:
                sources[prefix + source] = {tag_ids[path] for path in facts.keywords[source]}
    return sources
