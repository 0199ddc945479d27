"""What the text model makes of each tag's name, before and after seeing its examples."""

from typing import NamedTuple

import numpy as np

from indexer.tagging.appearance import threshold
from indexer.tagging.completion.lesson import Lesson, spaced
from indexer.tagging.completion.lexicon import AKIN, SAME
from indexer.tagging.completion.logistic import sigmoid
from indexer.tagging.completion.profiles import Profiles
from indexer.tagging.completion.space import Space

_USUAL_DEVIATION = 0.018
"""Of a word's cosines over a varied library."""
_ENOUGH = 20
"""A library's own statistics outweigh the usual ones from this many photos."""
_SAMPLE = 6_000


class Word(NamedTuple):
    everyday: bool
    familiar: bool
    """It is an everyday word, or akin to one: a plural, a synonym, a translation."""
    kinds: dict[str, float]
    named_parent: bool
    """It is filed under the name of a place or an occasion."""


def read_names(lesson: Lesson, space: Space, vectors: np.ndarray, columns: np.ndarray) -> Profiles:
    """The profiles that those tags have with no example."""
    profiles = Profiles.blank(len(columns), len(space.mean))
    if lesson.vocabulary.text is None:
        return profiles
    words = lesson.vocabulary.text[columns] - lesson.centre
    own = space.size / (space.size + _ENOUGH)
    mean = own * words @ space.mean
    variance = own * (words @ space.axes) ** 2 @ space.variances + (1 - own) * _USUAL_DEVIATION**2
    profiles.text[:] = np.column_stack([words, -mean]) / np.sqrt(variance)[:, None]
    needed = threshold(words @ vectors[spaced(lesson.rows, _SAMPLE)].T)
    profiles.cosine[:] = np.column_stack([np.sqrt(variance), mean - needed])
    profiles.trust[:] = lesson.vocabulary.text[columns].any(axis=1)
    return profiles


def classify(lesson: Lesson, column: int) -> Word:
    if lesson.lexicon is None or lesson.vocabulary.text is None:
        return Word(False, False, {}, False)
    word = lesson.vocabulary.text[column]
    likeness = lesson.lexicon.likeness(word)
    above = (lesson.lexicon.kinds(lesson.vocabulary.text[c]) for c in lesson.ancestors(column))
    named_parent = any(max(kinds["place"], kinds["occasion"]) > 0.8 for kinds in above)
    return Word(likeness > SAME, likeness > AKIN, lesson.lexicon.kinds(word), named_parent)


def trust(examples: np.ndarray, others: np.ndarray, shoots: int, word: Word) -> float:
    """The probability that the text model means by the word what the owner does.

    This is Bayes' rule on how far above other photos the text match puts the examples.
    """
    lead = min(examples.mean() - others.sum() / (len(others) + _ENOUGH), 2.5)

    def log_density(mean: float, variance: float) -> float:
        variance += 1 / shoots
        return -((lead - mean) ** 2 / variance + np.log(variance)) / 2

    prior = 3 if word.familiar else 1.5
    return float(sigmoid(np.array(prior + log_density(2.5, 1.0) - log_density(0, 0.3))))
