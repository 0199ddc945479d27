"""What the text model knows of words in general, whatever the library."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

KINDS = ("thing", "person", "place", "occasion")
"""What a word may name. All but the first are proper names."""
SAME, AKIN = 0.98, 0.6
"""The `likeness` of an everyday word, and of its plurals, synonyms and translations."""


@dataclass(frozen=True)
class Lexicon:
    everyday: np.ndarray
    """(e, d) unit text vectors of words for things that can be seen."""
    people: np.ndarray
    """(d,) the mean vector of the everyday words for people."""
    classifier: np.ndarray
    """(kinds, d + 1) a linear classifier of words, its intercepts last."""

    @classmethod
    def learn(
        cls, everyday: np.ndarray, people: np.ndarray, samples: Mapping[str, np.ndarray]
    ) -> Self:
        """From the vectors of the everyday words, those for people, and each kind's samples."""
        from sklearn.linear_model import LogisticRegression  # Slow to load, and needed once.

        words = np.vstack([everyday, *(samples[kind] for kind in KINDS)])
        kinds = np.repeat(
            [0, *range(len(KINDS))], [len(everyday), *(len(samples[k]) for k in KINDS)]
        )
        centre = everyday.mean(axis=0)
        fitted = LogisticRegression(C=30, class_weight="balanced", max_iter=1000)
        fitted.fit(words - centre, kinds)
        classifier = np.column_stack([fitted.coef_, fitted.intercept_ - fitted.coef_ @ centre])
        return cls(everyday, people.mean(axis=0), classifier.astype(np.float32))

    @cached_property
    def centre(self) -> np.ndarray:
        """(d,) what all words share. Taking it from a word's vector sharpens its text match."""
        return self.everyday.mean(axis=0)

    def likeness(self, word: np.ndarray) -> float:
        """The cosine of a word's (d,) vector to the nearest everyday word's, both centred."""
        centred = word - self.centre
        return float((self._directions @ centred).max() / np.linalg.norm(centred))

    @cached_property
    def _directions(self) -> np.ndarray:
        centred = self.everyday - self.centre
        return centred / np.linalg.norm(centred, axis=1, keepdims=True)

    def kinds(self, word: np.ndarray) -> dict[str, float]:
        """The probability that the word with this (d,) vector names each of `KINDS`."""
        odds = np.exp(self.classifier @ np.append(word, 1))
        return dict(zip(KINDS, (odds / odds.sum()).tolist(), strict=True))
