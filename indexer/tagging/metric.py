"""The weighted distance of the group-sparsity paper, as a plain Euclidean one.

    d(a, b) = Σⱼ wⱼ (aⱼ − bⱼ)²,    wⱼ ≥ 0

The paper writes (t − f)·w, which changes sign with the order of the photos; a distance needs the
size of each difference. With squares and non-negative weights, scaling each dimension by √wⱼ turns
the search into a matrix product. Histograms enter by their square roots (Hellinger's distance),
so that their fullest bins do not decide alone.
"""

from collections.abc import Mapping

import numpy as np

from indexer.tagging.neighbours import blocks

Features = Mapping[str, np.ndarray]
Weights = dict[str, np.ndarray]
"""Group name to (d,) float32 weights. A pruned group is absent."""

EMBEDDING = "embedding"
"""The one group that is not made of counts or magnitudes."""


def coordinates(group: str, values: np.ndarray) -> np.ndarray:
    """Return a group's (n, d) values as the distance compares them."""
    if group == EMBEDDING:
        return np.asarray(values)
    # The HPM paper's distance compares CPAM counts by their ratio.
    return np.log(values + 0.5) if group == "cpam" else np.sqrt(values)


def equal_weights(features: Features) -> Weights:
    """Return weights under which each group puts two random photos at a mean distance of one."""
    weights = {}
    for group, values in features.items():
        sample = coordinates(group, values[:: len(values) // 5_000 + 1])
        mean_distance = 2 * float(sample.var(axis=0).sum()) if len(sample) else 0
        weight = 1 / mean_distance if mean_distance > 1e-8 else 1
        weights[group] = np.full(values.shape[1], weight, np.float32)
    return weights


def project(features: Features, weights: Weights) -> np.ndarray:
    """Return (n, D) float32 points whose squared Euclidean distance is the weighted one.

    Dimensions with no weight are dropped, and groups with none are never read.
    """
    kept = {group: np.flatnonzero(values) for group, values in weights.items()}
    scale = np.sqrt(np.concatenate([weights[group][kept[group]] for group in kept]))
    points = np.empty((len(features[next(iter(kept))]), len(scale)), np.float32)
    for block in blocks(*points.shape):
        parts = [coordinates(g, features[g][block].take(kept[g], axis=1)) for g in kept]
        np.multiply(np.hstack(parts), scale, out=points[block])
    return points
