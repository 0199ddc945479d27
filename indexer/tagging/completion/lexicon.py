"""What the text model knows of words in general, whatever the library."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from indexer.tagging.kinds import Kind

AKIN = 0.6
"""The `likeness` of an everyday word's plurals, synonyms and translations."""
_SHOWS_PEOPLE, _SHOWS_NOBODY = 0.018, 0.005


@dataclass(frozen=True)
class Lexicon:
    everyday: np.ndarray
    """(e, d) unit text vectors of words for things that can be seen."""
    people: np.ndarray
    """(d,) the mean vector of the everyday words for people."""
    animals: np.ndarray
    """(a, d) the vectors of the everyday words for animals."""
    classifier: np.ndarray
    """(kinds, d + 1) a linear classifier of words, its intercepts last."""

    @classmethod
    def learn(
        cls,
        everyday: np.ndarray,
        people: np.ndarray,
        animals: np.ndarray,
        samples: Mapping[str, np.ndarray],
    ) -> Self:
        """Learn from everyday words, those for people and animals, and each kind's samples."""
        from sklearn.linear_model import LogisticRegression  # Slow to load, and needed once.

        groups = [samples[kind] for kind in Kind]
        groups[0] = np.vstack([everyday, groups[0]])
        kinds = np.repeat(range(len(Kind)), [len(words) for words in groups])
        centre = everyday.mean(axis=0)
        fitted = LogisticRegression(C=30, class_weight="balanced", max_iter=1000)
        fitted.fit(np.vstack(groups) - centre, kinds)
        classifier = np.column_stack([fitted.coef_, fitted.intercept_ - fitted.coef_ @ centre])
        return cls(groups[0], people.mean(axis=0), animals, classifier.astype(np.float32))

    @cached_property
    def centre(self) -> np.ndarray:
        """(d,) what all words share. Taking it from a word's vector sharpens its text match."""
        return self.everyday.mean(axis=0)

    def likeness(self, centred: np.ndarray) -> float:
        """Return the cosine of a word's (d,) centred vector to the nearest everyday word's."""
        return float((self._directions @ centred).max() / np.linalg.norm(centred))

    @cached_property
    def _directions(self) -> np.ndarray:
        centred = self.everyday - self.centre
        return centred / np.linalg.norm(centred, axis=1, keepdims=True)

    def kinds(self, word: np.ndarray) -> dict[Kind, float]:
        """Return the probability that the word with this (d,) vector is of each kind."""
        odds = np.exp(self.classifier @ np.append(word, 1))
        return dict(zip(Kind, (odds / odds.sum()).tolist(), strict=True))

    def names_animals(self, words: np.ndarray) -> np.ndarray:
        """Return (c,) whether the words with these centred unit vectors are akin to an animal's."""
        animals = self.animals - self.centre
        return (words @ animals.T / np.linalg.norm(animals, axis=1)).max(axis=1) > AKIN

    def shows_people(self, vectors: np.ndarray) -> np.ndarray:
        """Return (n,) whether there seem to be people in the photos with these embeddings."""
        return vectors @ (self.people - self.centre) > _SHOWS_PEOPLE

    def shows_nobody(self, vectors: np.ndarray, close_ups: np.ndarray) -> np.ndarray:
        """Return (n,) whether photos plainly show nobody, given which words are for close-ups.

        A wide view never does, since the embedding misses people who are small in it.
        """
        subject = (vectors @ (self.everyday[: len(close_ups)] - self.centre).T).argmax(axis=1)
        return close_ups[subject] & (vectors @ (self.people - self.centre) < _SHOWS_NOBODY)
