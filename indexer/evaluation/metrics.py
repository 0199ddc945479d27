"""The papers' per-word measures, and mean average precision.

    precision(w) = right / suggested        recall(w) = right / true
    P, R         = their means over the words that some test photo truly has
    F1           = 2 P R / (P + R)
    N+           = the number of words with any recall;  Rate+ = their share
    mAP          = the mean over words of the average precision of the ranked test photos

With several trials, each figure is its mean over them; F1 is taken from the mean P and R.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from indexer.evaluation.significance import Interval
from indexer.tagging.validation import harmonic_mean

RESAMPLES = 1_000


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
