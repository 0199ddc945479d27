"""Keeping cropped and retouched copies of the test photos out of training.

Shoots join only the plainest duplicates, as a looser rule would chain a library's days into one.
Dropping a photo chains nothing, so the rule here can be generous.
"""

from dataclasses import replace

import numpy as np

from indexer.evaluation.dataset import Dataset
from indexer.features.groups import EMBEDDING
from indexer.tagging.metric import equal_weights, project
from indexer.tagging.neighbours import nearest

_KIND = 20
_STANDING_OUT = 0.4
"""A copy's squared distance, as a share of that to the `_KIND`th nearest training photo."""


def without_copies(data: Dataset) -> Dataset:
    """The same test photos, with no training photo that is far nearer to one than the rest are."""
    if not (features := data.photos.features):
        return data
    if (points := features.get(EMBEDDING)) is None:
        points = project(features, equal_weights(features))
    kind = min(max(len(data.train_rows) // 5, 3), _KIND)
    near = nearest(points[data.test_rows], points[data.train_rows], kind)
    copies = near.rows[near.distances < _STANDING_OUT * near.distances[:, -1:]]
    return replace(data, train_rows=np.delete(data.train_rows, copies))
