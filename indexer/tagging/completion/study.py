"""Learning one tag from its examples, and measuring it with whole shoots held out.

    linear(x) ∝ whitened(x) · Σᵢ whitened(xᵢ)      over the examples i

This is ridge regression against the whole library, in which absent tags are only a background.
Holding a shoot out takes its photos from the sum, so it costs nothing.
"""

from typing import NamedTuple

import numpy as np

from indexer.tagging.completion.lesson import Lesson, rows_of, spaced
from indexer.tagging.completion.logistic import sigmoid
from indexer.tagging.completion.profiles import Profiles, along
from indexer.tagging.completion.shoots import shoots
from indexer.tagging.completion.space import Space
from indexer.tagging.completion.spreading import Findings, Verdict, judge

_EXAMPLES = 600
_BACKGROUND = 6_000
_TEXT_DEVIATION = 0.018
"""The standard deviation of a word's cosines over a varied library."""
_SHOWS_PEOPLE = 0.01
_ENOUGH = 20
"""A library's own statistics outweigh the usual ones from this many photos."""


class _Scores(NamedTuple):
    examples: np.ndarray
    others: np.ndarray


class Study:
    def __init__(
        self, lesson: Lesson, space: Space, vectors: np.ndarray, anchors: np.ndarray
    ) -> None:
        """`vectors` holds the (n, d) vector of every row."""
        self._lesson = lesson
        self._space = space
        self._vectors = vectors
        self._rows = spaced(anchors if len(anchors) else lesson.rows, _BACKGROUND)
        self._background = vectors[self._rows]
        self._sampling = max(len(anchors) / len(self._rows), 1)

    def profile(self, column: int) -> tuple[Profiles, Verdict | None]:
        """The tag's profile, as the only row, and a verdict if it has examples."""
        lesson = self._lesson
        profile = Profiles.blank(1, len(self._space.mean))
        word = None if lesson.vocabulary.text is None else lesson.vocabulary.text[column]
        if word is not None and word.any():
            self._read(word - lesson.centre, profile)
        every = rows_of(lesson.examples, column)
        profile.count[:] = len(every)
        profile.rate[:] = 1
        if not len(every):
            return profile, None

        rows = spaced(every, _EXAMPLES)
        vectors, other = self._vectors[rows], ~np.isin(self._rows, every)
        shoot = shoots(vectors, lesson.days[rows], self._background)
        count = shoot.max() + 1
        linear = self._discriminate(vectors, shoot, other, profile)
        text = _Scores(*(along(each, profile.text)[:, 0] for each in (vectors, self._background)))
        text = text._replace(others=text.others[other])
        everyday = bool(word is not None and lesson.lexicon and lesson.lexicon.is_everyday(word))
        if word is not None:
            profile.trust[:] = _trust(text, count, everyday)

        learnt = (count - 1) / (count + 2)
        read = max(profile.trust[0] * (1 - learnt), 1e-3)
        examples, others = (learnt * a + read * b for a, b in zip(linear, text, strict=True))
        ranks = (np.searchsorted(np.sort(others), examples) + 0.5) / (len(others) + 1)
        # Photos that outrank the median example show the tag as surely as that half of them do.
        lookalikes = self._rows[other][others >= np.median(examples)]
        half = len(every) / 2 / self._sampling
        profile.rate[:] = half / (half + len(lookalikes))

        days = lesson.days[every]
        days = np.unique(days[days >= 0]) if (days >= 0).mean() > 0.5 else days[:0]
        rivals = lesson.tagged[lookalikes].sum()
        findings = Findings(
            path=[lesson.vocabulary.names[c] for c in (*lesson.ancestors(column)[::-1], column)],
            marked=column in lesson.people,
            everyday=everyday,
            kinds=lesson.lexicon.kinds(word) if lesson.lexicon and word is not None else {},
            trust=float(profile.trust[0]),
            people=self._people(vectors),
            ranks=np.bincount(shoot, ranks) / np.bincount(shoot),
            days=days,
            coverage=len(every) / max(np.isin(lesson.days[lesson.rows], days).sum(), 1),
            rivals=rivals / (rivals + half),
        )
        return profile, judge(findings)

    def _read(self, word: np.ndarray, profile: Profiles) -> None:
        own = self._space.size / (self._space.size + _ENOUGH)
        mean = own * float(word @ self._space.mean)
        variance = own * self._space.variance_along(word) + (1 - own) * _TEXT_DEVIATION**2
        profile.text[:] = np.append(word, -mean) / variance**0.5
        profile.cosine[:] = variance**0.5, mean
        profile.trust[:] = 1

    def _discriminate(
        self, vectors: np.ndarray, shoot: np.ndarray, other: np.ndarray, profile: Profiles
    ) -> _Scores:
        space = self._space
        whitened = space.whiten(vectors)
        sums = np.zeros((shoot.max() + 1, whitened.shape[1]), np.float32)
        np.add.at(sums, shoot, whitened)
        total = sums.sum(axis=0)
        directions = np.vstack([total - sums, total])
        directions /= np.sqrt(directions**2 @ space.whitened_variances + 1e-12)[:, None]
        direction = space.whitener @ directions[-1]

        others = (self._background @ direction)[other] - space.mean @ direction
        mean = others.sum() / max(len(others), 1)
        deviation = np.sqrt((((others - mean) ** 2).sum() + 1) / (len(others) + 1))
        profile.linear[:] = np.append(direction, -space.mean @ direction - mean) / deviation
        held_out = np.einsum("nd,nd->n", whitened, directions[shoot])
        return _Scores((held_out - mean) / deviation, (others - mean) / deviation)

    def _people(self, vectors: np.ndarray) -> float:
        if (lexicon := self._lesson.lexicon) is None:
            return 0
        return float(np.mean(vectors @ (lexicon.people - self._lesson.centre) > _SHOWS_PEOPLE))


def _trust(text: _Scores, shoots: int, everyday: bool) -> float:
    """Bayes' rule on how far above other photos the text match puts the examples."""
    lead = text.examples.mean() - text.others.sum() / (len(text.others) + _ENOUGH)

    def log_density(mean: float, variance: float) -> float:
        variance += 1 / shoots
        return -((min(lead, 2.5) - mean) ** 2 / variance + np.log(variance)) / 2

    prior = 3 if everyday else 1.5
    return float(sigmoid(np.array(prior + log_density(2.5, 1.0) - log_density(0, 0.3))))
