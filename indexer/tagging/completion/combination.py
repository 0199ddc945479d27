"""From evidence to the confidence that a tag is true of a photo.

    tagged   = Σ weight · term                     would the owner have given it?
    learnt   = tagged − belief · log rate          an absent tag is unknown, not false
    log-odds = (1 − r) learnt + r text match       r falls from 1 as examples come

The weights are shared by all tags. They start from `PRIOR` and follow held-out photos of the
owner's library as far as those justify.

An owner who seldom gives a tag where it is true teaches whims along with meanings, and weak
weights. The looser the tagging, the more the text match keeps, and the more the log-odds are
sharpened.
"""

import numpy as np

from indexer.tagging.appearance import SLOPE
from indexer.tagging.completion.evidence import Terms
from indexer.tagging.completion.logistic import adjust, sigmoid
from indexer.tagging.completion.profiles import Profiles

PRIOR = {
    "bias": -2.2,
    "frequency": 0.7,
    "lead": -0.4,
    "text": 0.6,
    "linear": 1.5,
    "density": 0.35,
    "regression": 2.0,
    "transfer": 0.3,
    "given": 0.2,
}
PARTS = {
    "text": "What the word means",
    "linear": "Likeness to all examples",
    "density": "Similar photos (HPM)",
    "regression": "Where it lies among similar photos",
    "transfer": "The five most alike (group-sparse)",
    "given": "The photo's other tags",
}
"""The terms that are evidence, with the names that the owner sees."""
MOST = 0.999
"""No machine tag is as sure as the owner's."""

_FREEDOM = 0.1
"""The prior's standard deviation, as a share of each weight."""
_LEAST = 0.4
"""No part falls below this share of its prior weight."""
_EASY_SHARE = 0.03
_TEXT_WORTH = 1.5
"""A word that the text model knows is worth so many examples."""
_TEXT_KEPT = 0.75
_SHARPENING = 1.25
_UNSEEN = 1.2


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


def looseness(profiles: Profiles) -> float:
    """Near 0 where the owner gives a tag wherever it is true, and near 1 where hardly ever."""
    weights = profiles.count * profiles.spreads
    log_rate = np.log(profiles.rate) @ weights / (weights.sum() + 100)
    return float(1 - np.exp(log_rate)) ** 3


def contributions(
    weights: dict[str, float], loose: float, terms: Terms, text: np.ndarray, profiles: Profiles
) -> Terms:
    """What each term adds to the (n, c) log-odds."""
    few = _TEXT_WORTH / (_TEXT_WORTH + profiles.count)
    read = profiles.trust * (few + (1 - few) * _TEXT_KEPT * loose)
    sharp = 1 + _SHARPENING * loose * (1 - few)
    learnt, read = sharp * (1 - read), sharp * read
    shift = _left_off(profiles, loose, terms["frequency"])

    parts = {name: terms[name] * (weight * learnt) for name, weight in weights.items()}
    scale, offset = SLOPE * profiles.cosine.T
    parts["text"] += text * (read * scale)
    parts["bias"] += learnt * shift + read * offset
    return parts


def _left_off(profiles: Profiles, loose: float, log_frequency: np.ndarray) -> np.ndarray:
    """What the log-odds gain because the owner does not give a tag wherever it is true."""
    count = profiles.count
    # A low rate may be chance, or mean that the tag is hard to see. It is believed more of a
    # word for a visible thing, and with more examples, of which loose tagging needs many.
    belief = count / (count + 2 + 20 * loose) * (1 + profiles.familiar) * (0.7 + loose / 2)
    omitted = -belief * np.log(np.maximum(profiles.rate, 0.02))
    unattended = -count / (count + 1.5) * np.log(profiles.attended)
    # Even a thorough owner thinks of a rare word less often than it applies.
    forgotten = 0.35 * (1 - loose) * np.clip(-4 - log_frequency, 0, 3)
    return 0.2 + omitted + unattended + forgotten


def confidence(logits: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    """A common tag (sky, people) is often true in the background, where the evidence is faint."""
    seen = sigmoid(logits)
    unseen = np.minimum(_UNSEEN * frequency, 0.25) * sigmoid(logits / 4 + 2)
    return MOST * (seen + (1 - seen) * unseen)
