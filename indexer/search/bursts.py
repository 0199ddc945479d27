"""Stacking the near-identical frames that a camera takes in a burst."""

import os
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from indexer.search.likeness import Likeness
from indexer.storage.photos import Photo

_LONGEST_GAP = 2.0
_LEAST_COSINE = 0.9


def stack(photos: Sequence[Photo], likeness: Likeness) -> list[list[int]]:
    """Ids in groups, in the order given. Frames share a camera, a folder, a moment and a look."""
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
            if cosine >= _LEAST_COSINE:
                first_frame[later_id] = first_frame.get(earlier_id, earlier_id)
    stacks: dict[int, list[int]] = {}
    for photo in photos:
        stacks.setdefault(first_frame.get(photo.id, photo.id), []).append(photo.id)
    return list(stacks.values())


def _seconds(earlier: str, later: str) -> float:
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()
