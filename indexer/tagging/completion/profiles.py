"""What is learnt of each tag by itself: its linear scores, and how far to trust them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from indexer.tagging.completion.table import Table


@dataclass(frozen=True)
class Profiles(Table):
    """Each array has one row a tag. A (d + 1) row is a direction, followed by its intercept."""

    text: np.ndarray
    """(m, d + 1) the text match, in standard deviations from the library's mean."""
    cosine: np.ndarray
    """(m, 2) the scale and offset that turn that into a cosine's excess over its threshold."""
    linear: np.ndarray
    """(m, d + 1) the examples' discriminant, in standard deviations from other photos' mean."""
    correction: np.ndarray
    """(m, d + 1) what rejections add to the log-odds."""
    count: np.ndarray
    """(m,) examples."""
    trust: np.ndarray
    """(m,) the probability that the text model means by the word what the owner does."""
    rate: np.ndarray
    """(m,) of the tagged photos that show the tag, the share to which the owner gave it."""
    attended: np.ndarray
    """(m,) of the anchors that show the tag, the share that the owner has tagged at all."""
    lead: np.ndarray
    """(m,) the examples' usual text match."""
    familiar: np.ndarray
    """(m,) whether the word is akin to an everyday one, and is used in that sense."""
    spreads: np.ndarray
    """(m,) whether the tag is suggested."""

    @classmethod
    def blank(cls, m: int, d: int) -> Self:
        text, linear, correction = np.zeros((3, m, d + 1), np.float32)
        count, trust, lead = np.zeros((3, m), np.float32)
        rate, attended = np.ones((2, m), np.float32)
        familiar, spreads = np.zeros((2, m), bool)
        cosine = np.zeros((m, 2), np.float32)
        return cls(
            text, cosine, linear, correction, count, trust, rate, attended, lead, familiar, spreads
        )


def along(vectors: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """(n, m) scores of (n, d) vectors on (m, d + 1) directions."""
    return vectors @ directions[:, :-1].T + directions[:, -1]
