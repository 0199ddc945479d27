"""The papers' per-word measures, and the measures of one ranked list.

    precision(w) = right / suggested        recall(w) = right / true
    P, R         = their means over the words that some test photo truly has
    F1           = 2 P R / (P + R)
    N+           = the number of words with any recall;  Rate+ = their share
    mAP          = the mean over words of the average precision of the ranked test photos

With several trials, each figure is its mean over them; F1 is taken from the mean P and R.

A list's measures are trec_eval's. With r relevant photos, of which it has some at the ranks kᵢ:

    AP       = (1/k₁ + 2/k₂ + …) / r
    P@k      = the relevant photos in the first k, over k
    nDCG@k   = Σ 1/log₂(kᵢ + 1) for kᵢ ≤ k, over what a perfect list would reach
    curve(x) = the best precision at a recall of x or more
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from indexer.evaluation.significance import Interval
from indexer.tagging.validation import harmonic_mean

RESAMPLES = 1_000
RECALLS = np.arange(11) / 10


class WordScores(NamedTuple):
    """Three (trials, m) arrays, NaN where no test photo had the word left to find."""

    precision: np.ndarray
    recall: np.ndarray
    average_precision: np.ndarray

    @classmethod
    def stacked(cls, trials: Iterable["WordScores"]) -> Self:
        return cls(*map(np.vstack, zip(*trials, strict=True)))


def average_precision(scores: np.ndarray, truth: csr_array, given: csr_array) -> np.ndarray:
    """Return each word's average precision, (m,), from (n, m) scores.

    A photo is left out of the ranking for a tag that it was given. Tied photos all take the last
    of their ranks, so the order of the rows cannot matter.
    """
    true, known = truth.tocsc(), given.tocsc()
    result = np.full(scores.shape[1], np.nan)
    for word in np.flatnonzero(np.diff(true.indptr)):
        hits = np.sort(-scores[true.indices[true.indptr[word] : true.indptr[word + 1]], word])
        left_out = known.indices[known.indptr[word] : known.indptr[word + 1]]
        ranked = np.sort(-np.delete(scores[:, word], left_out))
        result[word] = np.mean(
            hits.searchsorted(hits, "right") / ranked.searchsorted(hits, "right")
        )
    return result


def mean_of_known(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    """Return the mean of the values that are not NaN, or NaN if there are none."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis) / np.isfinite(values).sum(axis)


def summarise(words: WordScores) -> dict[str, float]:
    """Return `precision`, `recall`, `f1`, `rate_plus` and `map` as fractions, and `n_plus`."""
    recalled = np.sign(words.recall)
    precision, recall, mean_average_precision, rate_plus = (
        mean_of_known(mean_of_known(values, axis=1)) for values in (*words, recalled)
    )
    return {
        "precision": float(precision),
        "recall": float(recall),
        "f1": float(harmonic_mean(precision, recall)),
        "n_plus": float(np.nansum(recalled, axis=1).mean()),
        "rate_plus": float(rate_plus),
        "map": float(mean_average_precision),
    }


def intervals(words: WordScores) -> dict[str, Interval]:
    """Return the 95% percentile bootstrap interval of each figure of `summarise`.

    Words are resampled, as queries are in retrieval. Resampling photos would lose a third of the
    rarest words from every resample, and so shift the figures rather than spread them.
    """
    present = np.flatnonzero(np.isfinite(words.recall).any(axis=0))
    rng = np.random.default_rng(0)
    resampled = []
    for _ in range(RESAMPLES):
        columns = rng.choice(present, len(present))
        resampled.append(summarise(WordScores(*(values[:, columns] for values in words))))
    return {
        name: tuple(np.percentile([each[name] for each in resampled], [2.5, 97.5]).tolist())
        for name in resampled[0]
    }


class Ranked(NamedTuple):
    """The `ranks` of the relevant photos in a list, from 1, and how many are `relevant` in all."""

    ranks: np.ndarray
    relevant: int

    @classmethod
    def of(cls, results: np.ndarray, relevant: np.ndarray) -> Self:
        """Judge the rows of a search's results, best first, against the relevant photos."""
        return cls(np.flatnonzero(np.isin(results, relevant)) + 1, len(relevant))

    def precisions(self) -> np.ndarray:
        """Return the precision at each relevant result."""
        return np.arange(1, len(self.ranks) + 1) / self.ranks

    def average_precision(self) -> float:
        return float(self.precisions().sum() / self.relevant)

    def precision_at(self, depth: int) -> float:
        return float(np.count_nonzero(self.ranks <= depth) / depth)

    def ndcg_at(self, depth: int) -> float:
        gains = 1 / np.log2(np.arange(2, depth + 2))
        return float(
            gains[self.ranks[self.ranks <= depth] - 1].sum() / gains[: self.relevant].sum()
        )

    def curve(self) -> np.ndarray:
        """Return the precision at each of `RECALLS`; 0 where the list never gets so far."""
        best_from = np.maximum.accumulate(np.append(self.precisions(), 0)[::-1])[::-1]
        recalls = np.arange(1, len(self.ranks) + 1) / self.relevant
        return best_from[np.searchsorted(recalls, RECALLS)]
