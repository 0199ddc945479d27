"""Non-negative factorisation of the photo-tag matrix (the HPM paper's equation 4).

    minimise ½‖V − H W‖²   over H ≥ 0 (photos × topics) and W ≥ 0 (topics × tags)

The paper solves it by projected gradients from a random start. We use scikit-learn's coordinate
descent from a singular-vector start, which reaches the same kind of minimum much sooner.
"""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array


class Factors(NamedTuple):
    photos: np.ndarray
    """(n, rank) how much of each topic a photo has."""
    tags: np.ndarray
    """(rank, m) how much of each tag a topic has."""

    def error(self, tags: csr_array) -> float:
        """Return ½‖V − H W‖², without forming the product."""
        photos, topics = self.photos.astype(float), self.tags.astype(float)
        shared = np.sum((tags @ topics.T) * photos)
        product = np.sum((photos.T @ photos) * (topics @ topics.T))
        return float(tags.power(2).sum() - 2 * shared + product) / 2

    def topics(self, tags: int, photos: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return the columns and rows of each topic's top tags and photos, largest topic first."""
        sizes = self.photos.sum(axis=0) * self.tags.sum(axis=1)
        return [
            (_top(self.tags[topic], tags), _top(self.photos[:, topic], photos))
            for topic in _top(sizes, len(sizes))
        ]


def _top(values: np.ndarray, count: int) -> np.ndarray:
    best = np.argsort(-values, kind="stable")[:count]
    return best[values[best] > 0]


def factorise(tags: csr_array, rank: int, iterations: int = 20) -> Factors:
    """Return factors of (n, m) `tags`. The rank is lowered to n or m where those are smaller."""
    n, m = tags.shape
    if not tags.count_nonzero():
        return Factors(np.zeros((n, 0), np.float32), np.zeros((0, m), np.float32))
    # Slow to load, and most runs of the indexer factorise nothing.
    from sklearn.decomposition import non_negative_factorization
    from sklearn.exceptions import ConvergenceWarning

    # As in the paper, a fixed number of iterations ends the descent.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        photos, topics, _ = non_negative_factorization(
            tags, n_components=min(rank, n, m), init="nndsvd", max_iter=iterations, random_state=0
        )
    return Factors(np.nan_to_num(photos), np.nan_to_num(topics))
