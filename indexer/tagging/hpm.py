"""The hybrid probabilistic model (Zhou, Cheung, Qiu and Xue, 2011; their equation 10).

    score(w) = log P(x | w) + Σ log P(u | w) + α log P(w)      over the given tags u

The paper has α = 1. Per-word measures reward rare words, so we let validation choose α with the
bandwidth, and choose both again for photos with given tags, along with NMF's rank.
"""

from collections.abc import Iterator, Sequence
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
RANKS = (40, 80, 160)
_BANDWIDTHS = (0.7, 0.35, 0.5, 1, 1.4)
"""In units of `typical_gap`. In every grid the first value stands when nothing does better."""
_PRIORS = (0.5, 0, 0.25, 0.75, 1)
_FLOORS = (1e-3, 1e-2, 1e-4)
_LEAST_DENSITY = 1e-7


class Settings(NamedTuple):
    bandwidth: float
    prior: float
    floor: float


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
        self.alone_ = trial.best(0, None)[1]

        estimators = {
            "nmf": [partial(nmf_correlation, rank=rank) for rank in self.ranks],
            "laplace": [laplace_correlation],
            "jelinek-mercer": [jelinek_mercer_correlation],
        }[self.smoothing]
        results = [trial.best(1, estimate(photos.tags[kept])) for estimate in estimators]
        best = int(np.argmax([f1 for f1, _ in results]))
        self.helped_ = results[best][1]
        self.correlation_ = estimators[best](photos.tags)
        return self

    def score(self, photos: PhotoSet) -> np.ndarray:
        neighbours = self.search_.nearest(photos.features, NEIGHBOURS)
        alone, helped = (
            _log_density(neighbours, self.tags_, settings.bandwidth)
            + _prior_shift(self.tags_, settings.prior)
            for settings in (self.alone_, self.helped_)
        )
        helped += given_evidence(photos.tags, self.correlation_, self.helped_.floor)
        return np.where(photos.tags.sum(axis=1)[:, None] > 0, helped, alone)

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

    def best(self, count: int, correlation: np.ndarray | None) -> tuple[float, Settings]:
        """The highest F1 with `count` tags given, and its settings."""
        return max(self._results(count, correlation), key=lambda result: result[0])

    def _results(
        self, count: int, correlation: np.ndarray | None
    ) -> Iterator[tuple[float, Settings]]:
        given = draw_given(self.truth, count, seed=0)
        for floor in _FLOORS[:1] if correlation is None else _FLOORS:
            evidence = 0 if correlation is None else given_evidence(given, correlation, floor)
            for bandwidth, prior in product(self.densities, _PRIORS):
                scores = self.densities[bandwidth] + _prior_shift(self.tags, prior) + evidence
                f1 = annotation_f1(scores, self.truth, given, ANNOTATION_LENGTH - count)
                yield f1, Settings(bandwidth, prior, floor)
