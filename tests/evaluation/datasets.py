"""A `Dataset` straight from arrays."""

import numpy as np

from indexer.evaluation.dataset import Dataset
from indexer.tagging.completion.training_set import TrainingSet


def dataset_of(photos, vocabulary, test_rows, paths=()):
    rows, columns = map(np.arange, photos.tags.shape)
    source, train_rows = TrainingSet(photos, rows, vocabulary), np.setdiff1d(rows, test_rows)
    return Dataset("set.csv", source, columns, dict(enumerate(paths)), train_rows, test_rows)
