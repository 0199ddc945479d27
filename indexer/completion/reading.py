"""Reading a library as a lesson for completion: a photo's id is its row, and a tag's its column."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from indexer.completion.words import TextVectors, lexicon
from indexer.progress import Progress
from indexer.storage.photos import Labels
from indexer.storage.storage import Storage
from indexer.storage.tags import TagTree
from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion.lesson import Lesson, only_rows


@dataclass(frozen=True)
class Taught:
    """What the catalogue says of every photo, by id."""

    present: np.ndarray
    days: np.ndarray
    user: csr_array
    rejected: csr_array

    @classmethod
    def read(cls, storage: Storage) -> Self:
        nothing = csr_array((0, 0), dtype=np.float32)
        empty = cls(np.zeros(0, bool), np.zeros(0, np.int64), nothing, nothing)
        labels = storage.photos.labels()
        return empty.updated(labels.ids, labels)

    def updated(self, ids: np.ndarray, labels: Labels) -> Self:
        """With those photos' labels read anew. Any that have none are gone."""
        n = max(len(self.present), ids.max(initial=-1) + 1)
        present, days = padded(self.present, n), padded(self.days, n)
        present[ids], present[labels.ids], days[labels.ids] = False, True, labels.days
        m = max(labels.user[0].max(initial=0), labels.rejected[0].max(initial=0)) + 1
        shape = n, max(m, self.user.shape[1])
        untouched = ~np.isin(np.arange(n), ids)
        matrices = []
        for old, (columns, starts) in (self.user, labels.user), (self.rejected, labels.rejected):
            rows = labels.ids.repeat(np.diff(starts))
            new = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
            matrices.append(only_rows(resized(old, shape), untouched) + new)
        return type(self)(present, days, *matrices)


class Reader:
    """Keeps the lexicon and the words' vectors from one reading to the next."""

    def __init__(self, storage: Storage, progress: Progress | None = None) -> None:
        self._storage = storage
        self.lexicon = self.words = None
        if model := storage.model(progress):
            self.lexicon = lexicon(model, progress)
            self.words = TextVectors(model, storage.root / "learning" / "words.npz")

    def vocabulary(self, tree: TagTree) -> Vocabulary:
        """A word that has not been encoded yet has a vector of zeros."""
        width = tree.size
        names, parents = [""] * width, np.full(width, -1)
        for tag in tree.values():
            names[tag.id], parents[tag.id] = tag.name, tag.parent_id or -1
        if self.words is None or self.lexicon is None:
            return Vocabulary(names, None, parents)
        text = np.zeros((width, self.lexicon.everyday.shape[1]), np.float32)
        for tag in tree.values():
            if (vector := self.words.get(tag.name)) is not None:
                text[tag.id] = vector
        return Vocabulary(names, text, parents)

    def lesson(
        self, taught: Taught, tree: TagTree, vocabulary: Vocabulary, starter: frozenset[int]
    ) -> Lesson:
        """Of the photos whose features are all there."""
        store, groups = self._storage.features, self._storage.groups()
        features = {group: store.array(group) for group in groups}
        n = min(len(values) for values in features.values())
        ready = padded(taught.present, n)
        for group in groups:
            ready &= store.has(group, np.arange(n))
        shape = n, len(vocabulary.names)
        photos = PhotoSet(
            {group: values[:n] for group, values in features.items()},
            only_rows(resized(taught.user, shape), ready),
            only_rows(resized(taught.rejected, shape), ready),
            padded(taught.days, n),
        )
        return Lesson(
            photos,
            np.flatnonzero(ready),
            vocabulary,
            self.lexicon,
            people=frozenset(tag.id for tag in tree.values() if tag.person),
            starter=starter,
            always=frozenset(tag.id for tag in tree.values() if tag.override),
            never=frozenset(tag.id for tag in tree.values() if tag.override is False),
        )


def padded(values: np.ndarray, length: int) -> np.ndarray:
    """A copy, cut or filled with zeros to that length."""
    return np.pad(values[:length], (0, max(length - len(values), 0)))


def resized(matrix: csr_array, shape: tuple[int, int]) -> csr_array:
    matrix = matrix.copy()
    matrix.resize(shape)
    return matrix
