"""Texture: Gabor and Haar responses, and histograms of oriented gradients.

Response magnitudes are averaged over a coarse grid, so each group also says roughly where in the
photo a texture lies. The paper gives the filters but not how their responses are pooled.
"""

from functools import lru_cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from indexer.features.picture import Picture

SCALES = 4
ORIENTATIONS = 6
_PHASE_BINS = 8
_HAAR_FILTERS = np.array([[[1, 1], [-1, -1]], [[1, -1], [1, -1]], [[1, -1], [-1, 1]]]) / 4
_GABOR_FILTERS = [
    [
        cv2.getGaborKernel((9, 9), 1.8, np.pi * turn / ORIENTATIONS, 3.5, 1, phase)
        for phase in (0, np.pi / 2)
    ]
    for turn in range(ORIENTATIONS)
]


def _pyramid(picture: Picture) -> list[np.ndarray]:
    """Return the grey photo at each scale, an octave apart, from 0 to 1."""
    levels: list[np.ndarray] = [picture.grey.astype(np.float32) / 255]
    while len(levels) < SCALES:
        levels.append(cv2.pyrDown(levels[-1]))
    return levels


def _pool(response: np.ndarray, columns: int, rows: int) -> np.ndarray:
    return cv2.resize(response, (columns, rows), interpolation=cv2.INTER_AREA).ravel()


@lru_cache(maxsize=1)
def _gabor(picture: Picture) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the magnitude and phase of each filter's response."""
    return [
        cv2.cartToPolar(cv2.filter2D(level, -1, even - even.mean()), cv2.filter2D(level, -1, odd))
        for level in _pyramid(picture)
        for even, odd in _GABOR_FILTERS
    ]


def gabor_magnitude(picture: Picture) -> np.ndarray:
    return np.concatenate([_pool(magnitude, 3, 3) for magnitude, _ in _gabor(picture)])


def gabor_phase(picture: Picture) -> np.ndarray:
    """Return, for each filter, the share of its response at each of eight phases."""
    histograms = []
    for magnitude, phase in _gabor(picture):
        bins = (phase.ravel() * (_PHASE_BINS / (2 * np.pi)) + 0.5).astype(np.intp) % _PHASE_BINS
        histogram = np.bincount(bins, magnitude.ravel(), _PHASE_BINS) + 0.01
        histograms.append(histogram / histogram.sum())
    return np.concatenate(histograms) / len(histograms)


def haar(picture: Picture) -> np.ndarray:
    return np.concatenate(
        [
            _pool(np.abs(cv2.filter2D(level, -1, kernel)), 4, 4)
            for level in _pyramid(picture)
            for kernel in _HAAR_FILTERS
        ]
    )


def hog(picture: Picture) -> np.ndarray:
    """Return nine orientations in 4×4 cells, normalised in overlapping blocks of 2×2 cells."""
    square = cv2.resize(picture.grey, (128, 128), interpolation=cv2.INTER_AREA)
    padded = np.pad(square.astype(np.float64), 1, mode="reflect")
    down, across = padded[2:, 1:-1] - padded[:-2, 1:-1], padded[1:-1, 2:] - padded[1:-1, :-2]
    orientation = (np.degrees(np.arctan2(down, across)) % 180 // 20).astype(np.intp)
    rows, columns = np.indices(square.shape) // 32
    bins = (4 * rows + columns) * 9 + orientation
    cells = np.bincount(bins.ravel(), np.hypot(down, across).ravel(), 4 * 4 * 9) / 32**2
    blocks = sliding_window_view(cells.reshape(4, 4, 9), (2, 2, 9)).reshape(9, -1)
    # Dalal and Triggs's L2-Hys: to unit length, clipped, and to unit length again.
    return _unit_rows(np.minimum(_unit_rows(blocks), 0.2)).ravel()


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.sqrt((rows**2).sum(axis=1, keepdims=True) + 1e-10)
