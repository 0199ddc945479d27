"""From the terms of all evidence to the log-odds that a tag is true of a photo.

    log-odds = Σ term · (WEIGHTS[term] · traits of the tag)

`WEIGHTS` is one logistic regression, fitted to what is true of validation photos, not to what
their owners happened to type (`python -m benchmarks.combination`). A tag's traits are measured
on its left-out examples, so the weights follow how well, and how thoroughly, it was taught.
"""

import numpy as np
from scipy.special import expit

from indexer.tagging.completion.evidence.base import Measures, Terms

MAX_CONFIDENCE = 0.999
"""No machine tag is as sure as the owner's."""
WEIGHTS = {
    "bias": (-1.95, -1.83, 0.21, 0.03, -2.81),
    "text": (0.93, -0.37, -0.09, 0.0, -0.46),
    "linear": (0.1, -0.3, -0.03, 0.9, 0.21),
    "density": (0.59, -0.07, 0.03, 0.11, 0.17),
    "regression": (0.47, 0.07, -0.63, -0.12, 0.84),
    "transfer": (0.3, 0.43, 0.05, -0.21, 0.3),
    "given": (0.16, 0.1, -0.01, 0.04, -0.05),
}
_REJECTION = 5.0
_DISTRUST = 30.0
"""How fast the word alone loses its say, as the owner's tagging gets thorough."""


def thoroughness(measures: Measures, counts: np.ndarray, tagged: float) -> np.ndarray:
    """Return how often a user tag is also on its photo's look-alikes, and the `tagged` share.

    Both are rounded, since every confidence depends on them.
    """
    agreement = measures["agreement"] @ counts / (counts.sum() + 100)
    return np.array([round(25 * agreement) / 25, round(8 * tagged) / 8])


def traits(measures: Measures, counts: np.ndarray, tagged: int, thorough: np.ndarray) -> np.ndarray:
    """Return (c, traits) for tags with those counts among so many `tagged` photos.

    The last column is no trait, but the log-odds from which the word alone gives a photo the tag.
    """
    ones, agreement, share = np.ones(len(counts)), *thorough
    return np.column_stack(
        [
            ones,
            3 / (3 + counts),
            np.log((counts + 1) / (tagged + 100)),
            np.round(1 - measures["trust"], 1),
            ones * 3 * agreement,
            _DISTRUST * max(agreement * share - 0.1, 0) * np.clip((counts - 1) / 7, 0, 1),
        ]
    ).astype(np.float32)


def weigh(terms: Terms, traits: np.ndarray) -> Terms:
    """Return what each term adds to the (n, c) log-odds of tags with those traits."""
    if "word" not in terms:
        return terms
    parts = {"bias": np.ones((1, 1), np.float32), **terms}
    word, rejections = parts.pop("word") - traits[:, -1], parts.pop("rejections")
    for name in WEIGHTS.keys() & parts.keys():
        parts[name] = parts[name] * (traits[:, :-1] @ np.array(WEIGHTS[name], np.float32))
    learnt, taught = sum(parts.values()), traits[:, 1] < 1
    # What the word finds by itself stays above one half, so confirming a photo loses no other.
    wanted = np.where(word > 0, np.maximum(learnt, expit(learnt)), learnt)
    parts["text"] += np.where(taught, wanted, word) - learnt
    return parts | {"rejections": _REJECTION * rejections}
