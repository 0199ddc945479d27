"""Grouping faces that are probably one person, by average linkage.

Two groups join while the mean likeness between their faces, which is the dot product of their
mean vectors, is high enough. Many faces are cut into cells that are linked separately. Their
groups' means are then cut another way and linked again, so the cost grows about linearly.
A group whose faces stand side by side, as sisters' do, is grouped again more strictly.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from indexer.tagging.neighbours import blocks

_EXACT = 1500
"""The most faces that are linked in one step."""
_CELL = 400
_ROUNDS = 4
_REFLECTION = 0.65
"""Two faces in one photo that are this alike may be one person after all, as in a mirror."""
_CLASHES = 0.02
"""The share of a group's faces that may be beside another of them, by mistake."""
_STRICTER = 0.05


def group(vectors: np.ndarray, photos: np.ndarray, likeness: float) -> np.ndarray:
    """Return (f,) a group number, from 0, for (f, d) face vectors in those (f,) photos."""
    labels = _join(vectors, likeness)
    order = np.lexsort((photos, labels))
    together = np.flatnonzero((np.diff(labels[order]) == 0) & (np.diff(photos[order]) == 0))
    first, second = order[together], order[together + 1]
    clashing = first[np.vecdot(vectors[first], vectors[second]) < _REFLECTION]
    sizes = np.bincount(labels)
    mixed = np.bincount(labels[clashing], minlength=len(sizes)) > _CLASHES * sizes
    for label in np.flatnonzero(mixed & (likeness < _REFLECTION)):
        members = np.flatnonzero(labels == label)
        parts = group(vectors[members], photos[members], likeness + _STRICTER)
        labels[members] = np.where(parts, labels.max() + parts, label)
    return labels


def _join(vectors: np.ndarray, likeness: float) -> np.ndarray:
    labels, means, rng = np.arange(len(vectors)), vectors, np.random.default_rng(0)
    for _ in range(_ROUNDS):
        if len(means) <= _EXACT:
            return _link(means, likeness)[labels]
        joined, count = np.empty(len(means), int), 0
        for cell in _cells(means, rng):
            joined[cell] = count + _link(means[cell], likeness)
            count = joined[cell].max() + 1
        labels = joined[labels]
        means = totals(vectors, labels) / np.bincount(labels).astype(np.float32)[:, None]
    return labels


def totals(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return (groups, d) the sum of each group's vectors."""
    shape = labels.max(initial=-1) + 1, len(labels)
    members = csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))), shape)
    return members @ vectors


def typical_first(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the order that lists the faces group by group, the most typical of each first."""
    return np.lexsort((-np.vecdot(vectors, totals(vectors, labels)[labels]), labels))


def _link(vectors: np.ndarray, likeness: float) -> np.ndarray:
    if len(vectors) < 2:
        return np.arange(len(vectors))
    distances = np.maximum(1 - squareform(vectors @ vectors.T, checks=False), 0)
    return fcluster(linkage(distances, "average"), 1 - likeness, "distance") - 1


def _cells(vectors: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Return the indices of the vectors that are nearest to each of some random ones."""
    centres = vectors[rng.choice(len(vectors), len(vectors) // _CELL, replace=False)]
    parts = blocks(len(vectors), len(centres))
    nearest = np.concatenate([(vectors[part] @ centres.T).argmax(axis=1) for part in parts])
    cells = np.split(np.argsort(nearest, kind="stable"), np.bincount(nearest).cumsum()[:-1])
    return [cell[at : at + _EXACT] for cell in cells for at in range(0, len(cell), _EXACT)]
