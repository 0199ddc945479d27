import numpy as np
import pytest

from indexer.features.embedding.model import Model
from indexer.library.library import Library
from tests.builders import index, write_photo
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
        library = Library(tmp_path / name)
        library.settings.features, library.settings.model = features, str(weights)
        library.settings.starter = "off"
        assert index(library, tmp_path / "photos").described == 30
        return [library.features.array(group) for group in library.groups()]

    in_the_workers = indexed("cpu")
    monkeypatch.setattr(Model, "on_gpu", True)
    monkeypatch.setattr("indexer.stages.jobs._encoder", None)
    np.testing.assert_equal(indexed("gpu"), in_the_workers)
