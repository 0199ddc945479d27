"""The measures of one ranked list of results, as trec_eval defines them.

With r relevant photos in all, of which the list holds some, at the ranks k₁ < k₂ < …:

    AP       = (1/k₁ + 2/k₂ + …) / r
    P@k      = the relevant photos in the first k, over k
    nDCG@k   = Σ 1/log₂(kᵢ + 1) for kᵢ ≤ k, over what a perfect list would reach
    curve(x) = the best precision at a recall of x or more
"""

from typing import NamedTuple, Self

import numpy as np

RECALLS = np.arange(11) / 10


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
