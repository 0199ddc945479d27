"""Postings turned back into a list of tags for each photo, to count the tags of any results.

The lists are cut into lines of one width, so that NumPy gathers those of many rows in one step.
A line holds each tag as its id plus that width, and in each unused place the place's number:
counting one filler over and over would make the processor wait for each sum.
"""

import threading
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from indexer.search.segment import Segment
from indexer.search.snapshot import Snapshot

_WIDTH = 16


class _Lists(NamedTuple):
    first: np.ndarray
    """(rows, width) each row's first line."""
    further: np.ndarray
    """(lines, width) the other lines of the rows that have more."""
    owners: np.ndarray
    """(lines,) the row of each of those."""
    totals: np.ndarray
    """How often each entry stands in all the lines."""

    def tally(self, rows: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """Like `totals`, for the rows that are given both by number and as a mask."""
        counts = np.zeros(len(self.totals), np.intp)
        np.add.at(counts, self.first.take(rows, axis=0).ravel(), 1)
        np.add.at(counts, self.further.compress(mask.take(self.owners), axis=0).ravel(), 1)
        return counts


class TagLists:
    """Of the tags with at least one confidence. Thread-safe; turns each segment only once."""

    def __init__(self, least: float) -> None:
        self._least = least
        self._lock = threading.Lock()
        self._turned: WeakKeyDictionary[Segment, _Lists] = WeakKeyDictionary()
        self._joined: tuple[tuple[Segment, ...], _Lists] | None = None

    def count(self, snapshot: Snapshot, rows: np.ndarray, size: int) -> np.ndarray:
        """(size,) by tag id, how many of these distinct rows have the tag."""
        counts = np.zeros(size, np.intp)
        if not len(rows):
            return counts
        with self._lock:
            if self._joined is None or self._joined[0] != snapshot.segments:
                self._joined = snapshot.segments, self._join(snapshot)
            lists = self._joined[1]
        mask = snapshot.mask(rows)
        if 2 * len(rows) > len(mask):
            tally = lists.totals - lists.tally(np.flatnonzero(~mask), ~mask)
        else:
            tally = lists.tally(rows, mask)
        by_tag = tally[_WIDTH:][:size]
        counts[: len(by_tag)] = by_tag
        return counts

    def _join(self, snapshot: Snapshot) -> _Lists:
        for segment in snapshot.segments:
            if segment not in self._turned:
                self._turned[segment] = _turn(segment, self._least)
        parts = [self._turned[segment] for segment in snapshot.segments]
        totals = np.zeros(max(len(part.totals) for part in parts), np.intp)
        for part in parts:
            totals[: len(part.totals)] += part.totals
        return _Lists(
            np.concatenate([part.first for part in parts]),
            np.concatenate([part.further for part in parts]),
            np.concatenate([self._turned[s].owners + rows.start for s, rows in snapshot.spans]),
            totals,
        )


def _turn(segment: Segment, least: float) -> _Lists:
    tags, kept = segment.fields["tag"], np.flatnonzero(segment.confidences >= least)
    numbers = tags.terms.astype(np.int32) + _WIDTH
    numbers = numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
    rows, entries = tags.rows.take(kept), numbers.repeat(np.diff(tags.starts)).take(kept)
    entries = entries.take(np.argsort(rows, kind="stable"))
    lengths = np.bincount(rows, minlength=len(segment))
    heights = np.maximum(-(-lengths // _WIDTH), 1)
    tops = heights.cumsum() - heights
    lines = np.tile(np.arange(_WIDTH, dtype=entries.dtype), (heights.sum(), 1))
    shifts = tops * _WIDTH - (lengths.cumsum() - lengths)
    lines.put(np.arange(len(entries)) + shifts.repeat(lengths), entries)
    owners = np.arange(len(segment)).repeat(heights - 1)
    totals = np.bincount(lines.ravel())
    return _Lists(lines.take(tops, axis=0), np.delete(lines, tops, axis=0), owners, totals)
