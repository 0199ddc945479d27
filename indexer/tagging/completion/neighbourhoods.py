"""Each photo's nearest anchors, weighted in three ways that do not depend on the tag.

    density      HPM's kernel weights, exp(−d / h), summing to one
    regression   (K + λ)⁻¹ k: kernel ridge regression, solved among the neighbours alone
    transfer     the five that are nearest by the group-sparse distance

Anchors are the photos that others learn from. With the weights stored, the evidence for a tag is
one sparse product with its examples, so an edit counts at once and nothing is trained again.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from indexer.tagging.completion.lesson import spaced
from indexer.tagging.completion.space import take
from indexer.tagging.completion.table import Table
from indexer.tagging.density import kernel_weights, typical_gap
from indexer.tagging.metric import Features, Weights, project
from indexer.tagging.neighbours import EXACT_PAIRS, Search, blocks, smallest
from indexer.tagging.transfer import VOTERS

NEIGHBOURS = 48
_CANDIDATES = 16
"""So many of the nearest are measured again by the group-sparse distance."""
_REACH = 8
"""A new anchor that would rank below this weighs too little to be worth a new search."""
_BANDWIDTH = 0.5
_NOISE = 0.15


@dataclass(frozen=True)
class Neighbourhoods(Table):
    rows: np.ndarray
    """(n, NEIGHBOURS) nearest first, -1 where there are too few."""
    density: np.ndarray
    regression: np.ndarray
    """(n, NEIGHBOURS) weights."""
    voters: np.ndarray
    """(n, VOTERS) rows, nearest first by the group-sparse distance."""
    reach: np.ndarray
    """(n,) the squared distance within which a new anchor matters."""

    @classmethod
    def empty(cls, n: int) -> Self:
        return cls(
            np.full((n, NEIGHBOURS), -1, np.int32),
            np.zeros((n, NEIGHBOURS), np.float16),
            np.zeros((n, NEIGHBOURS), np.float16),
            np.full((n, VOTERS), -1, np.int32),
            np.full(n, np.inf, np.float32),
        )


class Anchors:
    """Finds the neighbourhoods of photos among some `rows` of a library."""

    def __init__(
        self,
        features: Features,
        points: np.ndarray,
        rows: np.ndarray,
        metric: Weights,
        queries: int,
    ) -> None:
        self._features = {group: features[group] for group in metric}
        self._points = points
        self._rows = rows
        self._metric = metric
        self._search = Search(self._points, rows, approximate=queries * len(rows) > EXACT_PAIRS)
        sample = spaced(np.arange(len(rows)), 200)
        gap = typical_gap(self._search.nearest(self._points[sample], 10, rows[sample]))
        self._bandwidth = _BANDWIDTH * gap

    def around(self, features: Features, points: np.ndarray, own: np.ndarray) -> Neighbourhoods:
        """For n photos with these features and points. None finds its `own` row."""
        near = self._search.nearest(points, NEIGHBOURS, own)
        found = Neighbourhoods.empty(len(points))
        found.rows[:] = np.where(near.rows >= 0, self._rows[near.rows], -1)
        found.density[:] = kernel_weights(near.distances, self._bandwidth)
        found.reach[:] = near.distances[:, _REACH - 1]
        for block in blocks(len(points), 8 * NEIGHBOURS * self._points.shape[1]):
            found.regression[block] = self._regress(near.rows[block], near.distances[block])
            found.voters[block] = self._vote(take(features, block), found.rows[block, :_CANDIDATES])
        return found

    def _regress(self, rows: np.ndarray, distances: np.ndarray) -> np.ndarray:
        points, present = self._points[rows], rows >= 0
        kernel = np.exp(points @ points.mT - 1) * (present[:, :, None] & present[:, None, :])
        kernel += _NOISE * np.eye(NEIGHBOURS, dtype=np.float32)
        return np.linalg.solve(kernel, np.exp(-distances / 2)[..., None])[..., 0]

    def _vote(self, features: Features, candidates: np.ndarray) -> np.ndarray:
        rows, places = np.unique(candidates, return_inverse=True)
        gaps = project(take(self._features, rows), self._metric)[places]
        gaps -= project(features, self._metric)[:, None]
        distances = np.where(candidates >= 0, np.einsum("nkd,nkd->nk", gaps, gaps), np.inf)
        return smallest(distances, VOTERS, candidates).rows
