from itertools import cycle

import numpy as np
import pytest

from indexer.features.embedding.model import Model
from indexer.pipeline import run as pipeline
from indexer.search.publish import publish
from indexer.storage.storage import Storage
from tests.builders import COLOURS, index, write_photo
from tests.features.tiny_siglip import write_model


@pytest.mark.parametrize("features", ["embedding", "embedding,hsv"])
def test_one_model_for_all_workers_as_on_a_gpu_gives_the_same_vectors(
    features, tmp_path, monkeypatch
):
    monkeypatch.setenv("TAGFILL_CACHE", str(tmp_path / "cache"))
    weights = write_model(tmp_path / "weights")
    for n in range(30):
        write_photo(tmp_path / f"photos/{n}.jpg", n)

    def indexed(name):
        storage = Storage(tmp_path / name)
        storage.settings.features, storage.settings.model = features, str(weights)
        storage.settings.starter = "off"
        assert index(storage, tmp_path / "photos").described == 30
        return [storage.features.array(group) for group in storage.groups()]

    in_the_workers = indexed("cpu")
    monkeypatch.setattr(Model, "on_gpu", True)
    monkeypatch.setattr("indexer.pipeline.jobs._encoder", None)
    np.testing.assert_equal(indexed("gpu"), in_the_workers)


def test_a_watched_first_run_completes_tags_early_and_ends_with_the_same_ones(
    storage, tmp_path, monkeypatch
):
    for n, colour in zip(range(120), cycle(COLOURS)):
        write_photo(tmp_path / f"photos/{n:03}.jpg", n, colour=colour, tags=[colour] * (n % 2))
    unwatched = Storage(tmp_path / "unwatched")
    unwatched.settings.features = storage.settings.features
    index(unwatched, tmp_path / "photos")

    completed = []

    def publishing(storage, progress):
        completed.append(sum(bool(photo.machine) for photo in storage.photos))
        publish(storage, progress)

    monkeypatch.setattr(pipeline, "_LEARN_EARLY_FROM", 40)
    monkeypatch.setattr(pipeline, "publish", publishing)
    index(storage, tmp_path / "photos", watched=True)
    assert completed == [48, 120]
    assert list(storage.photos) == list(unwatched.photos)
