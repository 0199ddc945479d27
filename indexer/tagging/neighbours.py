"""Nearest neighbours by squared Euclidean distance, ‖q‖² − 2 q·p + ‖p‖².

The exact search takes matrix products a block of queries at a time. Where that would be slow, an
inverted file over the points' principal components proposes candidates, which are then
measured exactly.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

EXACT_PAIRS = 20_000**2
"""Up to this many (query, point) pairs, the exact search is about as quick as building an index."""

_BLOCK_VALUES = 2**23
_COMPONENTS = 192
_POINTS_PER_CELL = 128
_CELL_CAPACITY = 256
_PROBED_CELLS = 20


class Neighbours(NamedTuple):
    """Each of n photos' k nearest points, nearest first.

    A photo with fewer than k neighbours has row -1 and an infinite distance for the rest.
    """

    rows: np.ndarray
    """(n, k) int32."""
    distances: np.ndarray
    """(n, k) float32."""

    def first(self, k: int) -> "Neighbours":
        return Neighbours(self.rows[:, :k], self.distances[:, :k])

    def vote(self, weights: np.ndarray, tags: csr_array) -> csr_array:
        """Return (n, m) sums of the neighbours' rows of `tags`, times the (n, k) `weights`."""
        found = self.rows >= 0
        starts = np.concatenate([[0], found.sum(axis=1).cumsum()])
        values = np.broadcast_to(weights, found.shape)[found].astype(np.float32)
        return csr_array((values, self.rows[found], starts), (len(found), tags.shape[0])) @ tags

    def shared_tags(self, given: csr_array, tags: csr_array) -> np.ndarray:
        """Return (n, k) how many of a photo's given tags each neighbour has among its `tags`."""
        photos, columns = given.nonzero()
        shared = np.zeros(self.rows.shape, np.float32)
        if len(photos) and tags.shape[0]:
            rows = self.rows[photos]
            has = tags[rows.ravel(), columns.repeat(rows.shape[1])].reshape(rows.shape)
            np.add.at(shared, photos, has * (rows >= 0))
        return shared


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Return slices of `rows` rows, so short that a block `width` wide takes little memory."""
    step = max(1, _BLOCK_VALUES // max(width, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def smallest(distances: np.ndarray, k: int, rows: np.ndarray | None = None) -> Neighbours:
    """Return the k smallest of (n, c) distances, to every point or to the candidate `rows`."""
    found = _none_found(len(distances), k)
    kept = min(k, distances.shape[1])
    if kept:
        best = np.argpartition(distances, kept - 1, axis=1)[:, :kept]
        order = np.lexsort((best, np.take_along_axis(distances, best, axis=1)))
        best = np.take_along_axis(best, order, axis=1)
        found.rows[:, :kept] = best if rows is None else np.take_along_axis(rows, best, axis=1)
        found.distances[:, :kept] = np.take_along_axis(distances, best, axis=1)
        found.rows[np.isinf(found.distances)] = -1
    return found


def nearest(
    queries: np.ndarray,
    points: np.ndarray,
    k: int,
    *,
    apart: tuple[np.ndarray, np.ndarray] | None = None,
) -> Neighbours:
    """Return the k nearest points, exactly if that is cheap. `apart` holds both sides' labels."""
    approximate = len(queries) * len(points) > EXACT_PAIRS
    mine, theirs = apart or (None, None)
    return Search(points, theirs, approximate=approximate).nearest(queries, k, mine)


class Search:
    """Finds neighbours among (p, d) points.

    A query never finds a point that has its own label, a non-negative integer. Row numbers as
    labels leave each photo out, and shoots leave its whole shoot out.
    """

    def __init__(
        self, points: np.ndarray, labels: np.ndarray | None = None, *, approximate: bool = False
    ) -> None:
        self.points = points
        self.labels = np.arange(len(points)) if labels is None else labels
        self.norms = np.einsum("pd,pd->p", points, points)
        indexed = approximate and len(points) >= _POINTS_PER_CELL
        self.index = _Index(points, self.labels) if indexed else None

    def nearest(self, queries: np.ndarray, k: int, labels: np.ndarray | None = None) -> Neighbours:
        """Return the k nearest points to each of the (n, d) queries, which may be memory-mapped."""
        labels = np.full(len(queries), -1) if labels is None else labels
        wanted = k + max(k // 2, 16)
        found = _none_found(len(queries), k)
        for block in blocks(len(queries), 32 * wanted if self.index else len(self.points)):
            batch = np.ascontiguousarray(queries[block], dtype=np.float32)
            if self.index:
                rows = self.index.candidates(batch, labels[block], wanted, k)
                products = np.stack([self.points[r] @ q for r, q in zip(rows, batch, strict=True)])
                distances = np.where(rows < 0, np.inf, self.norms[rows] - 2 * products)
            else:
                rows = None
                distances = (-2 * batch) @ self.points.T
                distances += self.norms
                distances[labels[block, None] == self.labels] = np.inf
            found.rows[block], partial = smallest(distances, k, rows)
            found.distances[block] = np.maximum(partial + (batch**2).sum(axis=1)[:, None], 0)
        return found


def _none_found(n: int, k: int) -> Neighbours:
    return Neighbours(np.full((n, k), -1, np.int32), np.full((n, k), np.inf, np.float32))


class _Index:
    """An inverted file: k-means cells of a fixed size, so a query costs the same at any scale."""

    def __init__(self, points: np.ndarray, labels: np.ndarray) -> None:
        rng = np.random.default_rng(0)
        count = len(points) // _POINTS_PER_CELL
        sample = rng.permutation(len(points))[: max(40 * count, 5_000)]
        some = points[np.sort(sample[:10_000])]
        self.mean = some.mean(axis=0)
        centred = some - self.mean
        self.axes = np.linalg.eigh(centred.T @ centred)[1][:, -_COMPONENTS:].copy()
        reduced = np.concatenate(
            [self._reduce(points[block]) for block in blocks(len(points), points.shape[1])]
        )
        centres = _k_means(reduced[sample], count)
        # A crowded cell, as of many copies of one photo, becomes several with one centre.
        owners = _nearest_centres(reduced, centres)
        members = np.split(owners.argsort(kind="stable"), np.bincount(owners).cumsum()[:-1])
        cells = [
            (centre, rows[start : start + _CELL_CAPACITY])
            for centre, rows in enumerate(members)
            for start in range(0, len(rows), _CELL_CAPACITY)
        ]
        self.centres = centres[[centre for centre, _ in cells]]
        self.rows = np.full((len(cells), _CELL_CAPACITY), -1, np.int32)
        for padded, (_, rows) in zip(self.rows, cells, strict=True):
            padded[: len(rows)] = rows
        self.cells = [(reduced[rows], labels[rows]) for _, rows in cells]

    def _reduce(self, vectors: np.ndarray) -> np.ndarray:
        return ((vectors - self.mean) @ self.axes).astype(np.float32)

    def candidates(
        self, queries: np.ndarray, labels: np.ndarray, wanted: int, needed: int
    ) -> np.ndarray:
        """Return (n, wanted) rows of near points with another label than the query's, or -1."""
        reduced = self._reduce(queries)
        rows = np.full((len(queries), wanted), -1, np.int32)
        asking, probes = np.arange(len(queries)), _PROBED_CELLS
        while len(asking):
            probes = min(probes, len(self.cells))
            for block in blocks(len(asking), probes * _CELL_CAPACITY):
                these = asking[block]
                rows[these] = self._probe(reduced[these], labels[these], probes, wanted)
            if probes == len(self.cells):
                break
            # A large shoot fills its own photos' cells, so those look further.
            asking, probes = asking[(rows[asking] >= 0).sum(axis=1) < needed], 4 * probes
        return rows

    def _probe(
        self, queries: np.ndarray, labels: np.ndarray, probes: int, wanted: int
    ) -> np.ndarray:
        """Search each query's nearest cells, with one matrix product for each cell."""
        near = np.argpartition(_relative_distances(queries, self.centres), probes - 1)[:, :probes]
        distances = np.full((near.size, _CELL_CAPACITY), np.inf, np.float32)
        order = near.ravel().argsort()
        cells, starts = np.unique(near.ravel()[order], return_index=True)
        for cell, slots in zip(cells, np.split(order, starts[1:]), strict=True):
            (points, theirs), asking = self.cells[cell], slots // probes
            found = _relative_distances(queries[asking], points)
            found[labels[asking, None] == theirs] = np.inf
            distances[slots, : len(points)] = found
        shape = len(queries), -1
        return smallest(distances.reshape(shape), wanted, self.rows[near].reshape(shape)).rows


def _relative_distances(queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return (n, p) squared distances, less each query's own squared length."""
    distances = (-2 * queries) @ points.T
    distances += np.einsum("pd,pd->p", points, points)
    return distances


def _nearest_centres(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    parts = blocks(len(points), len(centres))
    return np.concatenate([_relative_distances(points[p], centres).argmin(axis=1) for p in parts])


def _k_means(points: np.ndarray, count: int) -> np.ndarray:
    """Return (count, d) centres, by Lloyd's algorithm from the first of the shuffled points."""
    centres = points[:count].copy()
    for _ in range(10):
        owners = _nearest_centres(points, centres)
        members = csr_array((np.ones(len(points)), (owners, np.arange(len(points)))))
        used = np.unique(owners)
        centres[used] = (members @ points)[used] / np.bincount(owners)[used, None]
    return centres
