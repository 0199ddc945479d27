"""What has been learnt of a library, and the confidences that follow from it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.completion import combination
from indexer.tagging.completion.evidence import Subjects, Terms, weigh
from indexer.tagging.completion.lesson import Lesson
from indexer.tagging.completion.neighbourhoods import Anchors, Neighbourhoods
from indexer.tagging.completion.profiles import Profiles, along
from indexer.tagging.completion.space import Space
from indexer.tagging.metric import EMBEDDING, Weights
from indexer.tagging.neighbours import blocks


@dataclass
class Model:
    """Its arrays have a row for each of the lesson's n rows, or m tags."""

    space: Space
    reduced: np.ndarray
    """(n, r) the principal components of the photos' classic features."""
    anchors: np.ndarray
    metric: Weights
    """The group-sparse distance."""
    neighbourhoods: Neighbourhoods
    related: csr_array
    profiles: Profiles
    weights: dict[str, float]
    looseness: float = 0.0

    @classmethod
    def blank(cls, space: Space, weights: dict[str, float]) -> Self:
        """A model of no photo and no tag yet."""
        return cls(
            space,
            np.zeros((0, space.reduction.axes.shape[1]), np.float32),
            np.zeros(0, np.int64),
            {},
            Neighbourhoods.empty(0),
            csr_array((0, 0), dtype=np.float32),
            Profiles.blank(0, len(space.mean)),
            weights,
        )

    def fits(self, lesson: Lesson) -> bool:
        """False if the lesson has no photo, or has lost rows or columns, as by a damaged file."""
        n, m = lesson.photos.tags.shape
        return len(lesson.rows) > 0 and len(self.neighbourhoods) <= n and len(self.profiles) <= m

    def admit(self, lesson: Lesson, rows: np.ndarray) -> None:
        """Make room for all the lesson's photos and tags, and take in the photos at `rows`."""
        n, m, had = len(lesson.photos), lesson.width, len(self.neighbourhoods)
        if n > had:
            self.reduced = np.pad(self.reduced, [(0, n - had), (0, 0)])
            known, self.neighbourhoods = self.neighbourhoods, Neighbourhoods.empty(n)
            self.neighbourhoods[:had] = known
        if m > len(self.profiles):
            profiles, self.profiles = self.profiles, Profiles.blank(m, len(self.space.mean))
            self.profiles[: len(profiles)] = profiles
            self.related.resize((m, m))
        for block in blocks(len(rows), 4_000):
            batch = rows[block]
            self.reduced[batch] = self.space.reduction.apply(lesson.photos.features, batch)

    def vectors(self, lesson: Lesson) -> np.ndarray:
        """(n, d), perhaps memory-mapped."""
        return lesson.photos.features[EMBEDDING] if self.space.embedded else self.reduced

    def points(self, lesson: Lesson, rows: np.ndarray | slice) -> np.ndarray:
        return self.space.points(self.vectors(lesson)[rows], self.reduced[rows])

    def search(self, lesson: Lesson, queries: int) -> Anchors:
        """For about so many `queries`, which decides whether an index is worth building."""
        parts = [self.points(lesson, self.anchors[b]) for b in blocks(len(self.anchors), 1_000)]
        return Anchors(lesson.photos.features, np.vstack(parts), self.anchors, self.metric, queries)

    def subjects(self, lesson: Lesson, rows: np.ndarray | slice) -> Subjects:
        vectors = self.vectors(lesson)[rows]
        return Subjects(vectors, self.neighbourhoods[rows], lesson.photos.tags[rows])


class Scorer:
    """Scores any photos for some of a model's tags."""

    def __init__(self, model: Model, lesson: Lesson, columns: np.ndarray) -> None:
        self._weights, self._looseness = model.weights, model.looseness
        self._profiles = model.profiles[columns]
        self._examples = lesson.examples[:, columns].tocsr()
        self._related = model.related[:, columns]
        self._anchors = len(model.anchors)

    def terms(self, subjects: Subjects) -> tuple[Terms, np.ndarray]:
        return weigh(subjects, self._profiles, self._examples, self._related, self._anchors)

    def contributions(self, subjects: Subjects) -> Terms:
        terms, text = self.terms(subjects)
        return combination.contributions(
            self._weights, self._looseness, terms, text, self._profiles
        )

    def logits(self, subjects: Subjects) -> np.ndarray:
        logits = np.asarray(sum(self.contributions(subjects).values()))
        corrected = np.flatnonzero(self._profiles.correction.any(axis=1))
        logits[:, corrected] += along(subjects.vectors, self._profiles.correction[corrected])
        return logits

    def confidences(self, subjects: Subjects) -> np.ndarray:
        """(n, c) estimates that each tag is true of each photo, whatever the owner said of it."""
        frequency = self._profiles.count / (self._anchors + 200)
        return combination.confidence(self.logits(subjects), frequency)
