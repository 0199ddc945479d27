"""Storing what was read from files as the library's photos."""

import os
from collections.abc import Sequence
from dataclasses import replace

from indexer.photos.errors import END_MISSING
from indexer.photos.facts import Details
from indexer.storage.files import PhotoFiles
from indexer.storage.folders import is_within
from indexer.storage.identity import Identified, PhotoIdentifier
from indexer.storage.storage import Storage

_INHERITED = {
    "decisions": "tag_id, verdict",
    "face_marks": "x, y, tag_id",
    "keywords": "source, written, tag_id, stale",
    "imported_details": "source, details",
}
"""The tables, with their columns, whose rows a copy of a photo starts with."""


class PhotoRecorder:
    """Stores one run's readings. Give it the files at known paths before those at new ones."""

    def __init__(
        self, storage: Storage, *, followed_only: bool = False, since: int | None = None
    ) -> None:
        """With `followed_only`, files are left out whose folder is removed in the meantime.

        `since` is the revision before the scan, if one has just marked photos as gone.
        """
        self._storage, self._catalogue = storage, storage.catalogue
        self._followed_only = followed_only
        since = storage.revision() if since is None else since
        self._identifier = PhotoIdentifier(storage.catalogue, storage.files, since)
        # By fingerprint, so that thousands of identical copies cost no more each than one does.
        self._first_copies: dict[int, int] = {}

    def store(self, entries: Sequence[PhotoFiles]) -> None:
        with self._catalogue.transaction():
            self._write_all(self._identifier.match(entries))

    def finish(self) -> None:
        """Store the files whose path held another picture before."""
        with self._catalogue.transaction():
            matches, without_files = self._identifier.match_the_rest()
            self._storage.files.set_state(without_files, "gone")
            self._write_all(matches)

    def _write_all(self, matches: Sequence[Identified]) -> None:
        """Store each entry as the photo that it was matched with, or as a new one."""
        known: dict[int, PhotoFiles] = {}
        new: dict[int, PhotoFiles] = {}
        folders = self._storage.folders.all()
        for entry, photo_id in matches:
            followed = any(is_within(entry.main.found.path, folder.path) for folder in folders)
            if self._followed_only and not followed:
                continue
            if photo_id and not self._was_being_copied(entry, photo_id):
                known[photo_id] = entry
            else:
                new[self._start(entry, photo_id)] = entry
        for photo_id, entry in (known | new).items():
            self._write(entry, photo_id)
        self._storage.keywords.store_read({each: entry.readings for each, entry in known.items()})
        self._storage.keywords.store_read(
            {each: entry.readings for each, entry in new.items()}, "new"
        )
        self._storage.photos.touch([*known, *new])

    def _write(self, entry: PhotoFiles, photo_id: int) -> None:
        main, raw, clip = (each and os.fsencode(each.found.path) for each in entry)
        paths = {"path": main, "raw_path": raw, "clip_path": clip}
        self._catalogue.update(
            "photos", photo_id, state="present", fingerprint=entry.fingerprint, **paths
        )
        self._storage.imports.set_own_details(photo_id, _details(entry))
        regions = [region for reading in entry.readings for region in reading.facts.faces]
        self._storage.face_marks.set_regions(photo_id, regions)
        for half in entry.readings[1:]:
            self._absorb(half.found.path, photo_id)
        self._catalogue.execute(
            "DELETE FROM files WHERE photo_id = ? AND path != ?", photo_id, main
        )
        for reading in entry.readings:
            self._storage.files.record(*reading, photo_id)

    def _was_being_copied(self, entry: PhotoFiles, photo_id: int) -> bool:
        """Return whether the photo was last read from the first part of a file that has grown."""
        sql = (
            "SELECT 1 FROM photos JOIN files USING (path)"
            " WHERE id = ? AND fingerprint != ? AND instr(problem, ?)"
        )
        return bool(self._catalogue.value(sql, photo_id, entry.fingerprint, END_MISSING))

    def _start(self, entry: PhotoFiles, photo_id: int | None) -> int:
        """Return the id of a photo that is made if need be, and has its originals' decisions.

        The originals are the photos with the same picture, which the owner may delete next.
        """
        picture = entry.fingerprint
        if picture in self._first_copies:
            originals = [self._first_copies[picture]]
        else:
            originals = self._catalogue.column(
                "SELECT id FROM photos WHERE fingerprint = ? ORDER BY taught DESC", picture
            )
        photo_id = photo_id or self._catalogue.value(
            "INSERT INTO photos (fingerprint, path, state) VALUES (?, ?, 'present') RETURNING id",
            *(picture, os.fsencode(entry.main.found.path)),
        )
        for original in originals:
            self._inherit(original, photo_id)
        if originals:
            self._first_copies.setdefault(picture, photo_id)
        return photo_id

    def _absorb(self, path: str, photo_id: int) -> None:
        """If a RAW file or clip was a photo of its own, give its decisions to the pair."""
        alone = self._storage.files.photo_id(path)
        if alone and alone != photo_id and self._storage.photos.paths([alone])[alone] == path:
            self._inherit(alone, photo_id)
            self._storage.files.set_state([alone], "gone")

    def _inherit(self, from_id: int, to_id: int) -> None:
        for table, columns in _INHERITED.items():
            self._catalogue.execute(
                f"INSERT OR IGNORE INTO {table} (photo_id, {columns})"
                f" SELECT ?, {columns} FROM {table} WHERE photo_id = ?",
                *(to_id, from_id),
            )


def _details(entry: PhotoFiles) -> Details:
    """Return the main file's details, with its blanks filled from the RAW file's."""
    details = entry.main.facts.details
    if entry.raw is None:
        return details
    raw = vars(entry.raw.facts.details)
    if raw["taken"] != entry.raw.facts.taken_in_file:  # The owner has corrected it in a sidecar.
        details = replace(details, taken=raw["taken"])
    return replace(details, **{name: raw[name] for name in raw if vars(details)[name] is None})
