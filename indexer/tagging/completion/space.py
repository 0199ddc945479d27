"""The geometry of one library's photos, learnt from all of them, tagged or not.

A photo's vector x is its embedding or, without one, the principal components of its classic
features. With μ and Σ the library's mean and covariance,

    whitened(x) = (Σ + λ)^−½ (x − μ)

λ grows as the library shrinks, so that a few photos are compared much as they are.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from indexer.tagging.completion.lesson import spaced
from indexer.tagging.metric import EMBEDDING, Features, Weights, equal_weights, project

_SAMPLE = 20_000
_CLASSIC_SAMPLE = 4_000
_COMPONENTS = 256
_RIDGE = 0.05
_NEIGHBOUR_RIDGE = 10
"""Neighbours are best found with only the strongest axes toned down."""


@dataclass(frozen=True)
class Space:
    groups: Weights
    reduction: np.ndarray
    """The classic groups' scales and (D, d) principal axes. Empty if there is an embedding."""
    mean: np.ndarray
    axes: np.ndarray
    variances: np.ndarray
    """(d, d) and (d,): Σ's eigenvectors and eigenvalues, largest first."""
    size: int
    """How many photos these were estimated from."""

    @classmethod
    def learn(cls, features: Features, rows: np.ndarray) -> Self:
        groups: Weights = {}
        reduction = np.zeros((0, 0), np.float32)
        if EMBEDDING in features:
            vectors = features[EMBEDDING][spaced(rows, _SAMPLE)]
        else:
            from sklearn.utils.extmath import randomized_svd  # Slow to load.

            sample = take(features, spaced(rows, _CLASSIC_SAMPLE))
            groups = equal_weights(sample)
            points = project(sample, groups)
            rank = min(_COMPONENTS, *points.shape)
            reduction = randomized_svd(points - points.mean(axis=0), rank, random_state=0)[2].T
            vectors = points @ reduction
        mean = vectors.mean(axis=0)
        centred = vectors - mean
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        variances = np.maximum(variances[::-1], 1e-12)
        return cls(groups, reduction, mean, axes[:, ::-1].copy(), variances, len(vectors))

    def vectors(self, features: Features, rows: np.ndarray) -> np.ndarray:
        """(n, d) the vectors of those rows."""
        if not self.groups:
            return features[EMBEDDING][rows]
        return project(take(features, rows), self.groups) @ self.reduction

    @cached_property
    def _neighbour_axes(self) -> np.ndarray:
        return (self.axes * self._scales(_NEIGHBOUR_RIDGE))[:, :_COMPONENTS].copy()

    @cached_property
    def whitener(self) -> np.ndarray:
        """(d, d) such that whitened(x) = (x − μ) · whitener."""
        return self.axes * self._scales(_RIDGE + len(self.mean) / self.size)

    @cached_property
    def whitened_variances(self) -> np.ndarray:
        return self.variances * (self.whitener**2).sum(axis=0)

    def whiten(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.mean) @ self.whitener

    def points(self, vectors: np.ndarray) -> np.ndarray:
        """Unit vectors among which to look for neighbours.

        Centring before normalising keeps plain photos from being everyone's neighbour.
        """
        points = (vectors - self.mean) @ self._neighbour_axes
        return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)

    def variance_along(self, direction: np.ndarray) -> float:
        return float((direction @ self.axes) ** 2 @ self.variances)

    def _scales(self, ridge: float) -> np.ndarray:
        return (self.variances + ridge * self.variances.mean()) ** -0.5


def take(features: Features, rows: np.ndarray | slice) -> dict[str, np.ndarray]:
    return {group: values[rows] for group, values in features.items()}
