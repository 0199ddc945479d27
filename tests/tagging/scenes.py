"""Made-up photos whose tags follow from their features."""

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.base import PhotoSet, Vocabulary

SCENES = 8
WORDS = 3 * SCENES


def sparse(rows):
    return csr_array(np.array(rows, np.float32))


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


_TEXT = unit(np.random.default_rng(100).normal(size=(WORDS, 32)))
_PATTERNS = np.random.default_rng(101).gamma(2, 10, (SCENES, 16))
VOCABULARY = Vocabulary([f"word {column}" for column in range(WORDS)], _TEXT, np.full(WORDS, -1))


def scenes(count, seed=0, blur=1.0):
    """Each photo shows one scene and has its three words. The `rgb` group is only noise."""
    rng = np.random.default_rng(seed)
    scene = np.arange(count) % SCENES
    tags = np.eye(SCENES)[scene].repeat(3, axis=1)
    features = {
        "embedding": unit(tags @ _TEXT + rng.normal(0, 0.25 * blur, (count, 32))),
        "cpam": _PATTERNS[scene] * rng.lognormal(0, 0.4 * blur, (count, 16)),
        "rgb": rng.dirichlet(np.ones(12), count),
    }
    return PhotoSet({g: v.astype(np.float32) for g, v in features.items()}, sparse(tags))
