"""Tagged photos, split into training and test photos."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from indexer.evaluation.runs import DatasetSummary
from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion.lexicon import Lexicon


@dataclass(frozen=True)
class Dataset:
    """n photos and m words, from a CSV `file` or, without one, from the library."""

    file: str | None
    photos: PhotoSet
    paths: list[str]
    vocabulary: Vocabulary
    words: list[str]
    """Each word as it is shown, with the levels above it: `People|Rose`."""
    train_rows: np.ndarray
    test_rows: np.ndarray
    lexicon: Lexicon | None = None
    photo_ids: np.ndarray | None = None
    tag_ids: np.ndarray | None = None
    """(n,) and (m,) the library's ids for the rows and columns."""

    @cached_property
    def train(self) -> PhotoSet:
        return self.photos.take(self.train_rows)

    @cached_property
    def test(self) -> PhotoSet:
        return self.photos.take(self.test_rows)

    @cached_property
    def examples(self) -> list[int]:
        """How many training photos have each word."""
        return self.photos.tags[self.train_rows].sum(axis=0).astype(int).tolist()

    def test_rows_with(self, columns: Sequence[int]) -> np.ndarray:
        """Return the rows of the test photos that have all these words."""
        return self.test_rows[self._truth[:, list(columns)].sum(axis=1) == len(columns)]

    @cached_property
    def _truth(self) -> csc_array:
        return self.photos.tags[self.test_rows].tocsc()

    def tag_id(self, column: int) -> int | None:
        return None if self.tag_ids is None else int(self.tag_ids[column])

    def only(self, groups: Iterable[str]) -> "Dataset":
        """Return the same photos and split, described by these feature groups alone."""
        features = {group: self.photos.features[group] for group in groups}
        return replace(self, photos=replace(self.photos, features=features))

    def summary(self) -> DatasetSummary:
        train, test = len(self.train_rows), len(self.test_rows)
        test_words = len(np.unique(self.photos.tags[self.test_rows].indices))
        corel5k = train == 4_500 and test in (499, 500) and test_words == 260
        return DatasetSummary(self.file, train, test, len(self.words), test_words, corel5k)
