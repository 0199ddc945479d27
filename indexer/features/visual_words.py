"""Bags of visual words: how many of a photo's small patterns lie nearest to each prototype.

CPAM is the coloured pattern appearance model of the HPM paper. A 4×4 window slides over the photo
in steps of two pixels. Each tile, in YCbCr and divided by its mean brightness, gives an achromatic
pattern (16 values of Y) and a chromatic one (2×2 values each of Cb and Cr). The feature counts the
nearest of 64 prototypes of each kind. It is not normalised, because the paper's distance is defined
on counts. Most tiles are nearly flat and would share one prototype, so we scale each achromatic
pattern to the square root of its length.

For SIFT, the group-sparsity paper describes Harris-Laplace interest points. Small photos have too
few of those to fill a histogram, so we describe a regular grid, which the paper expects to do
better. Descriptors are square-rooted (RootSIFT) before they are matched with the codebook.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from indexer.features.picture import Picture

CODEBOOKS = Path(__file__).with_name("codebooks")
_CHUNK = 480
_DARKNESS = 8
"""Added to a tile's brightness, so that the noise of black tiles is not blown up."""
_STEP = 5
_KEYPOINT_SIZE = 2.4
"""OpenCV describes a square six times as wide as this."""


def _windows(plane: np.ndarray, side: int, step: int) -> np.ndarray:
    """Return the plane's windows as columns, (values in a window, windows)."""
    windows = sliding_window_view(plane, (side, side), axis=(0, 1))[::step, ::step]
    return np.moveaxis(windows, (0, 1), (-2, -1)).reshape(windows[0, 0].size, -1)


def patterns(picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    """Return the (n, 16) achromatic and (n, 8) chromatic patterns of the photo's n tiles."""
    y, *colours = cv2.split(cv2.cvtColor(picture.rgb, cv2.COLOR_RGB2YCrCb))
    halved = [
        cv2.resize(plane.astype(np.float32), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        for plane in colours
    ]
    luma = _windows(y.astype(np.float32), 4, 2)
    chroma = _windows(np.dstack(halved) - 128, 2, 1)
    brightness = luma.mean(axis=0)
    strength = brightness + _DARKNESS
    luma -= brightness
    contrast = np.sqrt(np.einsum("dn,dn->n", luma, luma))
    luma /= np.sqrt(contrast * strength + 1e-6)
    chroma /= strength
    return luma.T, chroma.T


def cpam(picture: Picture) -> np.ndarray:
    achromatic, chromatic = patterns(picture)
    return np.concatenate(
        [count_words(achromatic, "achromatic"), count_words(chromatic, "chromatic")]
    )


def descriptors(picture: Picture) -> np.ndarray:
    """Return the RootSIFT descriptors (n, 128) of the n points of the grid."""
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


@cache
def _scorer(name: str) -> np.ndarray:
    """Return the matrix (d + 1, words) whose product with [v, 1] peaks at v's nearest word."""
    prototypes = np.load(CODEBOOKS / f"{name}.npy").astype(np.float32)
    return np.vstack([prototypes.T, -(prototypes**2).sum(axis=1) / 2])


def count_words(vectors: np.ndarray, codebook: str) -> np.ndarray:
    """Return how many of the (n, d) vectors lie nearest to each prototype of the named codebook."""
    scorer = _scorer(codebook)
    words = []
    # Megabyte temporaries would cost more in page faults than the products do.
    for part in np.split(vectors, range(_CHUNK, len(vectors), _CHUNK)):
        extended = np.vstack([part.T, np.ones(len(part), np.float32)]).T
        words.append((extended @ scorer).argmax(axis=1))
    return np.bincount(np.concatenate(words), minlength=scorer.shape[1])
