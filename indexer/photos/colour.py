"""Any mode and colour profile to 8-bit sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

_PROBE = np.linspace(0, 255, 6).astype(np.uint8)[np.indices((6, 6, 6)).reshape(3, 6, 36).T]


def resizable(image: Image.Image) -> Image.Image:
    """The image in a mode that can be averaged: no palette, no colour key, 8 bits a channel."""
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        return _eight_bit(image)
    if image.mode in ("P", "PA") or "transparency" in image.info:
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    return image.convert("L") if image.mode == "1" else image


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """An RGB image, with white behind what was transparent. A broken profile is ignored."""
    alpha = None
    if image.mode in ("RGBA", "LA"):
        alpha = image.getchannel("A")
        image = image.convert(image.mode.removesuffix("A"))
    if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha) if alpha else image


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
