"""Postings turned back into a list of tags for each photo, to count the tags of any results."""

import threading
from weakref import WeakKeyDictionary

import numpy as np

from indexer.library.search.segment import Segment
from indexer.library.search.snapshot import Snapshot


class TagLists:
    """Of the tags with at least one confidence. Thread-safe; turns each segment only once."""

    def __init__(self, least: float) -> None:
        self._least = least
        self._lock = threading.Lock()
        self._turned: WeakKeyDictionary[Segment, _Lists] = WeakKeyDictionary()
        self._joined: tuple[tuple[Segment, ...], _Lists] | None = None

    def count(self, snapshot: Snapshot, rows: np.ndarray, size: int) -> np.ndarray:
        """(size,) by tag id, how many of these distinct rows have the tag."""
        with self._lock:
            if self._joined is None or self._joined[0] != snapshot.segments:
                self._joined = snapshot.segments, _join([self._of(s) for s in snapshot.segments])
            lists = self._joined[1]
        if 2 * len(rows) > len(snapshot.alive):
            return _sized(lists.totals - lists.count(np.flatnonzero(~snapshot.mask(rows))), size)
        return _sized(lists.count(rows), size)

    def _of(self, segment: Segment) -> "_Lists":
        if segment not in self._turned:
            tags, kept = segment.fields["tag"], segment.confidences >= self._least
            rows, tag_ids = tags.rows[kept], tags.terms.astype(np.int32)[tags.term_numbers()[kept]]
            self._turned[segment] = _Lists(
                tag_ids[np.argsort(rows, kind="stable")],
                np.bincount(rows, minlength=len(segment)),
                np.bincount(tag_ids),
            )
        return self._turned[segment]


class _Lists:
    """The rows' tag ids end to end, the number that each row has, and each tag's total."""

    def __init__(self, tag_ids: np.ndarray, lengths: np.ndarray, totals: np.ndarray) -> None:
        self.tag_ids, self.lengths, self.totals = tag_ids, lengths, totals
        self._ends = lengths.cumsum()

    def count(self, rows: np.ndarray) -> np.ndarray:
        lengths = self.lengths.take(rows)
        positions = (self._ends.take(rows) - lengths.cumsum()).repeat(lengths)
        positions += np.arange(len(positions))
        return np.bincount(self.tag_ids.take(positions), minlength=len(self.totals))


def _join(parts: list[_Lists]) -> _Lists:
    size = max((len(part.totals) for part in parts), default=0)
    return _Lists(
        np.concatenate([np.empty(0, np.int32), *(part.tag_ids for part in parts)]),
        np.concatenate([np.empty(0, np.intp), *(part.lengths for part in parts)]),
        sum((_sized(part.totals, size) for part in parts), np.zeros(size, np.intp)),
    )


def _sized(counts: np.ndarray, size: int) -> np.ndarray:
    sized = np.zeros(size, np.intp)
    sized[: len(counts)] = counts[:size]
    return sized
