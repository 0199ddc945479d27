"""The geometry of one library's photos, learnt from their pixels and never from their tags.

A photo's vector x is its embedding or, without one, the principal components of its classic
features. With μ and Σ the library's mean and covariance,

    whitened(x) = (Σ + λ)^−½ (x − μ)
"""

import numpy as np
from scipy.linalg import eigh

from indexer.tagging.completion.stamps import changed, digest, padded
from indexer.tagging.completion.training_set import TrainingSet, spaced
from indexer.tagging.metric import EMBEDDING, Features, coordinates, equal_weights
from indexer.tagging.neighbours import blocks

_SAMPLE, _CLASSIC_SAMPLE = 20_000, 3_000
"""How many photos μ and Σ are estimated from, and the classic features' principal axes."""
_COMPONENTS, _COMPONENTS_BESIDE_EMBEDDING = 256, 48
_NEIGHBOUR_RIDGE = 10.0
"""Look-alikes are best found with only the strongest axes toned down."""
_CLASSIC_SHARE = 0.2
"""The share of the distance between look-alikes that is colour and texture."""


class Space:
    """Attributes that end in `_` are learnt, and are kept while their stamps hold."""

    stamp_ = rows_ = np.zeros(1, np.uint64)
    reduced_: np.ndarray
    """(n, r) the principal components of the photos' classic features."""

    def fit(self, data: TrainingSet) -> None:
        self.data, features = data, data.photos.features
        self.embedded = EMBEDDING in features
        # Beside the embedding, classic features serve only to find tagged look-alikes.
        needed = not self.embedded or data.examples.nnz
        self.classic = sorted(set(features) - {EMBEDDING}) if needed else []
        self.sample = spaced(data.settled, _SAMPLE)
        stamp = digest(data.stamps.rows[self.sample].sum(), len(self.classic))
        if stale := stamp != self.stamp_:
            self._fit_reduction(spaced(self.sample, _CLASSIC_SAMPLE))
        rows = digest(data.stamps.rows, stamp)
        self.reduced_ = padded(self.reduced_, len(rows))
        new = changed(rows, self.rows_)
        for block in blocks(len(new), 4_000):
            self.reduced_[new[block]] = self._reduce(features, new[block])
        self.vectors = features[EMBEDDING] if self.embedded else self.reduced_
        if stale:
            vectors = self.vectors[self.sample]
            self.mean_ = vectors.mean(axis=0)
            vectors -= self.mean_
            variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
            self.variances_, self.axes_ = np.maximum(variances[::-1], 1e-12), axes[:, ::-1].copy()
        self.stamp_, self.rows_ = stamp, rows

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
        scales, share = self.scales(_NEIGHBOUR_RIDGE), _CLASSIC_SHARE
        points = unit((vectors - self.mean_) @ self.axes_[:, :_COMPONENTS] * scales[:_COMPONENTS])
        if not self.embedded:
            return points
        return unit(np.hstack([points * (1 - share) ** 0.5, unit(reduced) * share**0.5]))

    def _fit_reduction(self, rows: np.ndarray) -> None:
        """Find the principal axes of the classic groups, each of which counts equally."""
        features = self.data.photos.features
        weights = equal_weights({group: features[group][rows] for group in self.classic})
        points = self._coordinates(features, rows)
        self.classic_mean_, self.classic_axes_ = points.mean(axis=0), np.zeros((0, 0), np.float32)
        if self.classic:
            scales = np.sqrt(np.concatenate(list(weights.values())))
            rank = _COMPONENTS_BESIDE_EMBEDDING if self.embedded else _COMPONENTS
            axes = _principal_axes((points - self.classic_mean_) * scales, min(rank, *points.shape))
            self.classic_axes_ = axes * scales[:, None]
        self.reduced_ = np.zeros((0, self.classic_axes_.shape[1]), np.float32)

    def _reduce(self, features: Features, rows: np.ndarray) -> np.ndarray:
        return (self._coordinates(features, rows) - self.classic_mean_) @ self.classic_axes_

    def _coordinates(self, features: Features, rows: np.ndarray) -> np.ndarray:
        groups = (coordinates(group, features[group][rows]) for group in self.classic)
        return np.hstack([np.zeros((len(rows), 0), np.float32), *groups])


def _principal_axes(centred: np.ndarray, rank: int) -> np.ndarray:
    """Return (d, rank) axes, largest first. One that the photos do not span is all zeros."""
    if len(centred) < centred.shape[1]:  # The other Gram matrix is smaller.
        return unit(_principal_axes(centred.T, rank).T @ centred).T
    size = centred.shape[1]
    variances, axes = eigh(centred.T @ centred, subset_by_index=(size - rank, size - 1))
    return (axes * (variances > 1e-6 * variances[-1]))[:, ::-1].copy()


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
