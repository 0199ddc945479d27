"""From the text match to the confidence that a photo shows a phrase.

With c the cosine of a photo and the phrase's centred vector, among n photos:

    confidence = 0.98 σ(80 (c − θ))
    θ = max(0.054 + 0.002 log₁₀ n,  0.62 top) + 0.2 max(vagueness − 0.13, 0)

The first term is the level that chance rarely reaches, so that an absent thing finds few photos
or none. `top`, the mean of the best few cosines, keeps lions out where there are true tigers.
Nonsense matches everything a little, which the vagueness of the phrase takes back.
"""

import numpy as np

SLOPE = 80
NONSENSE = ("qzxv", "fjkdls", "wrtplk", "mxnbvc", "ghjuyt", "plorfnax", "vrindlop", "xkcdqq")


def vagueness(direction: np.ndarray, nonsense: np.ndarray | None, person: float) -> float:
    """Return how near a phrase's (d,) centred vector is to the mean of those of `NONSENSE`.

    `person` is the probability that it is someone's name, which says as little of a picture.
    A word that is known to be real needs no `nonsense`.
    """
    cosine = 0.0
    if nonsense is not None:
        cosine = float(direction @ nonsense / np.linalg.norm(direction) / np.linalg.norm(nonsense))
    return max(cosine, 0.3 * person)


def threshold(cosines: np.ndarray) -> np.ndarray:
    """Return θ for a phrase that is not vague from (n,) cosines, or for m from (m, n)."""
    n = cosines.shape[-1]
    few = min(5, n // 100 + 1)
    top = np.partition(cosines, -few)[..., -few:].mean(axis=-1)
    return np.maximum(0.054 + 0.002 * np.log10(n), 0.62 * top)


def confidence(cosines: np.ndarray, vagueness: float = 0.0) -> np.ndarray:
    """Return (n,) confidences under 0.98, in the order of the (n,) cosines."""
    needed = float(threshold(cosines)) + 0.2 * max(vagueness - 0.13, 0)
    return 0.98 / (1 + np.exp(SLOPE * np.minimum(needed - cosines, 1)))
