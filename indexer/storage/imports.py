"""What a CSV or another program's catalogue says of the library's photos."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from indexer.photos.facts import Details
from indexer.photos.sources import SourceRecord
from indexer.photos.tagnames import TagPath, name_key
from indexer.storage.catalogue import Catalogue
from indexer.storage.face_marks import FaceMarks
from indexer.storage.keywords import Keywords
from indexer.storage.photos import DETAILS, PhotoStore
from indexer.storage.tag_store import TagStore

_OWN = ""
"""The source under which a file's own details are kept while imported ones may outrank them."""


@dataclass
class Imports:
    _catalogue: Catalogue
    _tags: TagStore
    _keywords: Keywords
    _photos: PhotoStore
    _face_marks: FaceMarks

    def store(
        self, source: str, photos: Mapping[int, Sequence[SourceRecord]], *, deletes: bool = False
    ) -> None:
        """Replace what the source last said of these photos, by id, with these records.

        With `deletes`, a keyword that the source has lost stops counting in the files too.
        """
        paths = {photo_id: _keywords(records) for photo_id, records in photos.items()}
        with self._catalogue.transaction():
            changed = self._keywords.store_imported(source, paths, deletes=deletes)
            for photo_id, records in photos.items():
                details = {name: value for each in records for name, value in each.details.items()}
                regions = [region for each in records for region in each.faces]
                moved = self._face_marks.set_regions(photo_id, regions, source)
                if self.store_details(photo_id, source, details) or moved:
                    changed.append(photo_id)
            self._tags.mark_people(
                (paths[photo_id], each.people) for photo_id in photos for each in photos[photo_id]
            )
            self._photos.touch(changed)

    def forget(self, source: str) -> None:
        """Take back all that a source has said."""
        photo_ids = self._catalogue.column(
            "SELECT photo_id FROM keywords WHERE source = ?1"
            " UNION SELECT photo_id FROM imported_details WHERE source = ?1",
            source,
        )
        self.store(source, dict.fromkeys(photo_ids, ()))

    def own_times(self) -> dict[int, str]:
        """Return the capture times that the photos' own files state, by id."""
        rows = self._catalogue.execute(
            "SELECT id, iif(details IS NULL, taken, json_extract(details, '$.taken'))"
            " FROM photos LEFT JOIN imported_details ON photo_id = id AND source = ?",
            _OWN,
        )
        return {photo_id: taken for photo_id, taken in rows if taken}

    def set_own_details(self, photo_id: int, details: Details) -> None:
        """Store what the photo's files say, below any imported details."""
        stored = self._stored(photo_id)
        self._write_details(photo_id, stored | {_OWN: vars(details)}, keep=bool(stored))

    def store_details(self, photo_id: int, source: str, details: dict[str, Any]) -> bool:
        """Replace the details that a source gives a photo, and return whether they differ."""
        stored = self._stored(photo_id)
        if stored.get(source, {}) == details:
            return False
        if _OWN not in stored:
            stored[_OWN] = next((vars(each.details) for each in self._photos.many([photo_id])), {})
        self._write_details(photo_id, stored | {source: details}, keep=True)
        return True

    def _stored(self, photo_id: int) -> dict[str, dict[str, Any]]:
        rows = self._catalogue.execute(
            "SELECT source, details FROM imported_details WHERE photo_id = ?", photo_id
        )
        return {source: json.loads(details) for source, details in rows}

    def _write_details(
        self, photo_id: int, by_source: dict[str, dict[str, Any]], *, keep: bool
    ) -> None:
        """Merge the sources' details into the photo's row. With `keep`, also store each apart."""
        merged = {
            name: value for _, each in sorted(by_source.items()) for name, value in each.items()
        }
        self._catalogue.update("photos", photo_id, **{name: merged.get(name) for name in DETAILS})
        if keep:
            self._catalogue.execute_many(
                "REPLACE INTO imported_details VALUES (?, ?, ?)",
                [(photo_id, source, json.dumps(each)) for source, each in by_source.items()],
            )


def _keywords(records: Sequence[SourceRecord]) -> list[TagPath]:
    """Return the records' keywords, and the names of people that are not among them."""
    paths = [path for each in records for path in each.keywords]
    names = [name for each in records for name in each.people]
    leaves = {name_key(path[-1]) for path in paths} if names else ()
    return paths + [(name,) for name in names if name_key(name) not in leaves]
