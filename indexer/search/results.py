"""The photos that a search found, sorted only as far as they are read."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from indexer.search.snapshot import Snapshot

Sort = Literal["relevance", "date"]

CERTAIN = 0.9994
"""Scores above this are user tags'. They show as 1; what they lack of it only orders them."""

_DATE_BITS = 33
_EARLIEST = int(np.datetime64("1850", "s").astype(int))


@dataclass(frozen=True, eq=False)
class Results:
    """Equal scores go newest first, and equal dates by score; then the lower id leads."""

    snapshot: Snapshot = field(repr=False)
    row_scores: np.ndarray = field(repr=False)
    """One for each of the snapshot's rows, NaN where it does not match."""
    sort: Sort = "relevance"
    min_confidence: float = 0.0
    less_certain: float | None = None
    """A lower `min_confidence` to offer, if the query has a word that it could find more for."""
    tags: tuple[int, ...] = ()
    """The ids of the tags that the query asks for."""
    by_appearance: tuple[str, ...] = ()
    """The words that are no tag, and were matched by how photos look."""
    without_appearance: tuple[str, ...] = ()
    """The words that would have been, if the library had the embedding."""
    did_you_mean: str | None = None

    @cached_property
    def mask(self) -> np.ndarray:
        return (self.row_scores >= 0) & self.snapshot.alive

    @cached_property
    def rows(self) -> np.ndarray:
        return self.mask.nonzero()[0]

    @property
    def total(self) -> int:
        return len(self.rows)

    @property
    def ids(self) -> np.ndarray:
        return self._everything[0]

    @property
    def scores(self) -> np.ndarray:
        return self._everything[1]

    def page(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the photo ids and scores at these ranks, best first."""
        rows, scores, keys = self.rows, self.row_scores[self.rows], self._keys()
        if 0 < stop < len(rows):
            near = (keys >= np.partition(keys, -stop)[-stop]).nonzero()[0]
            rows, scores, keys = rows[near], scores[near], keys[near]
        ids = self.snapshot.ids[rows]
        order = np.lexsort((ids, -keys))[start:stop]
        scores = scores[order]
        scores[scores > CERTAIN] = 1
        return ids[order], scores

    @cached_property
    def _everything(self) -> tuple[np.ndarray, np.ndarray]:
        return self.page(0, self.total)

    def _keys(self) -> np.ndarray:
        """Score and date in one integer. From 0 to 1, a float32's 30 bits rise as it does."""
        score = self.row_scores[self.rows].view(np.int32).astype(np.int64)
        date = np.clip(self.snapshot.taken[self.rows] - _EARLIEST, 0, (1 << _DATE_BITS) - 1)
        return score << _DATE_BITS | date if self.sort == "relevance" else date << 30 | score
