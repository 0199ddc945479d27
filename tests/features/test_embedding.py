"""The real model: what it sees, and how close its int8 forms stay to float32."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

from indexer.completion.words import fixed_words
from indexer.features.embedding import source
from indexer.features.embedding.image import ImageEncoder
from indexer.features.embedding.model import prepare
from indexer.features.embedding.text import TextEncoder, shipped_vectors
from indexer.features.embedding.variants import FULL, MERGED, SMALL
from indexer.progress import Progress

PHOTOS = [Image.fromarray(photo()) for photo in (data.chelsea, data.coffee, data.rocket)]


@pytest.fixture(scope="module")
def images(model):
    return ImageEncoder(model)


@pytest.fixture(scope="module")
def texts(model):
    return TextEncoder(model)


@pytest.mark.parametrize(
    "words", [("a cat", "a cup of coffee", "a rocket"), ("eine Katze", "café", "ракета")]
)
def test_words_in_any_language_match_their_photos(images, texts, words):
    cosines = images.encode(PHOTOS) @ texts.encode(words).T
    assert cosines.argmax(axis=0).tolist() == cosines.argmax(axis=1).tolist() == [0, 1, 2]


def test_a_vector_does_not_depend_on_its_batch(images, texts):
    assert np.allclose(images.encode(PHOTOS * 2)[5], images.encode(PHOTOS[2:])[0], atol=1e-5)
    assert texts.encode(["dog", "a red car"] * 5)[9] @ texts.encode(["a red car"])[0] > 0.999


def test_blank_and_tiny_pictures_have_unit_vectors(images):
    blank = [Image.new("RGB", (300, 200), "white"), Image.new("RGB", (1, 1))]
    assert np.allclose(np.linalg.norm(images.encode(blank), axis=1), 1)


def test_both_towers_run_rounded_and_agree_with_float32(model):
    for tower in model.image, model.text:
        with np.load(tower.answers) as known:
            cosines = np.vecdot(tower.load(threads=1)(known["inputs"]), known["vectors"])
        assert tower.precision != "float32"
        assert cosines.mean() >= 0.99


@pytest.mark.usefixtures("model")
def test_a_copy_of_the_pinned_model_is_known_as_the_same_model():
    folder = source.download(Progress())
    assert source.identity(folder) == source.IDENTITY
    assert {name: (folder / name).stat().st_size for name in source.FILES} == {
        name: file.size for name, file in source.FILES.items()
    }


def test_the_fixed_words_come_with_the_vectors_that_the_model_gives_them(model, texts):
    shipped = shipped_vectors(model)
    stale = shipped.keys() ^ {word.lower() for word in fixed_words()}
    assert not stale, "Run `python -m benchmarks.word_vectors`."
    words = sorted(shipped)[::300]
    assert np.vecdot(texts.encode(words), [shipped[word] for word in words]).min() > 0.995


@pytest.mark.usefixtures("model")
def test_the_quicker_towers_give_nearly_the_full_towers_vectors():
    small, merged, full = (
        ImageEncoder(prepare(variant=variant)).encode(PHOTOS) for variant in (SMALL, MERGED, FULL)
    )
    assert np.vecdot(merged, full).mean() > 0.96
    assert np.vecdot(small, full).mean() > 0.93
