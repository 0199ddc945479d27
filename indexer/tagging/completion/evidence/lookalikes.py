"""The votes of the tagged photos that look most like a photo, weighted in two ways.

    density      HPM's kernel weights, exp(−d / h), summing to one
    regression   (K + λ)⁻¹ k: kernel ridge regression, solved among the neighbours alone

Anchors are the photos that vote. The weights do not depend on the tag and are kept, so the
evidence for a tag is a sparse product with its examples, and an edit counts at once.
"""

from typing import ClassVar

import numpy as np

from indexer.tagging.completion.combination import Measures, Terms
from indexer.tagging.completion.evidence.base import Batch, Evidence, Explanation, Tick, at_examples
from indexer.tagging.completion.stamps import Stamps, changed, digest, padded
from indexer.tagging.completion.training_set import rows_of, spaced
from indexer.tagging.density import kernel_weights
from indexer.tagging.kinds import Kind
from indexer.tagging.neighbours import EXACT_PAIRS, Neighbours, Search, blocks

_NEIGHBOURS = 48
_BACKGROUND = 200
"""How many photos vote even if untagged, to show what a tag is not."""
_BANDWIDTH = 0.5
"""As a share of how much farther a photo's tenth neighbour is than its first."""
_NOISE = 0.15
_MIN_DENSITY = 0.003


class Lookalikes(Evidence):
    kinds = frozenset([Kind.SUBJECT])
    labels: ClassVar = {
        "density": "Similar photos",
        "regression": "Where it lies among similar photos",
    }

    stamps_ = anchor_stamps_ = np.zeros(0, np.uint64)
    rows_ = np.zeros((0, _NEIGHBOURS), np.int32)
    """(n, k) each photo's neighbours, nearest first, plus one: 0 where there are too few."""
    weights_ = np.zeros((0, 2, _NEIGHBOURS), np.float16)
    reach_ = np.zeros(0, np.float32)
    """(n,) the squared distance within which a new anchor would be a neighbour."""
    _search: Search | None = None

    def fit(self, columns: np.ndarray, tick: Tick | None) -> Measures:
        data, self._search, n = self.data, None, len(self.data.photos)
        background = spaced(data.settled, _BACKGROUND if data.examples.nnz else 0)
        self._anchors = np.union1d(data.ruled_on(), background)
        if len(self.rows_) != n:
            self.rows_, self.weights_, self.reach_ = (
                padded(each, n) for each in (self.rows_, self.weights_, self.reach_)
            )
            self.rows_[self.rows_ > n] = 0
        if tick:
            self._connect(tick)
        tags = data.examples[:, columns].tocsr()
        rows = np.flatnonzero(np.diff(tags.indptr))
        votes = _neighbours(self.rows_[rows]).vote(self.weights_[rows, 0], tags)
        return {"agreement": at_examples(votes, tags[rows])}

    def terms(self, batch: Batch, columns: np.ndarray) -> Terms:
        if (batch.rows >= 0).all():
            rows, weights = self.rows_[batch.rows], self.weights_[batch.rows]
        else:
            rows, weights, _ = self._around(self.space.points(*batch[1:3]), batch.rows, 0)
        near, tags = _neighbours(rows), self.data.examples[:, columns].tocsr()
        density = near.vote(weights[:, 0], tags)
        density.data = np.log1p(density.data / _MIN_DENSITY)
        regression = near.vote(weights[:, 1], tags)
        return {"density": density.toarray(), "regression": regression.toarray()}

    def explain(self, batch: Batch, column: int, why: Explanation) -> None:
        examples = np.setdiff1d(rows_of(self.data.examples, column), batch.rows)
        near = np.intersect1d(examples, self.rows_[batch.rows] - 1)
        compared = near if len(near) else spaced(examples, 5_000)
        likeness = self._points(compared) @ self._points(batch.rows)[0]
        why.neighbours += compared[np.argsort(-likeness)].tolist()

    def stamps(self) -> Stamps:
        return Stamps(rows=np.append(np.uint64(0), self.stamps_)[self.rows_].sum(axis=1))

    def _connect(self, tick: Tick) -> None:
        """Find again the neighbours of every photo whose nearest anchors have changed."""
        stamps = digest(self.data.stamps.rows, self.space.stamp_)
        anchor_stamps = stamps * np.isin(np.arange(len(stamps)), self._anchors)
        moved = changed(anchor_stamps, self.anchor_stamps_)
        stale = np.count_nonzero(np.isin(self.rows_, moved + 1), axis=1) > 0
        stale[changed(stamps, self.stamps_)] = True
        if len(added := np.intersect1d(moved, self._anchors)) and not stale.all():
            points = self._points(added)
            for block in blocks(len(stale), len(added) + 1_000):
                closest = (self._points(block) @ points.T).max(axis=1)
                stale[block] |= 2 - 2 * closest < self.reach_[block] + 1e-4
                tick(0)
        self.rows_[stale], self.weights_[stale], self.reach_[stale] = 0, 0, np.inf
        rows = self.data.rows[stale[self.data.rows]] if len(self._anchors) else self._anchors
        for start in range(0, len(rows), 500):
            batch = rows[start : start + 500]
            found = self._around(self._points(batch), batch, len(rows))
            self.rows_[batch], self.weights_[batch], self.reach_[batch] = found
            tick(len(batch))
        self.stamps_, self.anchor_stamps_, self._search = stamps, anchor_stamps, None

    def _around(self, points: np.ndarray, own: np.ndarray, queries: int) -> tuple[np.ndarray, ...]:
        """Return the `rows_`, `weights_` and `reach_` of some points, out of so many `queries`."""
        anchors, k = self._anchors, _NEIGHBOURS
        weights = np.zeros((len(points), 2, k), np.float16)
        if not len(anchors):
            return np.zeros((len(points), k), np.int32), weights, np.zeros(len(points))
        if self._search is None:
            known = np.vstack([self._points(anchors[b]) for b in blocks(len(anchors), 1_000)])
            self._search = Search(known, anchors, approximate=queries * len(known) > EXACT_PAIRS)
        near = self._search.nearest(points, k, own)
        first = np.nan_to_num(near.distances[:, :10], posinf=0)
        gaps = first.max(axis=1, keepdims=True) - first[:, :1]
        weights[:, 0] = kernel_weights(near.distances, _BANDWIDTH * gaps + 1e-3)
        for block in blocks(len(points), 8 * k * points.shape[1]):
            found = self._search.points[near.rows[block]]
            present = near.rows[block] >= 0
            kernel = np.exp(found @ found.mT - 1) * (present[:, :, None] & present[:, None, :])
            kernel += _NOISE * np.eye(k, dtype=np.float32)
            likeness = np.exp(-near.distances[block] / 2)[..., None]
            weights[block, 1] = np.linalg.solve(kernel, likeness)[..., 0]
        return np.where(near.rows >= 0, anchors[near.rows] + 1, 0), weights, near.distances[:, -1]

    def _points(self, rows: np.ndarray | slice) -> np.ndarray:
        space = self.space
        return space.points(space.vectors[: len(space.reduced_)][rows], space.reduced_[rows])


def _neighbours(rows: np.ndarray) -> Neighbours:
    return Neighbours(rows - 1, rows)
