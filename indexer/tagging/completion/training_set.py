"""Everything that completion learns from."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csc_array, csr_array, diags_array

from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion.lexicon import Lexicon
from indexer.tagging.completion.stamps import Stamps, digest
from indexer.tagging.kinds import Kind
from indexer.tagging.people.faces import FaceSet

_GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class TrainingSet:
    """A library's n photos and m tags. Rows and columns may be ids, with gaps between them."""

    photos: PhotoSet
    rows: np.ndarray
    """The rows of `photos` that hold a photo, ascending. The others have no tags."""
    vocabulary: Vocabulary
    lexicon: Lexicon | None = None
    pictures: np.ndarray | None = None
    """(n,) numbers that change when a photo's features do. Without them, features never change."""
    starter: frozenset[int] = frozenset()
    """Columns that may be suggested with no example."""
    listed: Mapping[str, Kind] = field(default_factory=dict)
    """Lower-case words whose usual kind is known without the text model."""
    people: frozenset[int] = frozenset()
    """Columns that face regions mark as people."""
    kinds: Mapping[int, Kind] = field(default_factory=dict)
    """The kinds that the owner chose for columns."""
    spreading: Mapping[int, bool] = field(default_factory=dict)
    """Whether columns spread, where the owner has said."""
    faces: FaceSet = field(default_factory=FaceSet.empty)

    @property
    def width(self) -> int:
        return len(self.vocabulary.names)

    @cached_property
    def examples(self) -> csc_array:
        """(n, m) the user tags, arranged for reading by tag."""
        return self.photos.tags.tocsc()

    @cached_property
    def rejections(self) -> csc_array:
        rejected = self.photos.rejected
        return csc_array(self.photos.tags.shape if rejected is None else rejected, dtype=np.float32)

    @cached_property
    def counts(self) -> np.ndarray:
        """(m,) how many examples each tag has."""
        return np.diff(self.examples.indptr)

    @cached_property
    def days(self) -> np.ndarray:
        return np.full(len(self.photos), -1) if self.photos.days is None else self.photos.days

    @cached_property
    def settled(self) -> np.ndarray:
        """The rows without the newest few, so that adding a photo seldom changes them."""
        return self.rows[: coarse(len(self.rows))]

    @cached_property
    def words(self) -> np.ndarray | None:
        """(m, d) the tags' text vectors, less what all words share. Zero for an unread word."""
        text = self.vocabulary.text
        if text is None or self.lexicon is None:
            return text
        return (text - self.lexicon.centre) * text.any(axis=1, keepdims=True)

    @cached_property
    def stamps(self) -> Stamps:
        """Digests of each photo's features and day, and each tag's name and rulings."""
        present = np.isin(np.arange(len(self.photos)), self.rows)
        pictures = present if self.pictures is None else self.pictures
        rows = digest(np.arange(len(present)), pictures, self.days) * present
        ruled = (matrix.T.astype(np.uint64) @ rows for matrix in (self.examples, self.rejections))
        return Stamps(rows, digest(self.name_stamps, *ruled))

    @cached_property
    def name_stamps(self) -> np.ndarray:
        names = np.array([zlib.crc32(ascii(name).encode()) for name in self.vocabulary.names])
        read = names if self.words is None else np.count_nonzero(self.words, axis=1) > 0
        return digest(names, read)

    def ruled_on(self, columns: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the rows on which the owner gave or rejected any of the tags."""
        return np.union1d(self.examples[:, columns].indices, self.rejections[:, columns].indices)

    def ancestors(self, column: int) -> list[int]:
        """Return the columns above a tag, its parent first."""
        parents, found = self.vocabulary.parents, []
        while parents is not None and (column := int(parents[column])) >= 0:
            found.append(column)
        return found

    def is_under(self, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        """Return, for pairs of columns, whether the first is the second or lies below it."""
        parents, found = self.vocabulary.parents, lower == upper
        while parents is not None and (lower >= 0).any():
            lower = np.where(lower >= 0, parents[lower], -1)
            found |= lower == upper
        return found

    def hiding(self, rows: np.ndarray) -> Self:
        """Return the same library as if the owner had said nothing of those photos."""
        kept = ~np.isin(np.arange(len(self.photos)), rows)
        tags, rejected = (only_rows(m, kept) for m in (self.examples, self.rejections))
        photos = replace(self.photos, tags=tags, rejected=rejected)
        return replace(self, photos=photos, faces=self.faces.unmarked(rows))


def rows_of(matrix: csc_array, column: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[column] : matrix.indptr[column + 1]]


def only_rows(matrix: csr_array | csc_array, kept: np.ndarray) -> csr_array:
    """Return a copy in which the rows outside the (n,) mask are empty."""
    return (diags_array(kept.astype(np.float32)) @ matrix).tocsr().sorted_indices()


def tickets(rows: np.ndarray) -> np.ndarray:
    """Return a number from 0 to 1 for each row, evenly spread and always the same."""
    return rows * _GOLDEN_RATIO % 1


def spaced(rows: np.ndarray, limit: int) -> np.ndarray:
    """Return at most `limit` of the rows. A few more rows hardly change the sample."""
    if len(rows) <= limit:
        return rows
    return rows[np.sort(np.argpartition(tickets(rows), limit)[:limit])]


def coarse(count: int) -> int:
    """Return the count rounded down to three binary digits, so that it seldom changes."""
    dropped = max(int(count).bit_length() - 3, 0)
    return int(count) >> dropped << dropped
