"""The default completion behind the interface that all taggers share."""

from typing import Self

import numpy as np

from indexer.tagging.base import PhotoSet, Tagger, Vocabulary
from indexer.tagging.completion.evidence import Subjects
from indexer.tagging.completion.lesson import Lesson
from indexer.tagging.completion.lexicon import Lexicon
from indexer.tagging.completion.model import Scorer
from indexer.tagging.completion.neighbourhoods import Neighbourhoods
from indexer.tagging.completion.space import take
from indexer.tagging.completion.training import learn
from indexer.tagging.metric import EMBEDDING
from indexer.tagging.neighbours import blocks

_WITHHELD = 1e-4
"""Scales the scores of a tag that does not spread, which keeps their order and puts them last."""


class Completion(Tagger):
    """Scores are the confidences that indexing would store.

    Without a `lexicon`, names of people, places and occasions are not recognised.
    """

    def __init__(self, lexicon: Lexicon | None = None) -> None:
        self.lexicon = lexicon

    def fit(self, photos: PhotoSet, vocabulary: Vocabulary) -> Self:
        # A word that no photo has yet is matched by its text, as a search for it would be.
        words = frozenset(range(len(vocabulary.names)) if vocabulary.text is not None else ())
        self.lesson_ = Lesson(
            photos, np.arange(len(photos)), vocabulary, self.lexicon, starter=words
        )
        self.model_, _ = learn(self.lesson_)
        return self

    def score(self, photos: PhotoSet) -> np.ndarray:
        model, lesson = self.model_, self.lesson_
        scorer = Scorer(model, lesson, np.arange(lesson.width))
        anchors = model.search(lesson, len(photos)) if len(model.anchors) else None
        scores = np.empty((len(photos), lesson.width), np.float32)
        for block in blocks(len(photos), 8 * lesson.width + 2_000):
            features = take(photos.features, block)
            rows = np.arange(block.stop - block.start)
            reduced = model.space.reduction.apply(features, rows)
            vectors = features[EMBEDDING] if model.space.embedded else reduced
            near = Neighbourhoods.empty(len(rows))
            if anchors:
                points = model.space.points(vectors, reduced)
                near = anchors.around(features, points, np.full(len(rows), -1))
            scores[block] = scorer.confidences(Subjects(vectors, near, photos.tags[block]))
        return scores * np.where(model.profiles.spreads, 1, _WITHHELD).astype(np.float32)
