"""Storing what was read from files as the library's photos."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace

from indexer.photos.facts import Details
from indexer.storage.catalogue import Catalogue
from indexer.storage.face_marks import FaceMarks
from indexer.storage.files import Files, PhotoFiles
from indexer.storage.folders import Folders, is_within
from indexer.storage.identity import Match, PhotoIdentifier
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


class PhotoRecorder:
    """Stores one run's readings. Give it the files at known paths before those at new ones."""

    def __init__(
        self,
        catalogue: Catalogue,
        keywords: Keywords,
        imports: Imports,
        photos: Photos,
        files: Files,
        face_marks: FaceMarks,
        followed_only: bool,
        since: int,
    ) -> None:
        """With `followed_only`, files are left out whose folder is removed in the meantime."""
        self._followed_only = followed_only
        self._catalogue = catalogue
        self._keywords = keywords
        self._imports = imports
        self._photos = photos
        self._files = files
        self._face_marks = face_marks
        self._identifier = PhotoIdentifier(catalogue, files, since)
        # By fingerprint, so that thousands of identical copies cost no more each than one does.
        self._first_copies: dict[int, int] = {}

    def store(self, entries: Sequence[PhotoFiles]) -> None:
        with self._catalogue.transaction():
            self._write_all(self._identifier.match(entries))

    def finish(self) -> None:
        """Store the files whose path held another picture before."""
        with self._catalogue.transaction():
            matches, without_files = self._identifier.match_the_rest()
            self._retire(without_files)
            self._write_all(matches)

    def _write_all(self, matches: Sequence[Match]) -> None:
        """Store each entry as the photo that it was matched with, or as a new one."""
        known: dict[int, PhotoFiles] = {}
        new: dict[int, PhotoFiles] = {}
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

    def _write(self, entry: PhotoFiles, photo_id: int) -> None:
        main, raw, clip = (each and os.fsencode(each.found.path) for each in entry)
        self._catalogue.execute(
            "UPDATE photos SET (state, fingerprint, path, raw_path, clip_path)"
            " = ('present', ?, ?, ?, ?) WHERE id = ?",
            *(entry.fingerprint, main, raw, clip, photo_id),
        )
        self._imports.set_own_details(photo_id, _details(entry))
        regions = [region for reading in entry.readings for region in reading.facts.faces]
        self._face_marks.set_regions(photo_id, regions)
        for half in entry.readings[1:]:
            self._absorb(half.found.path, photo_id)
        self._catalogue.execute(
            "DELETE FROM files WHERE photo_id = ? AND path != ?", photo_id, main
        )
        for reading in entry.readings:
            self._files.record(*reading, photo_id)

    def _create(self, entry: PhotoFiles) -> int:
        """A copy starts with what is known of its originals, as they may be deleted next."""
        picture = entry.fingerprint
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
        if alone and alone != photo_id and self._photos.paths([alone])[alone] == path:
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


def _details(entry: PhotoFiles) -> Details:
    """Return the main file's details, with its blanks filled from the RAW file's."""
    details = entry.main.facts.details
    if entry.raw is None:
        return details
    raw = vars(entry.raw.facts.details)
    if raw["taken"] != entry.raw.facts.taken_in_file:  # The owner has corrected it in a sidecar.
        details = replace(details, taken=raw["taken"])
    return replace(details, **{name: raw[name] for name in raw if vars(details)[name] is None})
