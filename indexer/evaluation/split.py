"""Choosing a fifth of the tagged photos for testing, with no shoot or copy on both sides."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from indexer.evaluation.dataset import Dataset
from indexer.evaluation.protocols import NothingToMeasure
from indexer.features.groups import EMBEDDING
from indexer.tagging.base import PhotoSet
from indexer.tagging.completion.shoots import shoots
from indexer.tagging.metric import equal_weights, project
from indexer.tagging.neighbours import nearest

SHOOT_GROUPS = ("cpam", "hsv", "lab")
MAX_TEST_PHOTOS = 5_000
MIN_TAGGED = 10

_COPY_NEIGHBOURS = 20
_COPY_DISTANCE = 0.4
"""A copy's squared distance, as a share of that to the last of those nearest training photos."""


def split(data: Dataset, groups: Sequence[str], priorities: np.ndarray) -> Dataset:
    """Choose the test photos: whole shoots, found by these feature groups, and scattered photos.

    `priorities` has a random number for each of the data's rows, and the lowest are drawn first.
    """
    rows = data.source.rows
    tagged = np.diff(data.photos.tags.indptr)[rows] > 0
    if EMBEDDING not in groups:
        groups = [group for group in SHOOT_GROUPS if group in groups] or groups
    days = None if data.photos.days is None else data.photos.days[rows]
    labels = shoots(_points(data.photos, rows, groups), days)
    train, test = split_by_shoot(labels, tagged, priorities)
    drawn = rows[tagged][np.argsort(priorities[tagged], kind="stable")]
    scattered = np.sort(drawn[: _test_size(len(drawn))])
    return replace(data, train_rows=rows[train], test_rows=rows[test], scattered_rows=scattered)


def _points(photos: PhotoSet, rows: np.ndarray, groups: Iterable[str]) -> np.ndarray:
    """Return the rows' embeddings if that is one of the groups, or else the groups together."""
    if EMBEDDING in groups:
        return photos.features[EMBEDDING][rows]
    features = {group: photos.features[group][rows] for group in groups}
    return project(features, equal_weights(features))


def _test_size(tagged: int) -> int:
    return min(math.ceil(tagged / 5), MAX_TEST_PHOTOS)


def split_by_shoot(
    labels: np.ndarray, tagged: np.ndarray, priorities: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the training rows and the test rows of n photos, from three (n,) arrays.

    Shoots are drawn in the order of their photos' lowest `priorities`, random numbers that stay
    with a photo, so a library's split changes little as it grows. An untagged photo has no truth
    to be tested on; in a held-out shoot it is on neither side.
    """
    sizes = np.bincount(labels[tagged], minlength=len(labels))
    total = int(sizes.sum())
    if total < MIN_TAGGED or np.count_nonzero(sizes) < 2:
        raise NothingToMeasure(
            f"Measuring needs at least {MIN_TAGGED} tagged photos from two or more shoots, "
            f"such as different days. Tagged photos: {total}; their shoots: "
            f"{np.count_nonzero(sizes)}."
        )
    wanted = _test_size(total)
    chosen, count = [], 0
    for shoot in dict.fromkeys(labels[np.argsort(priorities, kind="stable")].tolist()):
        if count < wanted and 0 < sizes[shoot] <= total / 2 - count:
            chosen.append(shoot)
            count += sizes[shoot]
    held = np.isin(labels, chosen)
    return np.flatnonzero(~held), np.flatnonzero(held & tagged)


def without_copies(data: Dataset) -> Dataset:
    """Drop the training photos that are cropped or retouched copies of a test photo.

    Shoots join only the plainest duplicates, as a looser rule would chain a library's days into
    one. Dropping a photo chains nothing, so the rule here can be generous.
    """
    if not data.photos.features:
        return data
    points = _points(data.photos, data.source.rows, data.photos.features)
    test, train = (np.searchsorted(data.source.rows, r) for r in (data.test_rows, data.train_rows))
    count = min(max(len(data.train_rows) // 5, 3), _COPY_NEIGHBOURS)
    near = nearest(points[test], points[train], count)
    copies = near.rows[near.distances < _COPY_DISTANCE * near.distances[:, -1:]]
    return replace(data, train_rows=np.delete(data.train_rows, copies))
