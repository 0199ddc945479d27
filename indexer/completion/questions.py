"""Choosing what Review asks. Confidences come by photo id, with 0 where there is no question."""

from datetime import datetime, time
from typing import NamedTuple

import numpy as np

from indexer.tagging.completion.shoots import shoots
from indexer.tagging.completion.space import Space
from indexer.tagging.completion.training_set import spaced

_PAUSE = 2
"""Hours without a photo that end a stretch."""
_WORTH_ASKING = 0.02
_PARTS_OF_DAY = ("night", "morning", "afternoon", "evening")


class Stretch(NamedTuple):
    """Photos that were taken without a long pause, and on which the owner has not ruled."""

    photo_ids: list[int]
    start: datetime
    end: datetime
    confidence: float
    """The mean over its photos."""

    @property
    def part_of_day(self) -> str | None:
        """Such as `afternoon`, or None if it spans several or its photos have bare dates."""
        first, last = (_PARTS_OF_DAY[each.hour // 6] for each in (self.start, self.end))
        return first if first == last and self.end.time() != time() else None


def doubtful_photos(confidences: np.ndarray, space: Space, cut: float, limit: int) -> np.ndarray:
    """Return the ids nearest the cut, nearest first, with near-duplicates of those put last."""
    unruled = np.flatnonzero(confidences)
    # Just above the cut is where a wrong tag does harm.
    best = unruled[np.argsort(abs(confidences[unruled] - cut - 0.1))[: 4 * limit]]
    burst = shoots(space.vectors[best], library=space.vectors[spaced(space.sample, 2_000)])
    firsts = np.isin(np.arange(len(best)), np.unique(burst, return_index=True)[1])
    return best[np.argsort(~firsts, kind="stable")[:limit]]


def doubtful_stretches(confidences: np.ndarray, hours: np.ndarray, limit: int) -> list[Stretch]:
    """Return stretches, first the one in which an answer is expected to settle the most doubt."""
    ids = np.flatnonzero((confidences >= _WORTH_ASKING) & ~np.isnan(hours))
    ids = ids[np.argsort(hours[ids], kind="stable")]
    days = (hours[ids] - 4) // 24  # An evening may run on past midnight.
    breaks = (np.diff(hours[ids]) > _PAUSE) | (np.diff(days) > 0)
    groups = [each for each in np.split(ids, np.flatnonzero(breaks) + 1) if len(each) > 2]
    groups.sort(key=lambda group: -np.sum(confidences[group] * (1 - confidences[group])))
    times = np.round(3600 * hours).astype("datetime64[s]")
    return [
        Stretch(
            ids.tolist(),
            times[ids[0]].item(),
            times[ids[-1]].item(),
            confidences[ids].mean().item(),
        )
        for ids in groups[:limit]
    ]
