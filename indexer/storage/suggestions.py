"""Each photo's best candidate tags, as completion last worked them out."""

from collections.abc import Iterable

import numpy as np

from indexer.storage.catalogue import IN_LIST, Catalogue, id_list
from indexer.storage.photos import CONFIDENCE, TAG_ID

Candidates = tuple[np.ndarray, np.ndarray]
"""Tag ids and their confidences."""


class Suggestions:
    """The `suggestions` table. It is true once completion has stored anything."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def get(self, photo_ids: Iterable[int]) -> dict[int, Candidates]:
        """Return each photo's candidates, best first, even those that the owner has ruled on."""
        rows = self._catalogue.execute(
            f"SELECT * FROM suggestions WHERE photo_id {IN_LIST}", id_list(photo_ids)
        )
        return {
            photo_id: (np.frombuffer(tag_ids, TAG_ID), np.frombuffer(confidences, CONFIDENCE))
            for photo_id, tag_ids, confidences in rows
        }

    def __bool__(self) -> bool:
        return bool(self._catalogue.value("SELECT 1 FROM suggestions LIMIT 1"))

    def uncompleted(self) -> np.ndarray:
        """Return the ids of the photos that completion has not seen."""
        ids = self._catalogue.column(
            "SELECT id FROM photos WHERE state != 'gone'"
            " AND id NOT IN (SELECT photo_id FROM suggestions)"
        )
        return np.array(ids, np.int64)

    def replace(self, candidates: Iterable[tuple[int, np.ndarray, np.ndarray]]) -> None:
        """Store (photo id, tag ids, confidences) in one transaction, which edits wait for.

        Pass a few thousand at a time. A photo whose candidates are as before is left alone.
        """
        rows: list[tuple] = []
        for photo_id, tag_ids, confidences in candidates:
            order = np.argsort(-confidences, kind="stable")
            packed = tag_ids[order].astype(TAG_ID), confidences[order].astype(CONFIDENCE)
            rows.append((int(photo_id), *(each.tobytes() for each in packed)))
        with self._catalogue.transaction():
            stored = self._catalogue.execute(
                f"SELECT * FROM suggestions WHERE photo_id {IN_LIST}", id_list(r[0] for r in rows)
            )
            if changed := sorted(set(rows).difference(stored)):
                self._catalogue.execute_many("REPLACE INTO suggestions VALUES (?, ?, ?)", changed)
                self._catalogue.execute(
                    f"UPDATE photos SET revision = ? WHERE id {IN_LIST}",
                    *(self._catalogue.next_revision(), id_list(row[0] for row in changed)),
                )
