"""The geometry of one library's photos, learnt from their pixels and never from their tags.

A photo's vector x is its embedding or, without one, the principal components of its classic
features. With μ and Σ the library's mean and covariance,

    whitened(x) = (Σ + λ)^−½ (x − μ)

λ grows as the library shrinks, so that a few photos are compared much as they are.
"""

import numpy as np
from scipy.linalg import eigh

from indexer.tagging.completion.settings import CompletionSettings
from indexer.tagging.completion.stamps import changed, digest, padded
from indexer.tagging.completion.training_set import TrainingSet, spaced
from indexer.tagging.metric import EMBEDDING, Features, equal_weights, project
from indexer.tagging.neighbours import blocks

_CLASSIC_SAMPLE = 3_000
_COMPONENTS = 256
_COMPONENTS_BESIDE_EMBEDDING = 48


class Space:
    """Attributes that end in `_` are learnt, and are kept while their stamps hold."""

    def __init__(self, settings: CompletionSettings) -> None:
        self.settings = settings
        self.stamp_ = self.rows_ = np.zeros(1, np.uint64)
        self.reduced_ = np.zeros((0, 0), np.float32)
        """(n, r) the principal components of the photos' classic features."""

    def fit(self, data: TrainingSet) -> None:
        self.features = features = data.photos.features
        self.embedded = EMBEDDING in features
        # Beside the embedding, classic features serve only to find tagged look-alikes.
        needed = not self.embedded or data.examples.nnz
        self.classic = sorted(set(features) - {EMBEDDING}) if needed else []
        self.sample = spaced(data.settled, self.settings.sample)
        stamp = digest(data.stamps.rows[self.sample].sum(), len(self.classic))
        if stale := stamp != self.stamp_:
            self._fit_reduction()
        rows = digest(data.stamps.rows, stamp)
        self.reduced_ = padded(self.reduced_, len(rows))
        new = changed(rows, self.rows_)
        for block in blocks(len(new), 4_000):
            self.reduced_[new[block]] = self._reduce(features, new[block])
        if stale:
            vectors = self.vectors[self.sample]
            self.mean_ = vectors.mean(axis=0)
            vectors -= self.mean_
            variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
            self.variances_, self.axes_ = np.maximum(variances[::-1], 1e-12), axes[:, ::-1].copy()
        self.stamp_, self.rows_ = stamp, rows

    @property
    def vectors(self) -> np.ndarray:
        """(n, d) of the library's own photos, perhaps memory-mapped."""
        return self.features[EMBEDDING] if self.embedded else self.reduced_

    def describe(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """Return the vectors and the classic components of photos from outside the library."""
        reduced = self._reduce(features, np.arange(len(next(iter(features.values())))))
        return features[EMBEDDING] if self.embedded else reduced, reduced

    def scales(self, ridge: float) -> np.ndarray:
        """Return (d,) (Σ + λ)^−½ along `axes_`, with λ in units of the mean variance."""
        return (self.variances_ + ridge * self.variances_.mean()) ** -0.5

    def points(self, vectors: np.ndarray, reduced: np.ndarray) -> np.ndarray:
        """Return unit vectors among which to look for neighbours.

        Centring before normalising keeps plain photos from being everyone's neighbour.
        """
        scales, share = self.scales(self.settings.neighbour_ridge), self.settings.classic_share
        points = unit((vectors - self.mean_) @ self.axes_[:, :_COMPONENTS] * scales[:_COMPONENTS])
        if not self.embedded:
            return points
        return unit(np.hstack([points * (1 - share) ** 0.5, unit(reduced) * share**0.5]))

    def _fit_reduction(self) -> None:
        self.classic_axes_ = np.zeros((0, 0), np.float32)
        if self.classic:
            rows = spaced(self.sample, _CLASSIC_SAMPLE)
            sample = {group: self.features[group][rows] for group in self.classic}
            weights = equal_weights(sample)
            points = project(sample, weights)
            self.group_weights_ = np.array([each[0] for each in weights.values()])
            self.classic_mean_ = points.mean(axis=0)
            rank = min(
                _COMPONENTS_BESIDE_EMBEDDING if self.embedded else _COMPONENTS, *points.shape
            )
            self.classic_axes_ = _principal_axes(points - self.classic_mean_, rank)
        self.reduced_ = np.zeros((0, self.classic_axes_.shape[1]), np.float32)

    def _reduce(self, features: Features, rows: np.ndarray) -> np.ndarray:
        if not self.classic:
            return np.zeros((len(rows), 0), np.float32)
        values = {group: features[group][rows] for group in self.classic}
        pairs = zip(self.classic, self.group_weights_, strict=True)
        weights = {group: np.full(values[group].shape[1], weight) for group, weight in pairs}
        return (project(values, weights) - self.classic_mean_) @ self.classic_axes_


def _principal_axes(centred: np.ndarray, rank: int) -> np.ndarray:
    """Return (d, rank) axes, largest first, from the smaller of the two Gram matrices."""
    if len(centred) < centred.shape[1]:
        return unit(_principal_axes(centred.T, rank).T @ centred).T
    size = centred.shape[1]
    return eigh(centred.T @ centred, subset_by_index=(size - rank, size - 1))[1][:, ::-1].copy()


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
