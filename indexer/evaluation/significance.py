"""How sure a figure is: 95% intervals, and whether two methods really differ.

Two results are compared word by word with Student's paired t-test, as is usual for queries in
retrieval. A share of independent answers has the exact interval of Clopper and Pearson.

The tests hold these to `scipy.stats`, which is too slow to import for a page.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtr, stdtrit

ALPHA = 0.05

Interval = tuple[float, float]
"""The low and the high end."""


class Difference(NamedTuple):
    """Two results' means of one measure, and whether they differ. A test needs two words."""

    first: float
    second: float
    better: int
    worse: int
    """Words on which the first is ahead, and behind."""
    interval: Interval | None
    """Of the first's mean less the second's."""
    p: float | None

    @property
    def significant(self) -> bool:
        return self.p is not None and self.p < ALPHA


def share_interval(right: int, asked: int) -> Interval:
    """Return the exact 95% interval of the share `right / asked`."""
    low = betaincinv(right, asked - right + 1, ALPHA / 2) if right else 0
    high = betaincinv(right + 1, asked - right, 1 - ALPHA / 2) if right < asked else 1
    return float(low), float(high)


def mean_interval(values: np.ndarray) -> Interval | None:
    """Return the 95% interval of the mean, or None for fewer than two values."""
    if len(values) < 2:
        return None
    margin = stdtrit(len(values) - 1, 1 - ALPHA / 2) * _standard_error(values)
    return float(values.mean() - margin), float(values.mean() + margin)


def paired_test(first: np.ndarray, second: np.ndarray) -> Difference:
    """Compare two arrays of figures that are in the same order of words."""
    gaps, p = first - second, None
    if len(gaps) > 1:
        t = abs(gaps.mean()) / max(_standard_error(gaps), 1e-12)
        p = float(2 * stdtr(len(gaps) - 1, -t))
    better, worse = int((gaps > 0).sum()), int((gaps < 0).sum())
    return Difference(
        float(first.mean()), float(second.mean()), better, worse, mean_interval(gaps), p
    )


def _standard_error(values: np.ndarray) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values)))
