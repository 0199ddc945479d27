"""Vector quantisation against the codebooks that ship with the package."""

from functools import cache
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).with_name("codebooks")


@cache
def _prototypes(name: str) -> np.ndarray:
    return np.load(FOLDER / f"{name}.npy").astype(np.float32)


def count_words(vectors: np.ndarray, codebook: str) -> np.ndarray:
    """How many of the (n, d) vectors lie nearest to each prototype of the named codebook."""
    prototypes = _prototypes(codebook)
    closeness = vectors @ prototypes.T
    closeness -= (prototypes**2).sum(axis=1) / 2
    return np.bincount(closeness.argmax(axis=1), minlength=len(prototypes))
