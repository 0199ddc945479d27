"""Pixels to the papers' feature groups."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from PIL import Image

from indexer.features.colour import SPACES, colour_histogram
from indexer.features.groups import EMBEDDING
from indexer.features.picture import Picture
from indexer.features.texture import gabor_magnitude, gabor_phase, haar, hog
from indexer.features.visual_words import cpam, sift

_EXTRACTORS: dict[str, Callable[[Picture], np.ndarray]] = {
    "cpam": cpam,
    **{
        name + suffix: partial(colour_histogram, space=space, salient=bool(suffix))
        for name, space in SPACES.items()
        for suffix in ("", "-salient")
    },
    "gabor-magnitude": gabor_magnitude,
    "gabor-phase": gabor_phase,
    "haar": haar,
    "sift": sift,
    "hog": hog,
}


def describe(image: Image.Image, groups: Iterable[str]) -> dict[str, np.ndarray]:
    """Return a non-negative float32 vector for each named classic group, from an RGB image."""
    picture = Picture(image)
    return {
        name: _EXTRACTORS[name](picture).astype(np.float32) for name in groups if name != EMBEDDING
    }
