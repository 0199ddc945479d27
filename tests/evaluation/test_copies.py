import numpy as np
from scipy.sparse import csr_array

from indexer.api import Library
from indexer.evaluation.split import without_copies
from indexer.tagging.base import PhotoSet, Vocabulary
from tests.albums import colour_album
from tests.evaluation.datasets import dataset_of


def test_only_the_copies_of_test_photos_leave_training():
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((300, 64), np.float32)
    vectors[200:] = vectors[:100] + 0.5 * rng.standard_normal((100, 64))
    photos = PhotoSet({"embedding": vectors}, csr_array((300, 1)))
    data = dataset_of(photos, Vocabulary(["a"]), np.arange(50))
    kept = without_copies(data)
    assert set(data.train_rows) - set(kept.train_rows) == set(range(200, 250))
    assert list(kept.test_rows) == list(data.test_rows)


def test_a_run_does_not_learn_from_a_retouched_copy_with_another_date(tmp_path):
    storage, rng = colour_album(tmp_path, 60), np.random.default_rng(0)
    ids, fingerprints = storage.photos.fingerprints()
    for group in storage.groups():
        originals = rng.random((30, storage.features.array(group).shape[1]))
        copies = originals * rng.uniform(0.6, 1.4, originals.shape)
        storage.features.write(group, ids, fingerprints, np.vstack([originals, copies]))
    split = Library(storage.root).evaluate(methods=["jec"]).dataset
    assert split.test_photos == 12
    assert 48 - 12 <= split.train_photos <= 48 - 6
