"""Vector quantisation against the codebooks that ship with the package."""

from functools import cache
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).with_name("codebooks")
_CHUNK = 480


@cache
def _scorer(name: str) -> np.ndarray:
    """(d + 1, words) such that [v, 1] times it is largest at the prototype nearest to v."""
    prototypes = np.load(FOLDER / f"{name}.npy").astype(np.float32)
    return np.vstack([prototypes.T, -(prototypes**2).sum(axis=1) / 2])


def count_words(vectors: np.ndarray, codebook: str) -> np.ndarray:
    """How many of the (n, d) vectors lie nearest to each prototype of the named codebook."""
    scorer = _scorer(codebook)
    words = []
    # Megabyte temporaries would cost more in page faults than the products do.
    for part in np.split(vectors, range(_CHUNK, len(vectors), _CHUNK)):
        extended = np.vstack([part.T, np.ones(len(part), np.float32)]).T
        words.append((extended @ scorer).argmax(axis=1))
    return np.bincount(np.concatenate(words), minlength=scorer.shape[1])
