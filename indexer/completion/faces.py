"""Reading a library's faces, with the marks on them. A photo's id is its row."""

import numpy as np

from indexer.storage.face_marks import HIDDEN
from indexer.storage.storage import Storage
from indexer.tagging.completion.stamps import padded
from indexer.tagging.people.faces import FaceSet


class FaceReader:
    """Reads any number of times. While no faces are added, it reads only what has changed."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._stamp, self._revision = "", 0
        self._spans, self._marks = np.zeros((0, 2), int), np.zeros(0, int)

    def read(self) -> FaceSet:
        storage = self._storage
        stamp, revision = storage.faces.stamp(), storage.revision()
        if stamp != self._stamp:
            self._spans, self._marks = self._spans[:0], self._marks[:0]
        if stamp and (stamp, revision) != (self._stamp, self._revision):
            self._update(
                storage.photos.inputs_changed_since(self._revision) if len(self._spans) else None
            )
        self._stamp, self._revision = stamp, revision
        return self._faces()

    def _faces(self) -> FaceSet:
        first, counts = self._spans.T
        vectors = self._storage.faces.vectors()
        marks = padded(self._marks, len(vectors))
        return FaceSet(first, counts, vectors, marks.clip(0), marks == HIDDEN)

    def _update(self, changed: np.ndarray | None) -> None:
        """Read those photos again, or all."""
        if changed is not None and not len(changed):
            return
        store = self._storage.faces
        ids, fingerprints = self._storage.photos.fingerprints(among=changed)
        self._spans = padded(self._spans, max(len(self._spans), ids.max(initial=0) + 1))
        if changed is not None:
            self._spans[changed[changed < len(self._spans)]] = 0
        self._spans[ids] = store.spans(ids, fingerprints).clip(0)
        faces, boxes = self._faces(), store.boxes()
        self._marks = padded(self._marks, len(faces.vectors))
        self._marks[faces.of(ids)[0]] = 0
        if marks := self._storage.face_marks.of(changed):
            table = np.array(marks)
            indices, places = faces.of(table[:, 0].astype(int))
            starts, ends = boxes[indices, :2], boxes[indices, 2:]
            # In units of the box, so that 0.5 is its edge.
            gaps = abs((table[places, 1:3] - starts) / (ends - starts) - 0.5).max(axis=1)
            order = np.lexsort((gaps, places))
            nearest = order[np.unique(places[order], return_index=True)[1]]
            nearest = nearest[gaps[nearest] <= 0.5]
            self._marks[indices[nearest]] = table[places[nearest], 3]
