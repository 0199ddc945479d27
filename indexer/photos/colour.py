"""Any mode and colour profile to 8-bit sRGB."""

import io
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageCms

_GAMMA = 2.2
_TO_SRGB_PRIMARIES = {
    9: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    12: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]],
}
"""BT.2020 and Display P3, by the codes with which a HEIC may name them in place of a profile."""
_PROBE = np.linspace(0, 255, 6).astype(np.uint8)[np.indices((6, 6, 6)).reshape(3, 6, 36).T]


def resizable(image: Image.Image) -> Image.Image:
    """The image in a mode that can be averaged: no palette, no colour key, 8 bits a channel."""
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        return _eight_bit(image)
    if image.mode in ("P", "PA") or "transparency" in image.info:
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    return image.convert("L") if image.mode == "1" else image


def to_srgb(image: Image.Image, info: Mapping[Any, Any]) -> Image.Image:
    """An RGB image, with white behind what was transparent. A broken profile is ignored."""
    profile, coded = info.get("icc_profile"), info.get("nclx_profile", {})
    alpha = None
    if image.mode in ("RGBA", "LA"):
        alpha = image.getchannel("A")
        image = image.convert(image.mode.removesuffix("A"))
    if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    elif coded.get("color_primaries") in _TO_SRGB_PRIMARIES and image.mode == "RGB":
        image = _from_primaries(image, _TO_SRGB_PRIMARIES[coded["color_primaries"]])
    elif image.mode != "RGB":
        image = image.convert("RGB")
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha) if alpha else image


def _from_primaries(image: Image.Image, matrix: list[list[float]]) -> Image.Image:
    linear = (np.asarray(image) / np.float32(255)) ** _GAMMA @ np.transpose(matrix)
    return Image.fromarray((linear.clip(0, 1) ** (1 / _GAMMA) * 255 + 0.5).astype(np.uint8))


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale by the fewest bits that hold the peak: 12-bit scans come in 16-bit files."""
    values = np.nan_to_num(np.asarray(image), posinf=0).clip(min=0)
    peak = float(values.max())
    white = 1 if image.mode == "F" and peak <= 1 else 2 ** _depth(int(peak)) - 1
    return Image.fromarray((values * np.float32(255 / white) + 0.5).astype(np.uint8))


def _depth(peak: int) -> int:
    return next((bits for bits in (8, 12, 16) if peak < 2**bits), peak.bit_length())


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where there is nothing to do, as for the many profiles that amount to sRGB."""
    try:
        transform = ImageCms.buildTransform(
            io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        moved = np.asarray(transform.apply(Image.fromarray(_PROBE))).astype(int) - _PROBE
        if np.abs(moved).max() <= 2:
            return None
    return transform
