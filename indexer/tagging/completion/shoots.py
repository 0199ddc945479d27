"""Which photos belong together, so that none is used to vouch for another of the same moment.

A shoot is one capture day, with the near-duplicates of its photos. Two photos are near-duplicates
when they are much closer than two photos of the library usually are.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from indexer.tagging.neighbours import nearest

_NEAR_DUPLICATE = 0.08
"""As a share of the usual squared distance."""
_COPY = 0.02
"""Photos of different days must be closer still: the same cat on the same sofa is another shoot."""
_LINKS = 4


def shoots(
    vectors: np.ndarray, days: np.ndarray | None = None, usual: float | None = None
) -> np.ndarray:
    """(n,) labels from 0 up, for (n, d) vectors and (n,) capture days that are -1 where unknown.

    `usual` is the mean squared distance in the whole library, where these are only part of it.
    """
    n = len(vectors)
    if n < 2:
        return np.zeros(n, int)
    days = np.full(n, -1) if days is None else days
    rows = np.arange(n)
    near = nearest(vectors, vectors, _LINKS, apart=(rows, rows))
    usual = usual or 2 * vectors[:: -(-n // 2_000)].var(axis=0).sum()
    both_dated = (days[:, None] >= 0) & (days[near.rows] >= 0)
    photo, link = np.nonzero(near.distances <= usual * np.where(both_dated, _COPY, _NEAR_DUPLICATE))

    _, first_of_day, day = np.unique(days, return_index=True, return_inverse=True)
    starts = np.concatenate([rows, photo])
    ends = np.concatenate([np.where(days >= 0, first_of_day[day], rows), near.rows[photo, link]])
    return connected_components(coo_array((np.ones(len(starts)), (starts, ends)), (n, n)))[1]
