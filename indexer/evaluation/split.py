"""Choosing test photos so that no shoot, and no copy of a photo, lies on both sides."""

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
TEST_SHARE = 0.2
MOST_TEST_PHOTOS = 5_000
FEWEST_TAGGED = 10

_COPY_NEIGHBOURS = 20
_COPY_DISTANCE = 0.4
"""A copy's squared distance, as a share of that to the last of those nearest training photos."""


def split(photos: PhotoSet, priorities: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Find the photos' shoots and apply `split_by_shoot`, by default with seeded priorities."""
    if priorities is None:
        priorities = np.random.default_rng(0).random(len(photos))
    return split_by_shoot(_shoots(photos), np.diff(photos.tags.indptr) > 0, priorities)


def _shoots(photos: PhotoSet) -> np.ndarray:
    """Return (n,) labels: one for each capture day, with the near-duplicates of its photos."""
    if EMBEDDING in photos.features:
        return shoots(photos.features[EMBEDDING][:], photos.days)
    groups = [group for group in SHOOT_GROUPS if group in photos.features] or photos.features
    features = {group: photos.features[group] for group in groups}
    return shoots(project(features, equal_weights(features)), photos.days)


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
    if total < FEWEST_TAGGED or np.count_nonzero(sizes) < 2:
        raise NothingToMeasure(
            f"Measuring needs at least {FEWEST_TAGGED} tagged photos from two or more shoots, "
            f"such as different days. Tagged photos: {total}; their shoots: "
            f"{np.count_nonzero(sizes)}."
        )
    wanted = min(TEST_SHARE * total, MOST_TEST_PHOTOS)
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
    if not (features := data.photos.features):
        return data
    if (points := features.get(EMBEDDING)) is None:
        points = project(features, equal_weights(features))
    count = min(max(len(data.train_rows) // 5, 3), _COPY_NEIGHBOURS)
    near = nearest(points[data.test_rows], points[data.train_rows], count)
    copies = near.rows[near.distances < _COPY_DISTANCE * near.distances[:, -1:]]
    return replace(data, train_rows=np.delete(data.train_rows, copies))
