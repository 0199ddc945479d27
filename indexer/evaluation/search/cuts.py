"""What each choice of the cut gives, and how often tags of each confidence are right.

Both count (photo, tag) results over all tags together, as someone who searches meets them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.evaluation.results import CutFigures, ReliabilityBin
from indexer.evaluation.significance import share_interval

CUTS = [step / 20 for step in range(1, 20)]

_BIN_EDGES = np.array([CUTS[0], *np.arange(1, 10) / 10], np.float32)


class MachineTags(NamedTuple):
    """The held-out photos that one tag was suggested for."""

    confidences: np.ndarray
    right: np.ndarray
    true: int
    """How many held-out photos have the tag."""
    photos: int
    """How many photos were held out."""


def at_cut(tags: Sequence[MachineTags], cut: float) -> CutFigures:
    """Return the figures of the suggestions that reach the cut."""
    kept = [tag.right[tag.confidences >= np.float32(cut)] for tag in tags]
    found, hits = sum(map(len, kept)), sum(int(each.sum()) for each in kept)
    return CutFigures(
        cut,
        found,
        precision=hits / found if found else None,
        recall=hits / max(sum(tag.true for tag in tags), 1),
        tags_per_photo=sum(len(each) / tag.photos for each, tag in zip(kept, tags, strict=True)),
    )


def reliability(tags: Sequence[MachineTags]) -> list[ReliabilityBin]:
    """Return a bin for each tenth of the scale of confidence that has any suggestions."""
    confidences = np.concatenate([np.zeros(0, np.float32), *(tag.confidences for tag in tags)])
    right = np.concatenate([np.zeros(0, bool), *(tag.right for tag in tags)])
    bins, found = np.searchsorted(_BIN_EDGES, confidences, "right"), []
    for each in np.unique(bins[bins > 0]):
        mean, inside = float(confidences[bins == each].mean()), right[bins == each]
        interval = share_interval(int(inside.sum()), len(inside))
        found.append(ReliabilityBin(mean, len(inside), float(inside.mean()), interval))
    return found
