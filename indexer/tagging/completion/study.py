"""Learning one tag from its examples, and measuring it with whole shoots held out.

    linear(x) ∝ whitened(x) · Σᵢ whitened(xᵢ)      over the examples i

This is ridge regression against the whole library, in which absent tags are only a background.
Holding a shoot out takes its photos from the sum, so it costs nothing.
"""

from typing import NamedTuple

import numpy as np

from indexer.tagging.completion.lesson import Lesson, rows_of, spaced
from indexer.tagging.completion.profiles import Profiles, along
from indexer.tagging.completion.shoots import shoots
from indexer.tagging.completion.space import Space
from indexer.tagging.completion.spreading import Findings, Verdict, judge
from indexer.tagging.completion.wording import Word, trust

_EXAMPLES = 600
_BACKGROUND = 6_000
_UNTAGGED = 5
_USUAL_LEAD = 2.5
_SHOWS_PEOPLE = 0.011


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
        self._days = np.sort(lesson.days[lesson.rows])
        self._sampling = max(len(anchors) / len(self._rows), 1)

    def examine(self, column: int, profile: Profiles, word: Word) -> Verdict:
        """Fill in the profile of a tag that has examples, and judge whether it spreads."""
        lesson = self._lesson
        every = rows_of(lesson.examples, column)
        rows = spaced(every, _EXAMPLES)
        vectors, other = self._vectors[rows], ~np.isin(self._rows, every)
        shoot = shoots(vectors, lesson.days[rows], self._background)
        count = shoot.max() + 1
        linear = self._discriminate(vectors, shoot, other, profile)
        text = _Scores(
            along(vectors, profile.text)[:, 0], along(self._background, profile.text)[other, 0]
        )
        trusted = profile.trust[0] * trust(*text, count, word)
        familiar = word.familiar and trusted > 0.5

        learnt = (count - 1) / (count + 2)
        read = max(trusted * (1 - learnt), 1e-3)
        examples, others = (learnt * a + read * b for a, b in zip(linear, text, strict=True))
        ranks = _outranked(examples, others, lesson.tagged[self._rows[other]])
        if familiar:  # Where the owner tags only people, `people` stands out among the rest.
            ranks = max(ranks, _outranked(examples, others, np.ones(len(others), bool)), key=np.sum)
        # Photos that outrank the median example show the tag as surely as that half of them do.
        lookalikes = self._rows[other][others >= np.median(examples)]
        half, rivals = len(every) / 2 / self._sampling, lesson.tagged[lookalikes].sum()

        profile.count[:], profile.trust[:], profile.familiar[:] = len(every), trusted, familiar
        profile.rate[:] = half / (half + rivals)
        profile.attended[:] = (half + rivals) / (half + len(lookalikes))
        profile.lead[:] = (count * text.examples.mean() + _USUAL_LEAD) / (count + 1)
        days = lesson.days[every]
        days = np.unique(days[days >= 0]) if (days >= 0).mean() > 0.5 else days[:0]
        on_those_days = self._days.searchsorted(days, "right") - self._days.searchsorted(days)
        findings = Findings(
            path=[lesson.vocabulary.names[c] for c in (*lesson.ancestors(column)[::-1], column)],
            marked=column in lesson.people,
            everyday=word.everyday,
            familiar=familiar,
            kinds=word.kinds,
            named_parent=word.named_parent,
            trust=trusted,
            cosine=float(vectors.mean(axis=0) @ profile.text[0, :-1] * profile.cosine[0, 0]),
            people=self._people(vectors),
            ranks=np.bincount(shoot, ranks) / np.bincount(shoot),
            days=days,
            coverage=len(every) / max(on_those_days.sum(), 1),
            rivals=rivals / (rivals + half),
        )
        return judge(findings)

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


def _outranked(examples: np.ndarray, others: np.ndarray, tagged: np.ndarray) -> np.ndarray:
    """The share of the others that each example outranks.

    Untagged photos may well show the tag, so together they weigh at most half as much as the rest.
    """
    together = max(tagged.sum() / 2, _UNTAGGED)
    weights = np.where(tagged, 1, min(together / max(np.sum(~tagged), 1), 1))
    order = np.argsort(others)
    below = np.append(0, weights[order].cumsum())
    return below[np.searchsorted(others[order], examples)] / max(below[-1], 1)
