"""Choosing test photos so that no shoot lies on both sides."""

import numpy as np

from indexer.evaluation.protocols import NothingToMeasure
from indexer.features.groups import EMBEDDING
from indexer.tagging.base import PhotoSet
from indexer.tagging.completion.shoots import shoots
from indexer.tagging.metric import equal_weights, project

SHOOT_GROUPS = ("cpam", "hsv", "lab")
TEST_SHARE = 0.2
MOST_TEST_PHOTOS = 5_000
FEWEST_TAGGED = 10


def split(photos: PhotoSet, tickets: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """`split_by_shoot` of the photos' own shoots. Without `tickets`, the draw is a seeded one."""
    if tickets is None:
        tickets = np.random.default_rng(0).random(len(photos))
    return split_by_shoot(_shoots(photos), np.diff(photos.tags.indptr) > 0, tickets)


def _shoots(photos: PhotoSet) -> np.ndarray:
    """(n,) labels: one for each capture day, with the near-duplicates of its photos."""
    if EMBEDDING in photos.features:
        return shoots(photos.features[EMBEDDING][:], photos.days)
    groups = [group for group in SHOOT_GROUPS if group in photos.features] or photos.features
    features = {group: photos.features[group] for group in groups}
    return shoots(project(features, equal_weights(features)), photos.days)


def split_by_shoot(
    labels: np.ndarray, tagged: np.ndarray, tickets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The training rows and the test rows of n photos, from three (n,) arrays.

    Shoots are drawn in the order of their photos' lowest `tickets`, random numbers that stay with
    a photo, so a library's split changes little as it grows. An untagged photo has no truth to be
    tested on; in a held-out shoot it is on neither side.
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
    for shoot in dict.fromkeys(labels[np.argsort(tickets, kind="stable")].tolist()):
        if count < wanted and 0 < sizes[shoot] <= total / 2 - count:
            chosen.append(shoot)
            count += sizes[shoot]
    held = np.isin(labels, chosen)
    return np.flatnonzero(~held), np.flatnonzero(held & tagged)
