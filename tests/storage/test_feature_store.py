import os

import numpy as np

from indexer.storage.features import FeatureStore


def filled(tmp_path):
    store = FeatureStore(tmp_path)
    store.prepare("hsv", "1", 2)
    store.write("hsv", np.array([1, 3]), np.array([11, 33]), np.array([[1, 2], [3, 4]]))
    return store


def test_a_row_counts_only_for_the_picture_that_it_describes(tmp_path):
    store = filled(tmp_path)
    assert store.array("hsv").tolist() == [[0, 0], [1, 2], [0, 0], [3, 4]]
    has = store.has("hsv", np.array([1, 2, 3, 9]), np.array([11, 22, 34, 99]))
    assert has.tolist() == [True, False, False, False]


def test_another_version_drops_the_vectors_and_the_same_one_keeps_them(tmp_path):
    store = filled(tmp_path)
    store.prepare("hsv", "1", 2)
    assert store.has("hsv", np.array([1])).all()
    store.prepare("hsv", "2", 2)
    assert not store.has("hsv", np.array([1])).any()


def test_rows_lost_from_a_damaged_file_stay_missing_when_later_ones_are_written(tmp_path):
    store = filled(tmp_path)
    os.truncate(tmp_path / "hsv.vectors", 20)
    store.write("hsv", np.array([5]), np.array([55]), np.array([[5, 6]]))
    assert store.has("hsv", np.array([1, 3, 5])).tolist() == [True, False, True]
