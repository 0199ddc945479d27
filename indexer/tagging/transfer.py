"""Keyword transfer from the five nearest photos, by local frequency.

    score(w) = Σ 1/r   over the neighbours of rank r ≤ 5 that are tagged w

The paper counts the five alike, which leaves most tags tied; dividing by the rank settles ties
for the nearer photo. Farther neighbours count a thousand times less, so they only fill the
places that the five leave empty.
"""

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.neighbours import Neighbours

VOTERS = 5
NEIGHBOURS = 30


def transfer(neighbours: Neighbours, tags: csr_array) -> csr_array:
    """Return (n, m) scores from the (points, m) tags of each photo's neighbours."""
    ranks = np.arange(1, neighbours.rows.shape[1] + 1)
    return neighbours.vote(np.where(ranks <= VOTERS, 1, 1e-3) / ranks, tags)
