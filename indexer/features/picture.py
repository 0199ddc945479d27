"""A photo at the working size, with the intermediate images that several groups share."""

from functools import cached_property

import cv2
import numpy as np
from PIL import Image

from indexer.features.saliency import salient_region

AREA = 192 * 128
"""Pixels in the working image, so that textures and counts compare across cameras."""

_LONGEST_RATIO = 4


class Picture:
    def __init__(self, image: Image.Image) -> None:
        ratio = np.clip(image.width / image.height, 1 / _LONGEST_RATIO, _LONGEST_RATIO)
        size = [4 * round((AREA * stretch) ** 0.5 / 4) for stretch in (ratio, 1 / ratio)]
        self.rgb = _resize(np.asarray(image), *size)
        """(height, width, 3) uint8. Both sides are multiples of four."""

    @cached_property
    def grey(self) -> np.ndarray:
        """(height, width) uint8."""
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)

    @cached_property
    def salient(self) -> np.ndarray:
        """(height, width) uint8, 1 inside the salient region."""
        return salient_region(self.grey)


def _resize(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    ratio = pixels.shape[0] * pixels.shape[1] / (width * height)
    if ratio <= 1:
        return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_CUBIC)
    if 4 < ratio < 16:
        # OpenCV averages 2×2 blocks several times faster than areas of any other size.
        pixels = cv2.resize(pixels, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
