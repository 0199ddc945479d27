"""The hybrid probabilistic model (Zhou, Cheung, Qiu and Xue, 2011; their equation 10).

    score(w) = log P(x | w) + β Σ log P(u | w) + α log P(w)      over the given tags u

The paper has α = β = 1, and takes the photo x and its given tags to be independent once w is
known. They are not: of the photos tagged `water`, those also tagged `pool` look alike. So in
P(x | w), a neighbour counts κ times more for each given tag that it has. Validation chooses α, β
and κ with the bandwidth, separately for photos with no, one and more given tags.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby, product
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
from indexer.tagging.density import kernel_weights, typical_gap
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
_ALPHAS = (0.5, 0, 1)
_BETAS = (1, 0.6, 0.3)
_KAPPAS = (1, 10)
_DRAWS = 3
_MIN_TO_VALIDATE = 50
_MIN_CORRELATION = 1e-3
_MIN_DENSITY = 1e-7


class HpmSettings(NamedTuple):
    bandwidth: float
    alpha: float = 1
    beta: float = 1
    kappa: float = 1


class Hpm(Tagger):
    """`independent` keeps the paper's β = κ = 1. The other choices are its baselines."""

    def __init__(
        self,
        kernel: Literal["l1", "gaussian"] = "l1",
        smoothing: Literal["nmf", "laplace", "jelinek-mercer"] = "nmf",
        ranks: Sequence[int] = RANKS,
        *,
        independent: bool = False,
    ) -> None:
        self.kernel = kernel
        self.smoothing = smoothing
        self.ranks = ranks
        self.independent = independent

    def fit(self, photos: PhotoSet, vocabulary: Vocabulary) -> Self:
        photos = tagged_sample(photos, len(photos))
        self.search_ = (EqualContribution if self.kernel == "l1" else Standardised)(photos.features)
        self.tags_ = photos.tags

        kept, held = hold_out(len(photos))
        validation = photos.take(held)
        near = self.search_.nearest(validation.features, NEIGHBOURS, (held, np.arange(len(photos))))
        bandwidths = (typical_gap(near) * np.array(_BANDWIDTHS)).tolist()

        def validate(count: int, correlation: np.ndarray, grid: list[HpmSettings]) -> np.ndarray:
            f1 = np.zeros(len(grid))
            if len(held) < _MIN_TO_VALIDATE:
                return f1
            for seed in range(_DRAWS if count else 1):
                given = draw_given(validation.tags, count, seed)
                f1 += [
                    annotation_f1(scores, validation.tags, given, ANNOTATION_LENGTH - count)
                    for scores in _posteriors(near, photos.tags, given, correlation, grid)
                ]
            return f1

        estimators = self._estimators()
        correlations = [estimate(photos.tags[kept]) for estimate in estimators]
        plain = [HpmSettings(bandwidths[0], alpha) for alpha in _ALPHAS]
        best = int(np.argmax([validate(1, each, plain).max() for each in correlations]))

        self.settings_ = []
        for count in range(3):
            betas, kappas = (_BETAS, _KAPPAS) if count and not self.independent else ([1], [1])
            choices = product(bandwidths, kappas, _ALPHAS, betas)
            grid = [HpmSettings(h, alpha, beta, kappa) for h, kappa, alpha, beta in choices]
            self.settings_.append(grid[validate(count, correlations[best], grid).argmax()])
        self.correlation_ = estimators[best](photos.tags)
        return self

    def _estimators(self) -> Sequence[Callable[[csr_array], np.ndarray]]:
        if self.smoothing == "nmf":
            return [partial(nmf_correlation, rank=rank) for rank in self.ranks]
        return [laplace_correlation if self.smoothing == "laplace" else jelinek_mercer_correlation]

    def score(self, photos: PhotoSet) -> np.ndarray:
        near = self.search_.nearest(photos.features, NEIGHBOURS)
        options = _posteriors(near, self.tags_, photos.tags, self.correlation_, self.settings_)
        counts = np.diff(photos.tags.indptr)[:, None]
        return np.select([counts == 0, counts == 1, counts > 1], list(options))

    def for_retrieval(self, scores: np.ndarray) -> np.ndarray:
        """Return the log posterior, normalised over tags so that photos can be compared."""
        return log_softmax(scores, axis=1)


def _posteriors(
    near: Neighbours,
    tags: csr_array,
    given: csr_array,
    correlation: np.ndarray,
    grid: Iterable[HpmSettings],
) -> Iterable[np.ndarray]:
    """Yield (n, m) scores under each of the settings. Consecutive ones may share a density."""
    evidence = given_evidence(given, correlation, _MIN_CORRELATION)
    log_prior = np.log(np.maximum(tags.sum(axis=0), 1))
    shared = near.shared_tags(given, tags)
    for (bandwidth, kappa), alike in groupby(grid, lambda each: (each.bandwidth, each.kappa)):
        weights = kernel_weights(near.distances, bandwidth) * kappa ** np.minimum(shared, 4)
        # The sum over a tag's photos is P(x | w) P(w), so the prior is in it once already.
        joint = np.log(near.vote(weights, tags).toarray() + _MIN_DENSITY)
        for settings in alike:
            yield joint + settings.beta * evidence + (settings.alpha - 1) * log_prior
