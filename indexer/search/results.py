"""The photos that a search found, sorted only as far as they are read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from indexer.search.snapshot import DATE_BITS, Snapshot, only

Sort = Literal["relevance", "date", "oldest"]

CERTAIN = 0.9994
"""Scores above this are user tags'. They show as 1; what they lack of it only orders them."""


class Chip(NamedTuple):
    """A part of a query that was understood as one thing."""

    kind: str
    """`date`, `place`, `person`, `tag` or `filter`."""
    label: str
    without: str
    """The query with this part taken out."""


@dataclass(frozen=True, eq=False)
class Results:
    """Exact matches come before look-alikes, in any `sort`.

    Equal scores go newest first, and equal dates by score; then the lower id leads.
    """

    snapshot: Snapshot = field(repr=False)
    row_scores: np.ndarray = field(repr=False)
    """One for each of the snapshot's rows, NaN where it does not match."""
    sort: Sort = "relevance"
    looks_alike: np.ndarray | None = field(default=None, repr=False)
    """The mask of rows that match, if at all, by appearance. None stands for no row."""
    min_confidence: float = 0.0
    less_certain: float | None = None
    """A lower `min_confidence` to offer, if the query has a word that it could find more for."""
    tags: tuple[int, ...] = ()
    """The ids of the tags that the query asks for."""
    by_appearance: tuple[str, ...] = ()
    """The phrases that were compared with how photos look."""
    without_appearance: tuple[str, ...] = ()
    """Those with an unknown word that would have been, if the library had the embedding."""
    chips: tuple[Chip, ...] = ()
    did_you_mean: str | None = None
    unstored: Sequence[np.ndarray] = field(default=(), repr=False)
    """As `TagScorer.unstored`."""

    @cached_property
    def mask(self) -> np.ndarray:
        return (self.row_scores >= 0) & self.snapshot.alive

    @cached_property
    def rows(self) -> np.ndarray:
        return self.mask.nonzero()[0]

    @property
    def total(self) -> int:
        return len(self.rows)

    @cached_property
    def exact_total(self) -> int:
        """How many of the first results are exact matches."""
        return self.total - (
            0 if self.looks_alike is None else int(self.looks_alike[self.rows].sum())
        )

    def unstored_confidences(self, photo_id: int) -> list[float]:
        """Return a photo's confidences in the query's tags that were worked out for this search."""
        found = (each[(self.snapshot.ids == photo_id) & self.mask] for each in self.unstored)
        return [value for each in found for value in each.tolist() if value >= 0]

    def part(self, *, exact: bool) -> "Results":
        """Return only the exact matches, or only the look-alikes."""
        alike = np.zeros_like(self.mask) if self.looks_alike is None else self.looks_alike
        return replace(self, row_scores=only(self.row_scores, alike != exact))

    @property
    def ids(self) -> np.ndarray:
        return self._everything[0]

    @property
    def scores(self) -> np.ndarray:
        return self._everything[1]

    def page(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the photo ids and scores at these ranks, best first."""
        rows, scores = self.rows, self.row_scores.take(self.rows)
        keys = self._keys(scores)
        if 0 < stop < len(rows):
            near = (keys >= np.partition(keys, -stop)[-stop]).nonzero()[0]
            rows, scores, keys = rows[near], scores[near], keys[near]
        ids = self.snapshot.ids[rows]
        order = np.lexsort((ids, ~keys))[start:stop]
        scores = scores[order]
        scores[scores > CERTAIN] = 1
        return ids[order], scores

    @cached_property
    def _everything(self) -> tuple[np.ndarray, np.ndarray]:
        return self.page(0, self.total)

    def _keys(self, scores: np.ndarray) -> np.ndarray:
        """Return exactness, score and date in one integer, the highest for the first result."""
        score = scores.view(np.uint32).astype(np.uint64)  # Up to 1, these 30 bits rise with it.
        date = self.snapshot.recency.take(self.rows)
        date = -date % (1 << DATE_BITS) if self.sort == "oldest" else date
        keys = score << DATE_BITS | date if self.sort == "relevance" else date << 30 | score
        if self.looks_alike is not None:
            keys |= (~self.looks_alike[self.rows]).astype(np.uint64) << 63
        return keys
