"""A photo at the working size, with the intermediate images that several groups share."""

from functools import cached_property

import cv2
import numpy as np
from PIL import Image

AREA = 192 * 128
"""Pixels in the working image, so that textures and counts compare across cameras."""

_LONGEST_RATIO = 4
_SALIENCY_SIDE = 64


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


def salient_region(grey: np.ndarray) -> np.ndarray:
    """Return a uint8 mask that is 1 inside the salient region, which is never empty.

    This is the spectral residual model (Hou and Zhang, 2007):

        R = log|F| − mean₃ₓ₃(log|F|),    S = gaussian(|ifft(exp(R + i·phase(F)))|²)

    where F is the spectrum of a 64×64 copy of the photo. Its authors keep S above three times its
    mean, which is often too few pixels for a histogram; we keep S above its mean.
    """
    spectrum = np.fft.fft2(
        cv2.resize(grey, (_SALIENCY_SIDE, _SALIENCY_SIDE), interpolation=cv2.INTER_AREA)
    )
    amplitude = np.log1p(np.abs(spectrum))
    residual = amplitude - cv2.blur(amplitude, (3, 3))
    energy = np.abs(np.fft.ifft2(np.exp(residual + 1j * np.angle(spectrum)))) ** 2
    saliency = cv2.resize(cv2.GaussianBlur(energy, (0, 0), 2.5), grey.shape[::-1])
    return (saliency >= min(saliency.mean(), saliency.max())).astype(np.uint8)


def _resize(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    ratio = pixels.shape[0] * pixels.shape[1] / (width * height)
    if ratio <= 1:
        return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_CUBIC)
    if 4 < ratio < 16:
        # OpenCV averages 2×2 blocks several times faster than areas of any other size.
        pixels = cv2.resize(pixels, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
