"""Answers about one tag at a time, worked out on demand from the owner's latest decisions."""

import threading
from typing import NamedTuple

import numpy as np

from indexer.completion import archive, receipt
from indexer.completion.reading import Reader, Taught
from indexer.completion.state import State
from indexer.completion.topics import Topic, topics
from indexer.errors import NotFoundError
from indexer.storage.storage import Storage
from indexer.storage.tags import TagTree
from indexer.tagging.completion.combination import MOST, PRIOR
from indexer.tagging.completion.explanation import Explanation, explain
from indexer.tagging.completion.lesson import Lesson, rows_of, spaced
from indexer.tagging.completion.model import Model, Scorer
from indexer.tagging.completion.shoots import shoots
from indexer.tagging.completion.space import Space
from indexer.tagging.completion.training import study_tags
from indexer.tagging.neighbours import blocks

_LEAST_OWN = 0.9995
_WITHHELD = 0.49
"""Scales the confidences of a tag that does not spread, to stay below the default cut."""


class _View(NamedTuple):
    revision: int
    tree: TagTree
    taught: Taught
    lesson: Lesson


class Advisor:
    """Long-lived and thread-safe. It works, less well, before anything has been learnt."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._lock = threading.Lock()
        self._stamp: tuple[str, str] | None = None
        self._reader: Reader | None = None
        self._model: Model | None = None
        self._view: _View | None = None
        self._topics: list[Topic] | None = None

    def ranking(self, tag_id: int) -> tuple[np.ndarray, np.ndarray]:
        """Every photo's id, and the confidence that the tag is true of it.

        That is 0 for a rejected tag, and all but 1 for a user tag: highest where it is clearest.
        For a tag that does not spread, the others are all below one half.
        """
        with self._lock:
            return self._ranking(self._storage.tags.get(tag_id).id)

    def questions(self, tag_id: int, limit: int) -> list[tuple[int, float]]:
        """The photos nearest the cut, no two of them near-duplicates, nearest first."""
        with self._lock:
            ids, confidences = self._ranking(self._storage.tags.get(tag_id).id)
            if not (self._model and self._view and len(ids)):
                return []
            # Just above the cut is where a wrong tag does harm.
            doubt = abs(confidences - self._storage.settings.cut - 0.1)
            unruled = np.flatnonzero((confidences > 0) & (confidences <= MOST))
            best = unruled[np.argsort(doubt[unruled])[: 4 * limit]]
            vectors = self._model.vectors(self._view.lesson)
            burst = shoots(vectors[ids[best]], storage=vectors[spaced(ids, 2_000)])
        firsts = np.isin(np.arange(len(best)), np.unique(burst, return_index=True)[1])
        best = best[np.argsort(~firsts, kind="stable")[:limit]]
        return list(zip(ids[best].tolist(), confidences[best].tolist(), strict=True))

    def explain(self, photo_id: int, tag_id: int) -> Explanation:
        """Why the photo has the tag. The explanation's rows and columns are ids."""
        with self._lock:
            tag_id = self._storage.tags.get(tag_id).id
            lesson = self._study(tag_id)
            if self._model is None or photo_id not in lesson.rows:
                raise NotFoundError("This photo has not been looked at yet.")
            return explain(self._model, lesson, photo_id, tag_id)

    def topics(self) -> list[Topic]:
        """Groups of tags that go together, largest first, each with its most typical photos."""
        with self._lock:
            self._forget_if_outdated()
            known = self._topics
        if known is None:
            known = topics(self._storage)
            self._topics = known if receipt.read(self._storage) else None
        return known

    def _ranking(self, tag_id: int) -> tuple[np.ndarray, np.ndarray]:
        if not len(self._storage.features.fingerprints(self._storage.groups()[0])):
            return np.zeros(0, np.int64), np.zeros(0, np.float32)  # Nor, perhaps, a model.
        lesson, model = self._study(tag_id), self._model
        confidences = np.zeros(len(lesson.photos), np.float32)
        if model:
            scorer = Scorer(model, lesson, np.array([tag_id]))
            for block in blocks(len(confidences), 1_000):
                confidences[block] = scorer.confidences(model.subjects(lesson, block))[:, 0]
            if lesson.counts[tag_id] and not model.profiles.spreads[tag_id]:
                confidences *= _WITHHELD
        own = rows_of(lesson.examples, tag_id)
        confidences[own] = np.linspace(1, _LEAST_OWN, len(own))[
            np.argsort(-confidences[own]).argsort()
        ]
        for each in tag_id, *lesson.ancestors(tag_id):
            confidences[rows_of(lesson.rejections, each)] = 0
        return lesson.rows, confidences[lesson.rows]

    def _study(self, tag_id: int) -> Lesson:
        """The library as it is now, with the model's profile of this tag learnt from it."""
        self._forget_if_outdated()
        if self._model is None:  # Before the lesson, which must be no older than the model.
            state = archive.load(receipt.state_path(self._storage), State)
            if state and state.basis == receipt.basis(self._storage):
                self._model = state.model
        lesson = self._lesson(tag_id)
        if self._model and not self._model.fits(lesson):
            self._model = None
        if self._model is None and len(lesson.rows):
            space = Space.learn(lesson.photos.features, lesson.rows, neighbours=False)
            self._model = Model.blank(space, PRIOR)
        if model := self._model:
            model.admit(lesson, lesson.rows[lesson.rows >= len(model.neighbourhoods)])
            study_tags(model, lesson, np.array([tag_id]))
        return lesson

    def _lesson(self, tag_id: int) -> Lesson:
        storage, view = self._storage, self._view
        reader = self._reader = self._reader or Reader(storage)
        revision, tree = storage.revision(), storage.tags.tree()
        if view is None:
            taught = Taught.read(storage)
        elif len(ids := storage.photos.taught_since(view.revision)):
            taught = view.taught.updated(ids, storage.photos.labels(ids))
        else:
            taught = view.taught
        vocabulary = (
            view.lesson.vocabulary if view and view.tree is tree else reader.vocabulary(tree)
        )
        if reader.words and vocabulary.text is not None:
            vocabulary.text[tag_id] = reader.words.encode([tree[tag_id].name])[0]
        lesson = reader.lesson(taught, tree, vocabulary, frozenset())
        self._view = _View(revision, tree, taught, lesson)
        return lesson

    def _forget_if_outdated(self) -> None:
        stamp = receipt.basis(self._storage), receipt.state_stamp(self._storage)
        if stamp != self._stamp:
            if self._stamp is None or stamp[0] != self._stamp[0]:
                self._reader = self._view = None
            self._stamp, self._model, self._topics = stamp, None, None
