"""Telling which photos and tags are stale, from digests of all that their results depend on.

Nothing records what happened. A result is kept while its stamp is the same, so the outcome
depends only on the present photos and decisions, and never on the order that led to them.
"""

from typing import NamedTuple

import numpy as np

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Stamps(NamedTuple):
    rows: np.ndarray = np.zeros(1, np.uint64)
    """(n,) uint64, one for each photo."""
    columns: np.ndarray = np.zeros(1, np.uint64)
    """(m,) uint64, one for each tag."""


def digest(*parts: np.ndarray | float) -> np.ndarray:
    """Return a (k,) hash of each position in some (k,) or (k, d) arrays, and of single numbers."""
    state = np.zeros(1, np.uint64)
    for part in map(np.atleast_1d, parts):
        bits = part.astype(np.float64).view(np.uint64) if part.dtype.kind == "f" else part
        for values in np.atleast_2d(bits.T):
            state = (state + values.astype(np.uint64) + np.uint64(1)) * _MULTIPLIER
            state ^= state >> np.uint64(29)
    return state


def changed(now: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Return the positions of the stamps that are new or differ."""
    return np.flatnonzero(now != padded(before, len(now)))


def padded(values: np.ndarray, length: int) -> np.ndarray:
    """Return a copy with that many rows, cut or filled with zeros."""
    extra = max(length - len(values), 0)
    return np.pad(values[:length], [(0, extra)] + [(0, 0)] * (values.ndim - 1))
