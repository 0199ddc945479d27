"""From the text match to the confidence that a photo shows a phrase.

With c the cosine of a photo and the phrase's centred vector, among n photos:

    confidence = 0.98 σ(80 (c − θ))
    θ = max(0.054 + 0.002 log₁₀ n,  0.62 top) + 0.2 max(vagueness − 0.13, 0)

The first term is the level that chance rarely reaches, so that an absent thing finds few photos
or none. `top`, the mean of the best few cosines, keeps lions out where there are true tigers.
Nonsense matches everything a little, which the vagueness of the phrase takes back.
"""

import numpy as np

NONSENSE = ("qzxv", "fjkdls", "wrtplk", "mxnbvc", "ghjuyt", "plorfnax", "vrindlop", "xkcdqq")


def vagueness(direction: np.ndarray, nonsense: np.ndarray, person: float) -> float:
    """How near a phrase's (d,) centred vector is to the mean of those of `NONSENSE`.

    `person` is the probability that it is someone's name, which says as little of a picture.
    """
    cosine = direction @ nonsense / (np.linalg.norm(direction) * np.linalg.norm(nonsense))
    return max(float(cosine), 0.3 * person)


def confidence(cosines: np.ndarray, vagueness: float = 0.0) -> np.ndarray:
    """(n,) confidences under 0.98, in the order of the (n,) cosines."""
    few = min(5, len(cosines) // 100 + 1)
    top = float(np.partition(cosines, -few)[-few:].mean())
    chance = 0.054 + 0.002 * float(np.log10(len(cosines)))
    threshold = max(chance, 0.62 * top) + 0.2 * max(vagueness - 0.13, 0)
    return 0.98 / (1 + np.exp(80 * np.minimum(threshold - cosines, 1)))
