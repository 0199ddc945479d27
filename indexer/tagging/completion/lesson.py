"""Everything that completion learns from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csc_array, csr_array

from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion.lexicon import Lexicon

_GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class Lesson:
    """A library's photos and tags. Rows and columns may be ids, with gaps between them."""

    photos: PhotoSet
    rows: np.ndarray
    """The rows of `photos` that hold a photo, ascending. The others have no tags."""
    vocabulary: Vocabulary
    lexicon: Lexicon | None = None
    people: frozenset[int] = frozenset()
    """Columns that face regions mark as people."""
    starter: frozenset[int] = frozenset()
    """Columns that may be suggested with no example."""
    always: frozenset[int] = frozenset()
    never: frozenset[int] = frozenset()
    """Columns that spread, and that do not, by the owner's ruling."""

    @property
    def width(self) -> int:
        return len(self.vocabulary.names)

    @cached_property
    def examples(self) -> csc_array:
        """The user tags, arranged for reading by tag."""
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
    def tagged(self) -> np.ndarray:
        """(n,) whether the owner gave each photo any tag."""
        return np.diff(self.photos.tags.indptr) > 0

    @cached_property
    def days(self) -> np.ndarray:
        return np.full(len(self.photos), -1) if self.photos.days is None else self.photos.days

    @cached_property
    def centre(self) -> np.ndarray:
        """(d,) what all words' text vectors share. Zero where that is not known."""
        return np.zeros(1, np.float32) if self.lexicon is None else self.lexicon.centre

    def ancestors(self, column: int) -> list[int]:
        parents, found = self.vocabulary.parents, []
        while parents is not None and (column := int(parents[column])) >= 0:
            found.append(column)
        return found

    def only(self, rows: np.ndarray) -> Self:
        """The same lesson as if it had just these rows."""
        tags = only_rows(self.photos.tags, np.isin(np.arange(len(self.photos)), rows))
        photos = replace(self.photos, tags=tags, rejected=None)
        return replace(self, photos=photos, rows=rows)


def rows_of(matrix: csc_array, column: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[column] : matrix.indptr[column + 1]]


def spaced(rows: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` of the rows, evenly spread.

    Each row has a fixed ticket, so a few more rows hardly change the sample, or what it teaches.
    """
    if len(rows) <= limit:
        return rows
    tickets = rows * _GOLDEN_RATIO % 1
    return rows[np.sort(np.argpartition(tickets, limit)[:limit])]


def only_rows(matrix: csr_array, kept: np.ndarray) -> csr_array:
    """A copy in which the rows outside the (n,) mask are empty."""
    matrix = matrix.copy()
    matrix.data *= kept.repeat(np.diff(matrix.indptr))
    matrix.eliminate_zeros()
    return matrix
