"""The hybrid probabilistic model (Zhou, Cheung, Qiu and Xue, 2011; their equation 10).

    score(w) = log P(x | w) + Σ log P(u | w) + α log P(w)      over the given tags u

The paper has α = 1. Per-word measures reward rare words, so we let validation choose α with the
bandwidth, separately for photos with no, one and more given tags, and then NMF's rank.
"""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Literal, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_softmax

from indexer.tagging.base import PhotoSet, Tagger, Vocabulary
from indexer.tagging.correlation import (
    given_evidence,
    jelinek_mercer_correlation,
    laplace_correlation,
    nmf_correlation,
)
from indexer.tagging.density import tag_density, typical_gap
from indexer.tagging.distances import EqualContribution, Standardised
from indexer.tagging.neighbours import Neighbours
from indexer.tagging.validation import (
    ANNOTATION_LENGTH,
    annotation_f1,
    draw_given,
    hold_out,
    tagged_sample,
)

NEIGHBOURS = 200
RANKS = (80, 160, 240)
_BANDWIDTHS = (0.7, 0.35, 0.5, 1)
"""In units of `typical_gap`. In every grid the first value stands when nothing does better."""
_PRIORS = (0.5, 0, 1)
_FLOORS = (1e-3, 1e-2)
_DRAWS = 3
_LEAST_DENSITY = 1e-7


class Settings(NamedTuple):
    bandwidth: float
    prior: float
    floor: float
    f1: float
    """What they reached in validation."""


class Hpm(Tagger):
    """The Gaussian kernel and the other smoothings are the paper's baselines."""

    def __init__(
        self,
        kernel: Literal["l1", "gaussian"] = "l1",
        smoothing: Literal["nmf", "laplace", "jelinek-mercer"] = "nmf",
        ranks: Sequence[int] = RANKS,
    ) -> None:
        self.kernel = kernel
        self.smoothing = smoothing
        self.ranks = ranks

    def fit(self, photos: PhotoSet, vocabulary: Vocabulary) -> Self:
        photos = tagged_sample(photos, len(photos))
        self.search_ = (EqualContribution if self.kernel == "l1" else Standardised)(photos.features)
        self.tags_ = photos.tags

        kept, held = hold_out(len(photos))
        validation = photos.take(held)
        rows = np.arange(len(photos))
        neighbours = self.search_.nearest(validation.features, NEIGHBOURS, (held, rows))
        trial = _Trial(neighbours, validation.tags, photos.tags)

        estimators = {
            "nmf": [partial(nmf_correlation, rank=rank) for rank in self.ranks],
            "laplace": [laplace_correlation],
            "jelinek-mercer": [jelinek_mercer_correlation],
        }[self.smoothing]
        correlations = (estimate(photos.tags[kept]) for estimate in estimators)
        results = [[trial.best(count, each) for count in (1, 2)] for each in correlations]
        best = int(np.argmax([one.f1 + more.f1 for one, more in results]))
        self.correlation_ = estimators[best](photos.tags)
        self.settings_ = [trial.best(0, self.correlation_), *results[best]]
        return self

    def score(self, photos: PhotoSet) -> np.ndarray:
        neighbours = self.search_.nearest(photos.features, NEIGHBOURS)
        scores = np.empty(photos.tags.shape, np.float32)
        counts = np.minimum(np.diff(photos.tags.indptr), len(self.settings_) - 1)
        for count, settings in enumerate(self.settings_):
            rows = np.flatnonzero(counts == count)
            theirs = Neighbours(neighbours.rows[rows], neighbours.distances[rows])
            scores[rows] = (
                _log_density(theirs, self.tags_, settings.bandwidth)
                + _prior_shift(self.tags_, settings.prior)
                + given_evidence(photos.tags[rows], self.correlation_, settings.floor)
            )
        return scores

    def retrieval_score(self, photos: PhotoSet) -> np.ndarray:
        """The posterior, with the constants that a ranking within one photo can ignore."""
        return log_softmax(self.score(photos), axis=1)


def _log_density(neighbours: Neighbours, tags: csr_array, bandwidth: float) -> np.ndarray:
    """log P(x | w) + log P(w), up to a constant for each photo."""
    return np.log(tag_density(neighbours, tags, bandwidth).toarray() + _LEAST_DENSITY)


def _prior_shift(tags: csr_array, prior: float) -> np.ndarray:
    return (prior - 1) * np.log(np.maximum(tags.sum(axis=0), 1))


class _Trial:
    """Held-out photos, their tags and their neighbours, on which settings are tried."""

    def __init__(self, neighbours: Neighbours, truth: csr_array, tags: csr_array) -> None:
        self.truth = truth
        self.tags = tags
        gap = typical_gap(neighbours)
        self.densities = {h * gap: _log_density(neighbours, tags, h * gap) for h in _BANDWIDTHS}

    def best(self, count: int, correlation: np.ndarray) -> Settings:
        """The settings with the highest F1 when `count` tags are given."""
        draws = [draw_given(self.truth, count, seed) for seed in range(_DRAWS if count else 1)]
        tried = []
        for floor in _FLOORS:
            evidence = [given_evidence(given, correlation, floor) for given in draws]
            for bandwidth, prior in product(self.densities, _PRIORS):
                seen = self.densities[bandwidth] + _prior_shift(self.tags, prior)
                f1 = [
                    annotation_f1(seen + told, self.truth, given, ANNOTATION_LENGTH - count)
                    for given, told in zip(draws, evidence, strict=True)
                ]
                tried.append(Settings(bandwidth, prior, floor, float(np.mean(f1))))
        return max(tried, key=lambda settings: settings.f1)
