"""Results laid out in time: their months, and the bursts among them."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indexer.search.likeness import Likeness
from indexer.search.results import Results
from indexer.search.segment import MONTH_SLOTS
from indexer.search.snapshot import only
from indexer.storage.photos import StoredPhoto

_LONGEST_GAP = 2
"""Seconds between two frames of a burst."""
_MIN_COSINE = 0.9
_LONGEST_BURST = 300
"""More frames without a pause are scans that share a date, or a time-lapse."""


class Month(NamedTuple):
    name: str
    """Such as `2019-06`, `2019` for photos that have only a year, or `undated`."""
    photos: int
    rank: int
    """Of its first photo among the results, from 0."""


def months(results: Results) -> list[Month]:
    """Return the months of results that are in order of time; of others, none."""
    scores = results.row_scores[results.rows]
    is_ranked = results.sort == "relevance" and (scores != scores[:1]).any()
    if is_ranked or 0 < results.exact_total < results.total:
        return []
    counts = np.bincount(results.snapshot.months[results.rows], minlength=1)
    dated = (np.flatnonzero(counts[1:]) + 1).tolist()
    order = dated if results.sort == "oldest" else dated[::-1]
    found, rank = [], 0
    for month in [*order, 0] if counts[0] else order:
        year, number = divmod(month, MONTH_SLOTS)
        name = f"{year:04}-{number:02}".removesuffix("-00") if year else "undated"
        found.append(Month(name, int(counts[month]), rank))
        rank += int(counts[month])
    return found


def with_adjoining_frames(results: Results, ids: Sequence[int]) -> Results:
    """Return those of the results that are these photos, or could be in a burst with one."""
    taken = results.snapshot.taken
    wanted = results.mask & np.isin(results.snapshot.ids, ids)
    # A run is a stretch of the results, in order of time, that has no pause in it.
    times = np.sort(taken[results.rows])
    starts = np.flatnonzero(np.diff(times, prepend=-np.inf, append=np.inf) > _LONGEST_GAP)
    for run in np.unique(starts.searchsorted(times.searchsorted(taken[wanted]), "right")):
        first, end = starts[run - 1 : run + 1]
        if 1 < end - first <= _LONGEST_BURST:
            wanted |= (taken >= times[first]) & (taken <= times[end - 1])
    return replace(results, row_scores=only(results.row_scores, wanted))


def stack(photos: Sequence[StoredPhoto], likeness: Likeness) -> list[list[int]]:
    """Group ids, in the order given. Frames share a camera, a folder, a moment and a look."""
    frames = sorted(
        (os.path.dirname(photo.path), photo.details.camera or "", taken, photo.id)
        for photo in photos
        if "T" in (taken := photo.details.taken or "")
    )
    close = [
        (earlier[3], later[3])
        for earlier, later in pairwise(frames)
        if earlier[:2] == later[:2] and _seconds(earlier[2], later[2]) <= _LONGEST_GAP
    ]
    first_frame: dict[int, int] = {}
    if close:
        for (earlier_id, later_id), cosine in zip(close, likeness.between(close), strict=True):
            if cosine >= _MIN_COSINE:
                first_frame[later_id] = first_frame.get(earlier_id, earlier_id)
    stacks: dict[int, list[int]] = {}
    for photo in photos:
        stacks.setdefault(first_frame.get(photo.id, photo.id), []).append(photo.id)
    return list(stacks.values())


def _seconds(earlier: str, later: str) -> float:
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()
