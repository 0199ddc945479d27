"""Bringing the Whoosh index and its saved copy up to date with the catalogue."""

from itertools import pairwise

import numpy as np

from indexer.locking import sole_holder
from indexer.progress import Progress
from indexer.search.documents import documents
from indexer.search.saved import SavedIndex
from indexer.search.segment import MOST_ROWS, Segment
from indexer.search.snapshot import Snapshot
from indexer.search.whoosh_index import WhooshIndex
from indexer.storage.storage import Storage

_TIERS = (0, 100, 1000, MOST_ROWS // 4)
_MOST_IN_A_TIER = 8


def publish(storage: Storage, progress: Progress) -> None:
    """Index the photos that changed, and those whose part of the index is missing or damaged.

    Each batch is saved as it is done, so stopping at any moment loses only the batch in hand.
    """
    with sole_holder(storage.root / "index.lock", progress, "publishing"):
        _publish(storage, progress)


def _publish(storage: Storage, progress: Progress) -> None:
    saved = SavedIndex(storage)
    snapshot, revision = saved.load(saved.stamps()), storage.revision()
    changed = storage.photos.changed_since(snapshot.revision)
    whoosh = WhooshIndex(
        saved.whoosh_folder, reuse=bool(snapshot.segments) and saved.whoosh_is_readable()
    )
    written = whoosh.segment_names()
    lost = [s for s in snapshot.segments if s.name not in written or not saved.matches_whoosh(s)]
    snapshot = snapshot.expecting(changed, revision)
    if not len(snapshot.pending) and not lost:
        return
    # Readers keep using the copies of these until each photo has its new row.
    redone = snapshot.photos_in(lost + _worth_merging(snapshot))
    todo = np.concatenate([snapshot.pending, np.setdiff1d(redone, snapshot.pending)])
    progress.start("Publishing", len(todo))
    for start in range(0, len(todo), MOST_ROWS):
        ids = todo[start : start + MOST_ROWS]
        snapshot = snapshot.removing(ids)
        segment = whoosh.add(documents(storage, ids), snapshot.without(lost), progress)
        snapshot = snapshot.adding(segment)
        saved.save(snapshot)


def _worth_merging(snapshot: Snapshot) -> list[Segment]:
    """Segments that are mostly dead rows, and small ones once there are several of a size."""
    current = snapshot.removing(snapshot.pending)
    sizes = {segment: int(current.alive[rows].sum()) for segment, rows in current.spans}
    merged = [segment for segment, size in sizes.items() if size < len(segment) // 3]
    for least, most in pairwise(_TIERS):
        tier = [segment for segment, size in sizes.items() if least <= size < most]
        merged += tier if len(tier) >= _MOST_IN_A_TIER else []
    return merged
