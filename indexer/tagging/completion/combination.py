"""From evidence to the confidence that a tag is true of a photo.

    tagged     = Σ weight · term                      would the owner have given it?
    learnt     = tagged + shift(rate)                 an absent tag is unknown, not false
    log-odds   = (1 − r) · learnt + r · text match    r falls from 1 as examples come

The weights are shared by all tags. They start from `PRIOR` and follow held-out photos of the
owner's library as far as those justify.
"""

import numpy as np

from indexer.tagging.completion.evidence import Terms
from indexer.tagging.completion.logistic import adjust, sigmoid
from indexer.tagging.completion.profiles import Profiles

PRIOR = {
    "bias": -2.0,
    "frequency": 0.7,
    "text": 0.5,
    "linear": 1.6,
    "density": 0.35,
    "regression": 2.0,
    "transfer": 0.3,
    "given": 0.25,
}
PARTS = {
    "text": "Text match",
    "linear": "Likeness to all examples",
    "density": "HPM",
    "regression": "Regression on neighbours",
    "transfer": "Group-sparse transfer",
    "given": "Given tags",
}
"""The terms that are evidence, with the names that the owner sees."""

_FREEDOM = 0.1
"""The prior's standard deviation, as a share of each weight."""
_LEAST = 0.4
"""No part falls below this share of its prior weight."""
_EASY_SHARE = 0.03
_SHIFT = (1.0, 1.0)
_TEXT_WORTH = 2
"""A word that the text model knows is worth so many examples."""
_COLD = (80, 0.068)
_UNSEEN = 0.6
_MOST = 0.999


def fit_weights(prior: dict[str, float], terms: Terms, tagged: np.ndarray) -> dict[str, float]:
    """The weights that best predict the (n, c) tags of held-out photos from their terms."""
    offsets = sum(weight * terms[name] for name, weight in prior.items())
    # Pairs that are plainly false are nearly all of them, so a few stand for the rest.
    chances = np.where(tagged, 1, np.clip(20 * sigmoid(np.asarray(offsets)), _EASY_SHARE, 1))
    kept = np.random.default_rng(0).random(tagged.shape) < chances
    start = np.array(list(prior.values()))
    scales = _FREEDOM * np.abs(start)
    design = np.column_stack([np.broadcast_to(terms[name], kept.shape)[kept] for name in prior])
    lower = np.where(start > 0, (_LEAST - 1) / _FREEDOM, -np.inf)
    change = adjust(design * scales, tagged[kept], design @ start, 1 / chances[kept], lower)
    return dict(zip(prior, (start + change * scales).tolist(), strict=True))


def contributions(
    weights: dict[str, float], terms: Terms, text: np.ndarray, profiles: Profiles
) -> Terms:
    """What each term adds to the (n, c) log-odds."""
    read = profiles.trust * _TEXT_WORTH / (_TEXT_WORTH + profiles.count)
    parts = {name: terms[name] * (weight * (1 - read)) for name, weight in weights.items()}
    slope, middle = _COLD
    scale, offset = profiles.cosine.T
    shift = _SHIFT[0] - _SHIFT[1] * np.log(np.maximum(profiles.rate, 1e-3))
    parts["text"] += text * (read * slope * scale)
    parts["bias"] += (1 - read) * shift + read * slope * (offset - middle)
    return parts


def confidence(logits: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    """A common tag (sky, people) is often true in the background, where the evidence is faint."""
    seen = sigmoid(logits)
    unseen = np.minimum(_UNSEEN * frequency, 0.2) * sigmoid(logits / 4 + 2)
    return _MOST * (seen + (1 - seen) * unseen)
