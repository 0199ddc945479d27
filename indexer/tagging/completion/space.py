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
from scipy.linalg import eigh

from indexer.tagging.completion.lesson import spaced
from indexer.tagging.metric import EMBEDDING, Features, Weights, equal_weights, project

_SAMPLE = 20_000
_CLASSIC_SAMPLE = 3_000
_COMPONENTS = 256
_COMPONENTS_BESIDE_EMBEDDING = 48
_CLASSIC_SHARE = 0.2
"""Of the distance between neighbours. Colour and texture tell apart what the embedding lumps."""
_RIDGE = 1.0
_NEIGHBOUR_RIDGE = 10
"""Neighbours are best found with only the strongest axes toned down."""


@dataclass(frozen=True)
class Reduction:
    """The leading principal components of the classic groups."""

    groups: Weights
    mean: np.ndarray
    axes: np.ndarray

    @classmethod
    def learn(cls, features: Features, rows: np.ndarray) -> Self:
        classic = {group: values for group, values in features.items() if group != EMBEDDING}
        if not classic:
            return cls({}, np.zeros(0, np.float32), np.zeros((0, 0), np.float32))
        sample = take(classic, spaced(rows, _CLASSIC_SAMPLE))
        groups = equal_weights(sample)
        points = project(sample, groups)
        mean = points.mean(axis=0)
        rank = _COMPONENTS_BESIDE_EMBEDDING if EMBEDDING in features else _COMPONENTS
        return cls(groups, mean, _principal_axes(points - mean, min(rank, *points.shape)))

    def apply(self, features: Features, rows: np.ndarray) -> np.ndarray:
        """(n, r) the components of those rows."""
        if not self.groups:
            return np.zeros((len(rows), 0), np.float32)
        classic = {group: features[group][rows] for group in self.groups}
        return (project(classic, self.groups) - self.mean) @ self.axes


@dataclass(frozen=True)
class Space:
    embedded: bool
    reduction: Reduction
    mean: np.ndarray
    axes: np.ndarray
    variances: np.ndarray
    """(d, d) and (d,): Σ's eigenvectors and eigenvalues, largest first."""
    size: int
    """How many photos these were estimated from."""

    @classmethod
    def learn(cls, features: Features, rows: np.ndarray, *, neighbours: bool = True) -> Self:
        """Where no `neighbours` will be looked for, the embedding alone is enough."""
        embedded = EMBEDDING in features
        reduction = Reduction.learn(features if neighbours or not embedded else {}, rows)
        if embedded:
            vectors = features[EMBEDDING][spaced(rows, _SAMPLE)]
        else:
            vectors = reduction.apply(features, spaced(rows, _CLASSIC_SAMPLE))
        mean = vectors.mean(axis=0)
        centred = vectors - mean
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        variances = np.maximum(variances[::-1], 1e-12)
        return cls(embedded, reduction, mean, axes[:, ::-1].copy(), variances, len(vectors))

    @cached_property
    def whitener(self) -> np.ndarray:
        """(d, d) such that whitened(x) = (x − μ) · whitener."""
        return self.axes * self._scales(_RIDGE + len(self.mean) / self.size)

    @cached_property
    def whitened_variances(self) -> np.ndarray:
        return self.variances * (self.whitener**2).sum(axis=0)

    def whiten(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.mean) @ self.whitener

    def points(self, vectors: np.ndarray, reduced: np.ndarray) -> np.ndarray:
        """Unit vectors among which to look for neighbours.

        Centring before normalising keeps plain photos from being everyone's neighbour.
        """
        points = unit((vectors - self.mean) @ self._neighbour_axes)
        if not self.embedded:
            return points
        parts = points * (1 - _CLASSIC_SHARE) ** 0.5, unit(reduced) * _CLASSIC_SHARE**0.5
        return unit(np.hstack(parts))

    @cached_property
    def _neighbour_axes(self) -> np.ndarray:
        return (self.axes * self._scales(_NEIGHBOUR_RIDGE))[:, :_COMPONENTS].copy()

    def _scales(self, ridge: float) -> np.ndarray:
        return (self.variances + ridge * self.variances.mean()) ** -0.5


def _principal_axes(centred: np.ndarray, rank: int) -> np.ndarray:
    """(d, rank), largest first, from the smaller of the two Gram matrices."""
    if len(centred) < centred.shape[1]:
        return unit(_principal_axes(centred.T, rank).T @ centred).T
    size = centred.shape[1]
    return eigh(centred.T @ centred, subset_by_index=(size - rank, size - 1))[1][:, ::-1].copy()


def take(features: Features, rows: np.ndarray | slice) -> dict[str, np.ndarray]:
    return {group: values[rows] for group, values in features.items()}


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
