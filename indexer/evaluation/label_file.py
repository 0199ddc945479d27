"""A `path,split,tags` CSV as a matrix of photos and words."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from indexer.errors import TagfillError
from indexer.photos.tag_csv import Row, read_tag_csv
from indexer.photos.tagnames import TagPath, path_key

MOST_WORDS = 10_000
MOST_SCORES = 200_000_000
"""Methods hold a score for every test photo and word, and some one for every pair of words."""

_TRAINING = ("train", "training", "val", "valid", "validation")
"""Methods hold out their own validation photos, so a file's are used for training."""
_TESTING = ("test", "testing")


class BadDataset(TagfillError):
    """The CSV can be read, but cannot be evaluated on."""


class LabelFile(NamedTuple):
    """The n photos and m words that a CSV names."""

    paths: list[str]
    words: list[TagPath]
    parents: np.ndarray
    """(m,) the column of each word's parent, -1 for a root."""
    tags: csr_array
    """(n, m). As in the library, a photo also has the levels above each of its tags."""
    test: np.ndarray | None
    """(n,) which photos are for testing, or None if the file does not say."""


def read_label_file(file: Path) -> LabelFile:
    """Read the CSV, merging rows that name one photo and spellings of one tag."""
    rows = read_tag_csv(file)
    has_split = any(row.split for row in rows)
    photos: dict[str, tuple[int, bool]] = {}
    columns: dict[str, int] = {}
    words: list[TagPath] = []
    parents, cells = [], set()
    for row in rows:
        tested = has_split and _is_tested(row, file)
        number, tested_before = photos.setdefault(row.path, (len(photos), tested))
        if tested != tested_before:
            raise BadDataset(f"{file}, line {row.line}: this photo is in both train and test.")
        if not Path(row.path).is_file():
            raise BadDataset(f"{file}, line {row.line}: there is no file {row.path}.")
        for tag in row.tags:
            parent = -1
            for depth in range(1, len(tag) + 1):
                column = columns.setdefault(path_key(tag[:depth]), len(words))
                if column == len(words):
                    words.append(tag[:depth])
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
    if len(words) > MOST_WORDS or len(words) * test.sum() > MOST_SCORES:
        raise BadDataset(
            f"{file} is too large. The limits are {MOST_WORDS:,} words, "
            f"and {MOST_SCORES:,} for words times test photos."
        )
    return LabelFile(list(photos), words, np.array(parents), tags, test if has_split else None)


def _is_tested(row: Row, file: Path) -> bool:
    if row.split not in _TRAINING + _TESTING:
        raise BadDataset(
            f"{file}, line {row.line}: the split is {row.split or ''!r}, not train or test."
        )
    return row.split in _TESTING
