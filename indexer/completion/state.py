"""A learnt model, with what it was learnt from, so that later changes can be told."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from indexer.completion.reading import padded, resized
from indexer.tagging.completion.lesson import Lesson
from indexer.tagging.completion.model import Model


@dataclass(frozen=True)
class Seen:
    pictures: np.ndarray
    """(n,) changes with a photo's pixels or date. Zero where there is no photo."""
    meanings: np.ndarray
    """(m,) changes with a tag's name, place in the tree, or the rulings on it."""
    user: csr_array
    rejected: csr_array

    @classmethod
    def of(cls, lesson: Lesson, fingerprints: np.ndarray) -> Self:
        pictures = np.zeros(len(lesson.photos), np.int64)
        pictures[lesson.rows] = fingerprints[lesson.rows] ^ (lesson.days[lesson.rows] << 8)
        names = lesson.vocabulary.names
        marks = lesson.people, lesson.starter, lesson.always, lesson.never
        meanings = [
            ([names[c] for c in (column, *lesson.ancestors(column))], [column in m for m in marks])
            for column in range(lesson.width)
        ]
        checksums = np.array([zlib.crc32(ascii(each).encode()) for each in meanings])
        return cls(pictures, checksums, lesson.photos.tags, lesson.rejections.tocsr())

    def since(self, before: "Seen") -> "Changes":
        n, m = shape = self.user.shape
        pictures = np.flatnonzero(self.pictures != padded(before.pictures, n))
        rulings = sum(
            abs(now - resized(then, shape))
            for now, then in [(self.user, before.user), (self.rejected, before.rejected)]
        )
        rows, columns = csr_array(rulings).nonzero()
        renamed = np.flatnonzero(self.meanings != padded(before.meanings, m))
        tags = np.unique(np.concatenate([columns, renamed, self.user[pictures].indices]))
        return Changes(pictures, np.unique(rows), tags, len(rows))


@dataclass(frozen=True)
class Changes:
    pictures: np.ndarray
    """Rows whose photos came, went or changed."""
    ruled: np.ndarray
    """Rows whose user tags or rejections changed."""
    tags: np.ndarray
    rulings: int


@dataclass
class State:
    basis: str
    """The library and the kind of features that this was learnt from."""
    model: Model
    seen: Seen
    slack: np.ndarray
    """How many more photos, and rulings, may change before everything is learnt again."""
    offered: np.ndarray
    """(m,) whether each tag is among those that are suggested."""
    starter_odds: float
    owed_rows: np.ndarray
    owed_tags: np.ndarray
    """The photos and tags whose suggestions had yet to be written when this was saved."""
