"""How sure a figure is: 95% intervals, and whether two methods really differ.

Two results are compared word by word with Student's paired t-test, as is usual for queries in
retrieval. A share of independent answers has the exact interval of Clopper and Pearson.

The tests hold these to `scipy.stats`, which is too slow to import for a page.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtr, stdtrit

ALPHA = 0.05
PAIRED = ("average_precision", "precision", "recall")


class Difference(NamedTuple):
    """In one measure, over the words that both results have. The last two need two words."""

    first: float
    second: float
    better: int
    worse: int
    """Words on which the first is ahead, and behind."""
    interval: tuple[float, float] | None
    """Of the first's mean less the second's."""
    p: float | None


def share_interval(right: int, asked: int) -> tuple[float, float]:
    low = betaincinv(right, asked - right + 1, ALPHA / 2) if right else 0
    high = betaincinv(right + 1, asked - right, 1 - ALPHA / 2) if right < asked else 1
    return float(low), float(high)


def mean_interval(values: np.ndarray) -> tuple[float, float] | None:
    """None for fewer than two values."""
    if len(values) < 2:
        return None
    margin = stdtrit(len(values) - 1, 1 - ALPHA / 2) * _standard_error(values)
    return float(values.mean() - margin), float(values.mean() + margin)


def paired_test(first: np.ndarray, second: np.ndarray) -> Difference:
    gaps, p = first - second, None
    if len(gaps) > 1:
        t = abs(gaps.mean()) / max(_standard_error(gaps), 1e-12)
        p = float(2 * stdtr(len(gaps) - 1, -t))
    better, worse = int((gaps > 0).sum()), int((gaps < 0).sum())
    return Difference(
        float(first.mean()), float(second.mean()), better, worse, mean_interval(gaps), p
    )


def shared_words(
    first: Mapping[str, Any], second: Mapping[str, Any]
) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """The two results' figures for each word that both were tested on."""
    others = {word["word"]: word for word in second["words"]}
    return [(word, others[word["word"]]) for word in first["words"] if word["word"] in others]


def differences(pairs: Sequence[tuple[Mapping, Mapping]]) -> dict[str, Difference]:
    """A test of each of `PAIRED`, on one or more `shared_words`."""
    return {
        name: paired_test(*np.array([(a[name], b[name]) for a, b in pairs]).T) for name in PAIRED
    }


def _standard_error(values: np.ndarray) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values)))
