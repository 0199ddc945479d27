"""Similar and dissimilar pairs of photos: the "E" step of the group-sparsity paper.

    near       Similar: a near photo with half its tags in common. Dissimilar: a near photo with
               none. These are the mistakes that the weights have to mend, so this is the default.
    farthest   The paper's rule. Similar: a near photo with three quarters of its tags in common.
               Dissimilar: one of the farthest photos, with none.
    keywords   The paper's baseline, blind to distance: four tags in common, or none.

The share of tags in common is |A ∩ B| / √(|A| |B|).
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.neighbours import blocks, smallest

Rule = Literal["near", "farthest", "keywords"]

NEAREST = 60
FARTHEST = NEAREST // 4
_PER_PHOTO = 3


class Pairs(NamedTuple):
    """Three (pairs,) arrays. An anchor's pairs are adjacent, and of both kinds."""

    anchors: np.ndarray
    partners: np.ndarray
    similar: np.ndarray


def mine_pairs(points: np.ndarray, tags: csr_array, rule: Rule = "near") -> Pairs:
    """Return pairs among n tagged photos at (n, d) `points`. The cost grows with n²."""
    rng = np.random.default_rng(0)
    norms = (points**2).sum(axis=1)
    sizes = tags.sum(axis=1)
    found = [np.zeros((3, 0), np.intp)]
    for block in blocks(len(points), len(points)):
        shared = (tags[block] @ tags.T).toarray()
        if rule == "keywords":
            similar, dissimilar = shared >= 4, shared == 0
        else:
            distances = norms - 2 * points[block] @ points.T
            near = _among_smallest(distances, NEAREST + 1)
            common = shared / np.sqrt(np.maximum(sizes[block, None] * sizes, 1))
            similar = near & (common >= (0.5 if rule == "near" else 0.75))
            candidates = near if rule == "near" else _among_smallest(-distances, FARTHEST)
            dissimilar = candidates & (shared == 0)
        np.fill_diagonal(similar[:, block], False)
        for row in np.flatnonzero(similar.any(axis=1) & dissimilar.any(axis=1)):
            for kind, allowed in enumerate((dissimilar, similar)):
                partners = rng.permutation(np.flatnonzero(allowed[row]))[:_PER_PHOTO]
                found.append(np.stack(np.broadcast_arrays(block.start + row, partners, kind)))
    anchors, partners, kinds = np.hstack(found)
    return Pairs(anchors, partners, kinds.astype(bool))


def _among_smallest(values: np.ndarray, k: int) -> np.ndarray:
    mask = np.zeros(values.shape, bool)
    np.put_along_axis(mask, smallest(values, min(k, values.shape[1])).rows, True, axis=1)
    return mask
