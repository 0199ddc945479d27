"""The distances that the papers give each feature group, combined with equal weights.

    cpam        Σ |a − b| / (1 + a + b)            the HPM paper's equation 11
    hog         Σ |a − b|
    lab         Σ (a − b) log(a / b)               Kullback-Leibler, both ways
    embedding   Σ (a − b)²
    the rest    Σ (a − b)² / (a + b)               χ²

Most are no matrix product. So a few hundred candidates are found under the Euclidean distance of
`metric`, which orders photos much alike, and only those are measured. This takes the place of the
HPM paper's k-d tree, which is no quicker than a scan in so many dimensions.
"""

import numpy as np

from indexer.tagging.metric import EMBEDDING, Features, equal_weights, project
from indexer.tagging.neighbours import Neighbours, blocks, nearest, smallest

_EMPTY_BIN = np.float32(1e-4)
_CANDIDATES = 4


def group_distance(group: str, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the distance along the last axis of two arrays that broadcast."""
    difference = a - b
    if group == "cpam":
        terms = np.abs(difference) / (1 + a + b)
    elif group == "hog":
        terms = np.abs(difference)
    elif group.startswith("lab"):
        terms = difference * np.log((a + _EMPTY_BIN) / (b + _EMPTY_BIN))
    elif group == EMBEDDING:
        terms = difference**2
    else:
        terms = difference**2 / (a + 1e-12 + b)
    return terms.sum(axis=-1)


class EqualContribution:
    """A search among some photos, in which every group's mean distance is one."""

    def __init__(self, features: Features) -> None:
        self.features = features
        self.weights = equal_weights(features)
        self.points = project(features, self.weights)
        photos = len(self.points)
        a, b = np.random.default_rng(0).integers(photos or 1, size=(2, 2_000 if photos else 0))
        self.means = {
            group: float(group_distance(group, values[a], values[b]).sum()) / 2_000 or 1
            for group, values in features.items()
        }

    def nearest(
        self, queries: Features, k: int, apart: tuple[np.ndarray, np.ndarray] | None = None
    ) -> Neighbours:
        """Return each query's k nearest photos. `apart` is as in `neighbours.nearest`."""
        count = min(_CANDIDATES * k, len(self.points))
        rows = nearest(project(queries, self.weights), self.points, count, apart=apart).rows
        distances = np.where(rows < 0, np.inf, 0).astype(np.float32)
        for group, values in self.features.items():
            # Small blocks keep the temporary arrays in the processor's cache.
            for block in blocks(len(rows), 64 * count * values.shape[1]):
                measured = group_distance(group, queries[group][block, None], values[rows[block]])
                distances[block] += measured / self.means[group]
        return smallest(distances, k, rows)


class Standardised:
    """A search by squared distance in standard deviations: the exponent of a Gaussian kernel."""

    def __init__(self, features: Features) -> None:
        self.groups = tuple(features)
        values = np.hstack([features[group] for group in self.groups])
        self.deviation = values.std(axis=0) + 1e-6 if len(values) else 1
        self.points = values / self.deviation

    def nearest(
        self, queries: Features, k: int, apart: tuple[np.ndarray, np.ndarray] | None = None
    ) -> Neighbours:
        """Return each query's k nearest photos. `apart` is as in `neighbours.nearest`."""
        values = np.hstack([queries[group] for group in self.groups])
        return nearest(values / self.deviation, self.points, k, apart=apart)
