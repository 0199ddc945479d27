from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from indexer.features import runtime
from indexer.features.embedding import model, source
from indexer.features.embedding.model import Model
from indexer.features.embedding.variants import FULL, MERGED, SMALL
from indexer.photos import decode
from indexer.pipeline import run as pipeline
from indexer.pipeline.cache import features_for
from indexer.progress import Progress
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


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files that have been decoded, in order."""
    names, original = [], decode.frames

    def recording(path, **options):
        names.append(Path(path).stem)
        return original(path, **options)

    monkeypatch.setattr(decode, "frames", recording)
    return names


def vectors_by_name(storage):
    array = storage.features.array("hsv")
    return {Path(photo.path).stem: array[photo.id].tolist() for photo in storage.photos}


def test_the_newest_photos_are_looked_at_first(storage, tmp_path, decoded):
    for n, (name, year) in enumerate({"a": 2011, "b": None, "c": 2024, "d": 2019}.items()):
        write_photo(tmp_path / f"photos/{name}.jpg", n, taken=year and f"{year}:01:01 12:00:00")
    index(storage, tmp_path / "photos")
    assert decoded == ["c", "d", "a", "b"]


def test_identical_pictures_are_looked_at_once_in_one_run_or_in_two(storage, tmp_path, decoded):
    for name, seed in {"a": 0, "b": 1, "c": 0}.items():
        write_photo(tmp_path / f"photos/{name}.jpg", seed, tags=[name])
    assert index(storage, tmp_path / "photos").described == 3
    write_photo(tmp_path / "photos/d.jpg", 1)
    write_photo(tmp_path / "photos/turned.jpg", 1, orientation=6)
    assert index(storage).described == 2
    assert sorted(decoded) == ["a", "b", "turned"]
    vectors = vectors_by_name(storage)
    assert vectors["a"] == vectors["c"] != vectors["b"] == vectors["d"]


def test_a_copy_stands_in_for_a_file_that_cannot_be_decoded(storage, tmp_path, monkeypatch):
    for name in "abc":
        write_photo(tmp_path / f"photos/{name}.jpg")
    original = decode.frames
    monkeypatch.setattr(decode, "frames", lambda path, **_: original(path.replace("a.jpg", "lost")))
    assert index(storage, tmp_path / "photos").described == 2
    assert not len(storage.undescribed()[0])


@pytest.fixture
def tuned_model(tmp_path, monkeypatch):
    """A tiny model that passes for the pinned one, and a folder of photos."""
    monkeypatch.setenv("TAGFILL_CACHE", str(tmp_path / "cache"))
    weights = write_model(tmp_path / "weights")
    monkeypatch.setattr(source, "IDENTITY", source.identity(weights))
    monkeypatch.setattr(source, "download", lambda _: weights)
    for name in "TUNING", "RANGES", "WORD_VECTORS":
        save_file({}, tmp_path / name)
        monkeypatch.setattr(source, name, tmp_path / name)
    monkeypatch.setattr(model, "_versioned", model._versioned.__wrapped__)
    write_photo(tmp_path / "photos/a.jpg")


@pytest.mark.usefixtures("tuned_model")
def test_a_new_library_merges_patches_and_a_full_one_keeps_its_vectors(storage, tmp_path, decoded):
    def embed():
        features_for(storage, [str(tmp_path / "photos/a.jpg")], ["embedding"], Progress(), 0)
        return len(decoded), storage.model().variant

    assert embed() == embed() == (1, MERGED)
    storage.settings.fast = True
    assert embed() == (2, SMALL)
    storage.settings.fast = False
    assert embed() == (3, FULL)
    assert storage.features.version("embedding") == f"siglip2-{source.IDENTITY}-224"
    storage.settings.fast = None  # As in a library of format 1 that was never given the option.
    assert embed() == (3, FULL)


@pytest.mark.usefixtures("tuned_model")
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_the_default_is_full_size_with_a_usable_gpu_or_with_other_weights(tmp_path, monkeypatch):
    assert model.prepare(write_model(tmp_path / "other", seed=1)).variant == FULL
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(runtime, "has_cuda", lambda: True)
    assert model.prepare().variant == MERGED
    replace(model.cached(variant=FULL).image, gpu=True).record()
    assert model.prepare().variant == FULL
