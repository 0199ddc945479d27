"""What each choice of the cut would give, and what a confidence means, on validation photos.

Both count (photo, tag) results over all tags together, as someone who searches meets them.
"""

from typing import Any

import numpy as np

from indexer.evaluation.significance import share_interval

CUTS = np.arange(1, 20) / 20
_BINS = np.array([CUTS[0], *np.arange(1, 10) / 10])


def at_cut(scores: np.ndarray, right: np.ndarray, true: int, photos: int, cut: float) -> dict:
    """From each result's score and whether it is right, and how many tags the photos truly have."""
    found = right[scores >= np.float32(cut)]
    return {
        "cut": float(cut),
        "found": len(found),
        "precision": float(found.mean()) if len(found) else None,
        "recall": float(found.sum() / true),
        "tags_per_photo": len(found) / photos,
    }


def reliability(scores: np.ndarray, right: np.ndarray) -> list[dict[str, Any]]:
    """For each tenth of the scale that has results, their mean confidence and the share right."""
    bins = np.searchsorted(_BINS.astype(np.float32), scores, "right")
    rows = []
    for each in np.unique(bins[bins > 0]):
        inside = right[bins == each]
        rows.append(
            {
                "confidence": float(scores[bins == each].mean()),
                "results": len(inside),
                "right": float(inside.mean()),
                "right_interval": list(share_interval(int(inside.sum()), len(inside))),
            }
        )
    return rows
