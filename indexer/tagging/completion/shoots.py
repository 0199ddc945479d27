"""Which photos belong together, so that none is used to vouch for another of the same moment.

A shoot is one capture day, with the near-duplicates of its photos. Two photos are near-duplicates
when they are far closer than two photos of the library usually are, and also far closer than
photos of their kind: otherwise a library's scans, or its sunsets, would chain into one shoot.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from indexer.tagging.neighbours import nearest

_NEAR_DUPLICATE = 0.2
"""As a share of the usual squared distance in the library."""
_COPY = 0.02
"""Photos of different days must be closer still: the same cat on the same sofa is another shoot."""
_STANDING_OUT = 0.3
"""As a share of the squared distance to the `_KIND`th nearest photo."""
_KIND = 40
_LINKS = 4
_ROUNDING = 1e-5


def shoots(
    vectors: np.ndarray, days: np.ndarray | None = None, library: np.ndarray | None = None
) -> np.ndarray:
    """Return (n,) labels from 0 up, for (n, d) vectors and (n,) days that are -1 where unknown.

    Where the photos are a few of many, `library` holds the vectors of a sample of the many.
    """
    n = len(vectors)
    if n < 2:
        return np.zeros(n, int)
    days = np.full(n, -1) if days is None else days
    library = vectors[:: n // 6_000 + 1] if library is None else library
    rows = np.arange(n)
    near = nearest(vectors, vectors, _LINKS, apart=(rows, rows))
    usual = 2 * library[:: len(library) // 300 + 1].var(axis=0).sum()
    both_dated = (days[:, None] >= 0) & (days[near.rows] >= 0)
    limits = usual * np.where(both_dated, _COPY, _NEAR_DUPLICATE)
    if (close := (near.distances <= limits).any(axis=1)).any():
        kind = nearest(vectors[close], library, np.clip(len(library) // 5, 3, _KIND))
        limits[close] = np.minimum(
            limits[close], _STANDING_OUT * kind.distances[:, -1:] + _ROUNDING
        )
    photo, link = np.nonzero(near.distances <= limits)

    _, first_of_day, day = np.unique(days, return_index=True, return_inverse=True)
    starts = np.concatenate([rows, photo])
    ends = np.concatenate([np.where(days >= 0, first_of_day[day], rows), near.rows[photo, link]])
    return connected_components(coo_array((np.ones(len(starts)), (starts, ends)), (n, n)))[1]
