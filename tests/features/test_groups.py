"""One contract for every classic feature group, and what is particular to some."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageEnhance
from skimage import data, feature

from indexer.features import describe as describing
from indexer.features.describe import describe
from indexer.features.groups import CLASSIC, COLOUR, SALIENT_COLOUR, UnknownFeatures, resolve
from indexer.features.picture import Picture

every_group = pytest.mark.parametrize("group", CLASSIC)


@pytest.fixture(scope="module")
def photos():
    names = ("chelsea", "coffee", "rocket", "astronaut")
    return {name: Image.fromarray(getattr(data, name)()) for name in names}


def distance(a, b, group):
    roots = [np.sqrt(describe(image, [group])[group]) for image in (a, b)]
    return np.linalg.norm(roots[0] - roots[1])


def stripes(vertical):
    wave = (128 + 100 * np.sin(np.arange(160) * 2 * np.pi / 7)).astype(np.uint8)
    pixels = np.tile(wave, (160, 1))
    return Image.fromarray(pixels if vertical else pixels.T.copy()).convert("RGB")


@every_group
@pytest.mark.parametrize("size", [(1, 1), (3, 500), (2048, 224), (512, 384)])
@pytest.mark.parametrize("fill", ["black", "white", "photo"])
def test_any_picture_gives_a_finite_non_negative_vector_of_the_stated_length(
    photos, group, size, fill
):
    image = photos["coffee"].resize(size) if fill == "photo" else Image.new("RGB", size, fill)
    vector = describe(image, [group])[group]
    assert (vector.shape, vector.dtype) == ((CLASSIC[group].dimensions,), np.float32)
    assert np.isfinite(vector).all()
    assert vector.min() >= 0


@every_group
def test_a_group_is_the_same_alone_and_among_the_others(photos, group):
    together = describe(photos["rocket"], CLASSIC)
    assert np.array_equal(describe(photos["rocket"], [group])[group], together[group])


@every_group
def test_a_smaller_copy_is_nearer_than_any_other_photo(photos, group):
    cat, *others = photos.values()
    copy = cat.resize((cat.width * 2 // 3, cat.height * 2 // 3))
    assert distance(cat, copy, group) < min(distance(cat, other, group) for other in others) / 2


def test_only_the_groups_asked_for_are_computed(photos, monkeypatch):
    monkeypatch.setitem(describing._EXTRACTORS, "sift", lambda _: pytest.fail("computed SIFT"))
    assert list(describe(photos["rocket"], resolve("default"))) == ["cpam", "hsv", "lab"]


@pytest.mark.parametrize("group", [*COLOUR, *SALIENT_COLOUR])
def test_colour_histograms_sum_to_one(photos, group):
    assert describe(photos["coffee"], [group])[group].sum() == pytest.approx(1, abs=1e-5)


def test_rgb_bins_are_joint():
    image = Image.new("RGB", (192, 128), (255, 0, 0))
    image.paste((0, 100, 255), (0, 0, 48, 128))
    histogram = describe(image, ["rgb"])["rgb"].reshape(6, 6, 6)
    assert (histogram[5, 0, 0], histogram[0, 2, 5]) == (0.75, 0.25)


@pytest.mark.parametrize("group", ["rg", "transformed"])
def test_normalised_colours_shrug_off_a_change_of_exposure(photos, group):
    darker = ImageEnhance.Brightness(photos["chelsea"]).enhance(0.6)
    moved = distance(photos["chelsea"], darker, group)
    assert moved < distance(photos["chelsea"], darker, "rgb") / 4


def test_the_salient_region_finds_a_small_object_on_a_plain_ground():
    ground = np.random.default_rng(0).normal((60, 110, 240), 2, (128, 192, 3))
    image = Image.fromarray(ground.astype(np.uint8))
    image.paste((250, 0, 0), (120, 40, 134, 54))
    found = describe(image, ["rgb", "rgb-salient"])
    red = 5 * 36
    assert found["rgb-salient"][red] > 3 * found["rgb"][red]


def test_cpam_counts_every_tile_once_in_each_codebook(photos):
    counts = describe(photos["coffee"].resize((192, 128)), ["cpam"])["cpam"]
    assert counts[:64].sum() == counts[64:].sum() == 95 * 63


def test_cpam_keeps_colour_out_of_the_achromatic_half():
    red, blue = (describe(Image.new("RGB", (96, 64), c), ["cpam"])["cpam"] for c in ("red", "blue"))
    assert np.array_equal(red[:64], blue[:64])
    assert red[64:] @ blue[64:] == 0


def test_gabor_filters_answer_to_their_own_scale_and_orientation():
    for vertical, orientation in (True, 0), (False, 3):
        energy = describe(stripes(vertical), ["gabor-magnitude"])["gabor-magnitude"]
        assert energy.reshape(24, 9).mean(axis=1).argmax() == 6 + orientation


def test_haar_filters_tell_the_direction_of_edges():
    horizontal, vertical, diagonal = describe(stripes(True), ["haar"])["haar"][:48].reshape(3, 16)
    assert vertical.min() > 100 * max(horizontal.max(), diagonal.max())


def test_sets_and_names_resolve_to_one_order_without_repeats():
    assert resolve("LAB, cpam,lab") == ("cpam", "lab")
    assert resolve("classic,embedding") == resolve("all")
    assert "embedding" not in resolve("classic")


@pytest.mark.parametrize("text", ["", "cpam,", "colour"])
def test_an_unknown_group_is_refused_with_the_known_ones(text):
    with pytest.raises(UnknownFeatures, match="gabor-phase"):
        resolve(text)


def test_hog_is_scikit_images(photos):
    for image in *photos.values(), stripes(vertical=True):
        square = cv2.resize(Picture(image).grey, (128, 128), interpolation=cv2.INTER_AREA)
        expected = feature.hog(square, pixels_per_cell=(32, 32), cells_per_block=(2, 2))
        assert np.allclose(describe(image, ["hog"])["hog"], expected, atol=1e-6)
