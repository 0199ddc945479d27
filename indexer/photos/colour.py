"""Converting any mode and colour profile to 8-bit sRGB."""

import io
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageCms

_GAMMA = 2.2
_BRIGHT_FLOAT = 4
_TO_SRGB_PRIMARIES = {
    9: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    12: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]],
}
"""BT.2020 and Display P3, by the codes with which a HEIC may name them in place of a profile."""
HLG, PQ = 18, 16
"""The two curves of high dynamic range, by their codes in ITU-T H.273."""
_HDR_WHITE, _HLG_PEAK, _PQ_PEAK = 203, 1000, 10_000
"""In candelas a square metre."""
_KNEE = 0.7
_PROBE = np.linspace(0, 255, 6).astype(np.uint8)[np.indices((6, 6, 6)).reshape(3, 6, 36).T]


def resizable(image: Image.Image) -> Image.Image:
    """Return the image in a mode for averaging: no palette or colour key, 8 bits a channel."""
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        return from_planes([np.asarray(image)], "L")
    if image.mode in ("P", "PA") or "transparency" in image.info:
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    return image.convert("L") if image.mode == "1" else image


def to_srgb(image: Image.Image, info: Mapping[Any, Any]) -> Image.Image:
    """Return an RGB image, white behind what was transparent. A broken profile is ignored."""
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


def from_hdr(image: Image.Image, curve: int) -> Image.Image:
    """Return a BT.2100 picture in sRGB, with its highlights rolled off instead of clipped."""
    signal = np.linspace(0, 1, 256)
    if curve == HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = _HLG_PEAK * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    else:
        root = signal ** (1 / 78.84375)
        light = _PQ_PEAK * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** 6.2774
    light /= _HDR_WHITE
    rolled = np.minimum(light, _KNEE) + (1 - _KNEE) * np.tanh((light - _KNEE).clip(0))
    table = (rolled ** (1 / _GAMMA) * 255).round().astype(int).tolist()
    return _from_primaries(image.point(table * 3), _TO_SRGB_PRIMARIES[9])


def _from_primaries(image: Image.Image, matrix: list[list[float]]) -> Image.Image:
    linear = (np.asarray(image) / np.float32(255)) ** _GAMMA @ np.transpose(matrix)
    return Image.fromarray((linear.clip(0, 1) ** (1 / _GAMMA) * 255 + 0.5).astype(np.uint8))


@np.errstate(all="ignore")
def from_planes(
    planes: Sequence[np.ndarray] | np.ndarray, mode: str, inverted: bool = False
) -> Image.Image:
    """Return an 8-bit image of the mode, from the first of (channels, height, width) samples."""
    planes = planes[: len(mode)]
    scale = np.float32(255 / _white(planes))
    bands = []
    for plane in planes:
        values = (np.nan_to_num(plane * scale).clip(0, 255) + 0.5).astype(np.uint8)
        bands.append(Image.fromarray(255 - values if inverted else values))
    return Image.merge(mode, bands)


def _white(planes: Sequence[np.ndarray] | np.ndarray) -> int:
    """Return the value of white: 1 for most floating-point pictures, whose highlights exceed it.

    Else it is that of the fewest bits that hold the peak, as 12-bit scans come in 16-bit files.
    """
    if planes[0].dtype.kind == "f" and np.mean(planes[0][::8, ::8] > _BRIGHT_FLOAT) < 0.5:
        return 1
    peak = max(int(np.nan_to_num(plane, posinf=0).max()) for plane in planes)
    return int(2 ** next((bits for bits in (8, 12, 16) if peak < 2**bits), peak.bit_length())) - 1


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return the profile's transform to sRGB, or None if it is broken or changes nothing."""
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
