"""What methods and studies work on: tagged photos, split into training and test photos."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from indexer.evaluation.runs import DatasetSummary
from indexer.photos.spreadsheet import format_tags
from indexer.photos.tagnames import TagPath
from indexer.progress import Progress
from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion.training_set import TrainingSet


@dataclass(frozen=True, eq=False)
class Dataset:
    """Photos with their true tags, from a CSV `file` or, without one, from the library."""

    file: str | None
    source: TrainingSet
    """What indexing would learn from. The library's rows and columns are its ids."""
    columns: np.ndarray
    """(m,) the columns of `source` that some photo has. A word is an index into this."""
    paths: Mapping[int, str]
    """Each row's file."""
    train_rows: np.ndarray
    test_rows: np.ndarray
    scattered_rows: np.ndarray | None = None
    """The test photos for places and occasions, drawn singly. None if the CSV gives the split."""

    @cached_property
    def photos(self) -> PhotoSet:
        """Every row, with the m words as its columns."""
        tags, rejected = self.source.examples, self.source.rejections
        tags, rejected = (matrix[:, self.columns].tocsr() for matrix in (tags, rejected))
        return replace(self.source.photos, tags=tags, rejected=rejected)

    @cached_property
    def train(self) -> PhotoSet:
        return self.photos.take(self.train_rows)

    @cached_property
    def test(self) -> PhotoSet:
        return self.photos.take(self.test_rows)

    @cached_property
    def lineages(self) -> list[list[int]]:
        """Each word, followed by the words above it."""
        word = {column: number for number, column in enumerate(self.columns.tolist())}
        return [[word[c] for c in (own, *self.source.ancestors(own)) if c in word] for own in word]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        whole, columns = self.source.vocabulary, self.columns
        parents = np.array([each[1] if each[1:] else -1 for each in self.lineages])
        text = None if whole.text is None else whole.text[columns]
        return Vocabulary([whole.names[column] for column in columns], text, parents)

    @cached_property
    def words(self) -> list[str]:
        """Each word as it is shown, with the levels above it: `People|Rose`."""
        return [format_tags([self.tag_path(column)]) for column in self.columns.tolist()]

    @cached_property
    def examples(self) -> list[int]:
        """How many training photos have each word."""
        return self.photos.tags[self.train_rows].sum(axis=0).astype(int).tolist()

    def tag_path(self, column: int) -> TagPath:
        """Return the names from the root down to a column of `source`."""
        lineage = reversed([column, *self.source.ancestors(column)])
        return tuple(self.source.vocabulary.names[each] for each in lineage)

    def tag_id(self, word: int) -> int | None:
        return None if self.file else int(self.columns[word])

    def test_rows_with(self, words: Sequence[int]) -> np.ndarray:
        """Return the rows of the test photos that have all these words."""
        return self.test_rows[self._truth[:, list(words)].sum(axis=1) == len(words)]

    def only(self, groups: Iterable[str]) -> "Dataset":
        """Return the same photos and split, described by these feature groups alone."""
        photos = self.source.photos
        photos = replace(photos, features={group: photos.features[group] for group in groups})
        return replace(self, source=replace(self.source, photos=photos))

    def within_shoots(self) -> "Dataset":
        """Return the same photos with the scattered ones held out, in place of whole shoots."""
        if (rows := self.scattered_rows) is None:
            return self
        return replace(self, train_rows=np.setdiff1d(self.source.rows, rows), test_rows=rows)

    def summary(self) -> DatasetSummary:
        train, test = len(self.train_rows), len(self.test_rows)
        test_words = len(np.unique(self.photos.tags[self.test_rows].indices))
        corel5k = train == 4_500 and test in (499, 500) and test_words == 260
        return DatasetSummary(self.file, train, test, len(self.columns), test_words, corel5k)

    @cached_property
    def _truth(self) -> csc_array:
        return self.photos.tags[self.test_rows].tocsc()


@dataclass(frozen=True)
class StudyInputs:
    """The photos to study, and the methods that were asked for."""

    data: Dataset
    progress: Progress
    methods: Sequence[str]
    other: Dataset | None
    """The photos of `--weights-from`."""
