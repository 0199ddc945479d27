"""Reading the photos, words and split of a `path,split,tags` CSV."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from indexer.completion.words import listed_kinds
from indexer.errors import TagfillError
from indexer.evaluation.dataset import Dataset
from indexer.photos.tag_csv import read_tag_csv
from indexer.photos.tagnames import path_key
from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion.training_set import TrainingSet

MAX_WORDS = 10_000
MAX_SCORES = 200_000_000
"""Methods hold a score for every test photo and word, and some one for every pair of words."""

_TRAINING = ("train", "training", "val", "valid", "validation")
"""Methods hold out their own validation photos, so a file's are used for training."""
_TESTING = ("test", "testing")


class BadDataset(TagfillError):
    """The CSV can be read, but cannot be evaluated on."""


def read_label_file(file: Path) -> Dataset:
    """Return the CSV's photos, without features. If it has no split, none is a test photo yet.

    Rows that name one photo are merged, and so are spellings of one tag. As in the library, a
    photo also has the levels above each of its tags.
    """
    rows = read_tag_csv(file)
    has_split = any(row.split for row in rows)
    photos: dict[str, tuple[int, bool]] = {}
    columns: dict[str, int] = {}
    words: list[str] = []
    parents, cells = [], set()
    for row in rows:
        where, tested = f"{file}, line {row.line}", row.split in _TESTING
        if has_split and row.split not in _TRAINING + _TESTING:
            raise BadDataset(f"{where}: the split is {row.split or ''!r}, not train or test.")
        number, tested_before = photos.setdefault(row.path, (len(photos), tested))
        if tested != tested_before:
            raise BadDataset(f"{where}: this photo is in both train and test.")
        if not Path(row.path).is_file():
            raise BadDataset(f"{where}: there is no file {row.path}.")
        for tag in row.tags:
            parent = -1
            for depth in range(1, len(tag) + 1):
                column = columns.setdefault(path_key(tag[:depth]), len(words))
                if column == len(words):
                    words.append(tag[depth - 1])
                    parents.append(parent)
                cells.add((number, column))
                parent = column
    if not cells:
        raise BadDataset(f"{file} has no tagged photo.")

    shape = len(photos), len(words)
    tags = csr_array((np.ones(len(cells), np.float32), tuple(np.transpose(list(cells)))), shape)
    test = np.array([tested for _, tested in photos.values()])
    if has_split and not (tags[test].nnz and tags[~test].nnz):
        raise BadDataset(f"{file} needs tagged photos in both its train and its test split.")
    if len(words) > MAX_WORDS or len(words) * test.sum() > MAX_SCORES:
        raise BadDataset(
            f"{file} is too large. The limits are {MAX_WORDS:,} words, "
            f"and {MAX_SCORES:,} for words times test photos."
        )
    every, vocabulary = np.arange(len(photos)), Vocabulary(words, None, np.array(parents))
    source = TrainingSet(PhotoSet({}, tags), every, vocabulary, listed=listed_kinds())
    paths = dict(enumerate(photos))
    return Dataset(str(file), source, np.arange(len(words)), paths, every[~test], every[test])
