"""The index as a reader sees it: what was published, under an overlay of what changed since."""

import threading

import numpy as np

from indexer.search.documents import documents
from indexer.search.publish import SavedIndex
from indexer.search.segment import MAX_ROWS, IndexSegment
from indexer.search.snapshot import Snapshot
from indexer.storage.storage import Storage
from indexer.storage.tag_pairs import tag_pairs

SLICE = 250
"""How many pending photos one search indexes, when a running indexer will publish the rest."""

BACKLOG = 4 * SLICE


class LiveIndex:
    """Gives up-to-date snapshots. Thread-safe, and writes nothing, so it takes no file lock.

    Pass `follow` if an indexer is publishing. A search then does not wait for all the photos that
    it has read or completed, but still shows the owner's edits at once.
    """

    def __init__(self, storage: Storage, *, follow: bool = False) -> None:
        self._storage = storage
        self._follow = follow
        self._saved = SavedIndex(storage)
        self._lock = threading.Lock()
        self._stamp: object = None
        self._snapshot = Snapshot()

    def snapshot(self) -> Snapshot:
        with self._lock:
            if self._is_current():
                return self._snapshot
            snapshot = self._published()
            revision = self._storage.revision()
            if revision != snapshot.revision:
                changed = self._storage.photos.changed_since(snapshot.revision)
                snapshot = snapshot.expecting(changed, revision)
            self._snapshot = self._overlaid(snapshot) if len(snapshot.pending) else snapshot
            return self._snapshot

    def _is_current(self) -> bool:
        """Return whether the snapshot is all published, and the catalogue is as it was then."""
        snapshot = self._snapshot
        published = not len(snapshot.pending) and all(segment.name for segment in snapshot.segments)
        return published and snapshot.revision == self._storage.revision()

    def _published(self) -> Snapshot:
        """Return the saved index, unless the present snapshot is more up to date."""
        # A publisher that tidies up in the middle of a load makes it look damaged: load again.
        while (stamp := self._saved.stamp()) != self._stamp:
            loaded, self._stamp = self._saved.load() or Snapshot(), stamp
            first = not self._snapshot.segments
            if first or self._behind(loaded) <= self._behind(self._snapshot) + SLICE:
                self._snapshot = loaded
        return self._snapshot

    def _behind(self, snapshot: Snapshot) -> int:
        changed = self._storage.photos.changed_since(snapshot.revision)
        return len(np.union1d(changed, snapshot.pending))

    def _urgent(self, snapshot: Snapshot) -> np.ndarray:
        """Return which pending photos were edited, or have a row that is now wrong."""
        edited = np.array(self._storage.edits.photos_since(snapshot.settled), np.int64)
        changed = self._storage.photos.inputs_changed_since(snapshot.settled)
        outdated = changed[np.isin(changed, snapshot.ids[snapshot.alive])]
        return np.isin(snapshot.pending, np.concatenate([edited, outdated]))

    def _overlaid(self, snapshot: Snapshot) -> Snapshot:
        """Return the snapshot with its pending photos, or a slice of them, read into memory."""
        ids = snapshot.pending
        if self._follow and len(ids) > BACKLOG:
            ids = np.union1d(ids[self._urgent(snapshot)], ids[:SLICE])
        if len(ids) > SLICE:  # Fewer are quicker to index afresh than a segment is to copy.
            for batch in np.array_split(ids, len(ids) // MAX_ROWS + 1):
                snapshot = snapshot.retagged(tag_pairs(self._storage, batch))
            ids = np.intersect1d(ids, snapshot.pending)
        # Edit after edit would otherwise leave a long tail of tiny segments.
        tiny = [s for s in snapshot.segments if not s.name and len(s) < SLICE // 8]
        if len(tiny) >= 8:
            ids = np.union1d(ids, snapshot.photos_in(tiny))
        for start in range(0, len(ids), MAX_ROWS):
            batch = ids[start : start + MAX_ROWS]
            segment = IndexSegment.from_documents(documents(self._storage, batch))
            snapshot = snapshot.replacing(batch, segment)
        return snapshot
