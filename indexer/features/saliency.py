"""The spectral residual model of saliency (Hou and Zhang, 2007).

    R = log|F| − mean₃ₓ₃(log|F|),    S = gaussian(|ifft(exp(R + i·phase(F)))|²)

where F is the spectrum of a 64×64 copy of the photo. Its authors keep S above three times its
mean, which is often too few pixels for a histogram; we keep S above its mean.
"""

import cv2
import numpy as np

_SIDE = 64


def salient_region(grey: np.ndarray) -> np.ndarray:
    """(height, width) uint8 in and out: 1 inside the region, which is never empty."""
    spectrum = np.fft.fft2(cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA))
    amplitude = np.log1p(np.abs(spectrum))
    residual = amplitude - cv2.blur(amplitude, (3, 3))
    energy = np.abs(np.fft.ifft2(np.exp(residual + 1j * np.angle(spectrum)))) ** 2
    saliency = cv2.resize(cv2.GaussianBlur(energy, (0, 0), 2.5), grey.shape[::-1])
    return (saliency >= min(saliency.mean(), saliency.max())).astype(np.uint8)
