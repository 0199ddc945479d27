"""A bag of SIFT words.

The paper describes Harris-Laplace interest points. Small photos have too few of those to fill a
histogram, so we describe a regular grid, which the paper expects to do better. Descriptors are
square-rooted (RootSIFT) before they are matched with the codebook.
"""

import cv2
import numpy as np

from indexer.features.codebook import count_words
from indexer.features.picture import Picture

_STEP = 5
_KEYPOINT_SIZE = 2.4
"""OpenCV describes a square six times as wide as this."""


def descriptors(picture: Picture) -> np.ndarray:
    """(n, 128) for the n points of the grid."""
    height, width = picture.grey.shape
    grid = [
        cv2.KeyPoint(x, y, _KEYPOINT_SIZE, angle=0)
        for y in range(_STEP, height - _STEP, _STEP)
        for x in range(_STEP, width - _STEP, _STEP)
    ]
    _, values = cv2.SIFT.create(nOctaveLayers=1, sigma=0.8).compute(picture.grey, grid)
    return np.sqrt(values / np.maximum(values.sum(axis=1, keepdims=True), 1))


def sift(picture: Picture) -> np.ndarray:
    counts = count_words(descriptors(picture), "sift")
    return counts / counts.sum()
