"""The coloured pattern appearance model (CPAM) of the HPM paper.

A 4×4 window slides over the photo in steps of two pixels. Each tile, in YCbCr and divided by its
mean brightness, gives an achromatic pattern (16 values of Y) and a chromatic one (2×2 values each
of Cb and Cr). The feature counts the nearest of 64 prototypes of each kind. It is not normalised,
because the paper's distance is defined on counts.

Most tiles are nearly flat and would share one prototype, so we scale each achromatic pattern to
the square root of its length.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from indexer.features.codebook import count_words
from indexer.features.picture import Picture

_DARKNESS = 8
"""Added to a tile's brightness, so that the noise of black tiles is not blown up."""


def _windows(plane: np.ndarray, side: int, step: int) -> np.ndarray:
    """(values in a window, windows)."""
    windows = sliding_window_view(plane, (side, side), axis=(0, 1))[::step, ::step]
    return np.moveaxis(windows, (0, 1), (-2, -1)).reshape(windows[0, 0].size, -1)


def patterns(picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    """The (n, 16) achromatic and (n, 8) chromatic patterns of the photo's n tiles."""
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
