"""HPM's kernel density of a photo under each tag (equations 13 and 14), from its neighbours.

    P(x|w) P(w)  ∝  Σ exp(−d(x, xᵢ) / h)   over the photos i tagged w

`Neighbours.vote` takes that sum. Each photo's weights are scaled to add up to one, which leaves
its ranking of the tags as in the paper, and lets the sums be compared between photos.
"""

import numpy as np

from indexer.tagging.neighbours import Neighbours


def kernel_weights(distances: np.ndarray, bandwidth: float) -> np.ndarray:
    """Return (n, k) weights for sorted distances. A row sums to 1, or to 0 with no neighbour."""
    closest = np.nan_to_num(distances[:, :1], posinf=0)
    weights = np.exp((closest - distances) / bandwidth)
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)


def typical_gap(neighbours: Neighbours, rank: int = 10) -> float:
    """Return how much farther the tenth neighbour usually is than the first."""
    distances = neighbours.first(rank).distances
    gaps = np.nan_to_num(distances, posinf=0).max(axis=1, initial=0) - distances[:, 0]
    gaps = gaps[gaps > 0]
    return float(np.median(gaps)) if len(gaps) else 1.0
