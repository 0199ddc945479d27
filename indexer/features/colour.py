"""Joint colour histograms in the six spaces of the group-sparsity paper.

    opponent      (R + G + B) / 3,  (R − G) / √2,  (R + G − 2B) / √6
    rg            R / (R + G + B),  G / (R + G + B)
    transformed   each of R, G and B less its mean, over its standard deviation

The paper does not give its bins. Ours cover the range where photographs' colours lie, and the
outer bins take whatever falls beyond it.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from indexer.features.picture import Picture

_OPPONENT = np.array([[1, 1, 1], [1, -1, 0], [1, 1, -2]]) / np.array([[3], [2**0.5], [6**0.5]])


def _rg(rgb: np.ndarray) -> np.ndarray:
    lifted = rgb.astype(np.float32) + 1  # Black has no chromaticity; this makes it grey.
    return lifted[..., :2] / cv2.transform(lifted, np.ones((1, 3)))[..., None]


def _transformed(rgb: np.ndarray) -> np.ndarray:
    mean, deviation = cv2.meanStdDev(rgb)
    standardise = np.hstack([np.eye(3), -mean]) / np.maximum(deviation, 1)
    return cv2.transform(rgb.astype(np.float32), standardise)


class ColourSpace(NamedTuple):
    convert: Callable[[np.ndarray], np.ndarray]
    bins: tuple[int, ...]
    ranges: tuple[tuple[float, float], ...]


SPACES = {
    "rgb": ColourSpace(lambda rgb: rgb, (6, 6, 6), ((0, 256),) * 3),
    "hsv": ColourSpace(
        lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL), (16, 4, 4), ((0, 256),) * 3
    ),
    "lab": ColourSpace(
        lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab),
        (4, 9, 9),
        ((0, 256), (100, 163), (88, 178)),
    ),
    "opponent": ColourSpace(
        lambda rgb: cv2.transform(rgb.astype(np.float32), _OPPONENT),
        (4, 9, 9),
        ((0, 256), (-42, 66), (-63, 99)),
    ),
    "rg": ColourSpace(_rg, (16, 16), ((0.12, 0.58), (0.22, 0.46))),
    "transformed": ColourSpace(_transformed, (6, 6, 6), ((-1.8, 1.8),) * 3),
}


def colour_histogram(picture: Picture, space: ColourSpace, *, salient: bool) -> np.ndarray:
    """Return the share of the photo's pixels, or of its salient ones, in each bin."""
    values = space.convert(picture.rgb)
    cells = np.zeros(values.shape[:2], np.int16)
    for channel, (bins, (low, high)) in enumerate(zip(space.bins, space.ranges, strict=True)):
        position = (values[..., channel].astype(np.float32) - low) * (bins / (high - low))
        cells = cells * bins + position.clip(0, bins - 1).astype(np.int16)
    kept = cells[picture.salient > 0] if salient else cells.ravel()
    return np.bincount(kept, minlength=np.prod(space.bins)) / kept.size
