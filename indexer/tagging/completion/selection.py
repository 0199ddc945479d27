"""Which tags are suggested at all, and which of them each photo keeps as its candidates."""

import numpy as np

from indexer.tagging.completion.lesson import Lesson
from indexer.tagging.completion.profiles import Profiles
from indexer.tagging.completion.space import unit

FEWEST = 10
"""A photo keeps so many candidates, and as many of the owner's tags besides."""
LIKELY = 0.2
"""It also keeps those with this confidence, up to `_MOST` in all."""

_MOST = 40
_HOPELESS = 1e-3
_SYNONYM = 0.7
"""The cosine of two words' centred vectors from which they mean the same."""
_OWN_VOCABULARY = 50
"""So many tags of the owner's halve the odds of every starter word."""


def offered(profiles: Profiles, lesson: Lesson) -> np.ndarray:
    """(m,) the tags that spread, without the starter words for which the owner has a word."""
    offered, text = profiles.spreads.copy(), lesson.vocabulary.text
    starter, owners = offered & (profiles.count == 0), offered & (profiles.count > 0)
    if text is not None and starter.any():
        words = unit(text - lesson.centre)
        likeness = words[starter] @ words[owners & (profiles.trust > 0.5)].T
        offered[starter] = likeness.max(axis=1, initial=0) < _SYNONYM
    return offered


def starter_odds(profiles: Profiles) -> float:
    """What multiplies the starter words' odds. It falls as the owner's vocabulary grows."""
    owners = np.count_nonzero(profiles.spreads & (profiles.count > 0))
    return _OWN_VOCABULARY / (_OWN_VOCABULARY + int(owners))


def sparing(confidences: np.ndarray, starter: np.ndarray, share: float) -> np.ndarray:
    """(n, c) confidences, with those of the `starter` columns lowered for suggesting them unasked.

    They keep a `share` of their odds, and less beside a likelier tag: a tiger matches `lion` too.
    """
    odds = confidences / (1 - confidences)
    odds *= share * np.sqrt(odds / odds.max(axis=1, keepdims=True, initial=1e-30))
    return np.where(starter, odds / (1 + odds), confidences)


def best(confidences: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """(n, c) which candidates to keep. Negative ones never are. `owners` marks (c,) columns."""
    kept = confidences >= np.minimum(_nth(confidences, FEWEST), LIKELY)
    kept &= confidences >= _nth(confidences, _MOST)
    kept |= owners & (confidences >= np.maximum(_nth(confidences[:, owners], FEWEST), _HOPELESS))
    return kept & (confidences >= 0)


def _nth(values: np.ndarray, rank: int) -> np.ndarray:
    """(n, 1) each row's value of that rank from the top, or 0 if the rows are shorter."""
    if values.shape[1] < rank:
        return np.zeros((len(values), 1), values.dtype)
    return np.partition(values, -rank, axis=1)[:, [-rank]]
