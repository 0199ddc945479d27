"""Postings turned back into a list of tags for each photo, to count the tags of any results."""

import threading
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from indexer.library.search.segment import Segment
from indexer.library.search.snapshot import Snapshot

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class _Lists(NamedTuple):
    tag_ids: np.ndarray
    """Those of each row, end to end."""
    lengths: np.ndarray
    totals: np.ndarray
    """By tag id, over all rows."""


class TagLists:
    """Of the tags with at least one confidence. Thread-safe; turns each segment only once."""

    def __init__(self, least: float) -> None:
        self._least = least
        self._lock = threading.Lock()
        self._turned: WeakKeyDictionary[Segment, _Lists] = WeakKeyDictionary()
        self._joined: tuple[tuple[Segment, ...], csr_array, np.ndarray] | None = None

    def count(self, snapshot: Snapshot, rows: np.ndarray, size: int) -> np.ndarray:
        """(size,) by tag id, how many of these distinct rows have the tag."""
        if not len(rows):
            return np.zeros(size, np.intp)
        with self._lock:
            if self._joined is None or self._joined[0] != snapshot.segments:
                lists = [self._turn(segment) for segment in snapshot.segments]
                self._joined = snapshot.segments, *_join(lists)
            _, matrix, totals = self._joined
        counts = np.zeros(max(size, len(totals)), np.intp)
        if 2 * len(rows) > len(snapshot.alive):
            counts[: len(totals)] = totals
            np.subtract.at(counts, matrix[np.flatnonzero(~snapshot.mask(rows))].indices, 1)
        else:
            np.add.at(counts, matrix[rows].indices, 1)
        return counts[:size]

    def _turn(self, segment: Segment) -> _Lists:
        if segment not in self._turned:
            tags, kept = segment.fields["tag"], segment.confidences >= self._least
            rows, tag_ids = tags.rows[kept], tags.terms.astype(np.int32)[tags.term_numbers()[kept]]
            self._turned[segment] = _Lists(
                tag_ids[np.argsort(rows, kind="stable")],
                np.bincount(rows, minlength=len(segment)),
                np.bincount(tag_ids, minlength=1),
            )
        return self._turned[segment]


def _join(parts: list[_Lists]) -> tuple["csr_array", np.ndarray]:
    """A matrix of rows by tag ids, and its column sums."""
    from scipy.sparse import csr_array  # Slow to load, and the command line counts no tags.

    totals = np.zeros(max(len(part.totals) for part in parts), np.intp)
    for part in parts:
        totals[: len(part.totals)] += part.totals
    tag_ids = np.concatenate([part.tag_ids for part in parts])
    starts = np.concatenate([[0], *(part.lengths for part in parts)]).cumsum(dtype=np.int32)
    shape = len(starts) - 1, len(totals)
    return csr_array((np.ones(len(tag_ids), bool), tag_ids, starts), shape), totals
