"""The papers' formulas, on cases small enough to work out by hand."""

from dataclasses import replace
from math import exp, log

import numpy as np
import pytest

from indexer.tagging import correlation
from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.coit import Coit
from indexer.tagging.density import kernel_weights
from indexer.tagging.distances import EqualContribution, group_distance
from indexer.tagging.hpm import Hpm, HpmSettings
from indexer.tagging.metric import project
from indexer.tagging.neighbours import Neighbours
from indexer.tagging.nmf import Factors, factorise
from indexer.tagging.transfer import transfer
from indexer.tagging.validation import annotate, annotation_f1, draw_given
from tests.tagging.scenes import VOCABULARY, scenes, sparse

# Four photos of three tags: counts 3, 2 and 1; the first two tags meet twice.
TAGS = sparse([[1, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 1]])
WORDS = Vocabulary(["sky", "sea", "cat"])


@pytest.mark.parametrize(
    ("group", "a", "b", "expected"),
    [
        ("cpam", [3, 0, 5], [1, 4, 5], 2 / 5 + 4 / 5),
        ("hog", [0.5, 0.1], [0.2, 0.3], 0.5),
        ("rgb", [0.5, 0.5, 0], [0.25, 0.75, 0], 0.0625 / 0.75 + 0.0625 / 1.25),
        ("lab", [0.5, 0.5], [0.25, 0.75], 0.25 * log(2) + 0.25 * log(1.5)),
        ("embedding", [1, 0], [0, -1], 2),
    ],
)
def test_each_group_has_the_papers_distance(group, a, b, expected):
    assert group_distance(group, np.array(a), np.array(b)) == pytest.approx(expected, rel=1e-3)


def test_measuring_only_candidates_finds_the_true_neighbours():
    points, queries = (scenes(n, seed).features["cpam"] for n, seed in ((400, 0), (20, 1)))
    found = EqualContribution({"cpam": points}).nearest({"cpam": queries}, 10)
    everything = group_distance("cpam", queries[:, None], points)
    assert np.array_equal(found.rows, everything.argsort(axis=1)[:, :10])


def test_projecting_turns_the_weighted_distance_into_a_euclidean_one():
    features = {"rgb": np.array([[0.36, 0.64], [1, 0]]), "embedding": np.array([[1.0], [-1]])}
    a, b = project(features, {"rgb": np.array([5.0, 0]), "embedding": np.array([0.5])})
    assert len(a) == 2
    assert np.sum((a - b) ** 2) == pytest.approx(5 * 0.4**2 + 0.5 * 2**2)


def test_the_density_is_each_tags_share_of_the_kernel_weights():
    neighbours = Neighbours(np.array([[2, 0, 3, -1]]), np.array([[1, 3, 5, np.inf]]))
    a, b, c = exp(-1 / 2), exp(-3 / 2), exp(-5 / 2)
    density = neighbours.vote(kernel_weights(neighbours.distances, 2), TAGS).toarray()[0]
    assert density == pytest.approx(np.array([a + b, b, c]) / (a + b + c))


def test_pseudo_profiles_keep_known_tags_and_cap_guesses_at_one(monkeypatch):
    guesses = np.array([[0.2, 0.5], [3, 0.4]], np.float32)
    monkeypatch.setattr(correlation, "factorise", lambda *_: Factors(np.eye(2), guesses))
    # The profiles are (1, 0.5) and (1, 1).
    found = correlation.nmf_correlation(sparse([[1, 0], [0, 1]]), rank=2)
    assert found == pytest.approx(np.array([[1, 1.5 / 1.75], [1.5 / 1.75, 1]]))


def test_nmf_links_tags_that_only_meet_through_a_third():
    sky_tree, tree_grass = [1, 1, 0], [0, 1, 1]
    tags = sparse([sky_tree, tree_grass] * 5)
    assert correlation.cooccurrence(tags)[0, 2] == 0
    assert correlation.nmf_correlation(tags, rank=1)[0, 2] > 0.5


def test_smoothing_a_sample_gives_much_the_same_correlation(monkeypatch):
    tags = draw_given(scenes(2_000).tags, 2, seed=0)
    whole = correlation.nmf_correlation(tags, rank=8)
    monkeypatch.setattr(correlation, "SAMPLE", 500)
    error = np.linalg.norm(correlation.nmf_correlation(tags, rank=8) - whole)
    assert error < np.linalg.norm(correlation.jaccard(correlation.cooccurrence(tags)) - whole) / 4


def test_the_baseline_smoothings():
    assert correlation.laplace_correlation(TAGS)[1] == pytest.approx([3 / 5, 3 / 5, 1 / 5])
    mixed = correlation.jelinek_mercer_correlation(TAGS, share=0.2)[0]
    assert mixed == pytest.approx([0.8 + 0.2 * 3 / 4, 0.8 * 2 / 3 + 0.2 * 2 / 4, 0.2 / 4])


def test_nmf_reports_its_error_and_finds_the_scenes():
    tags = scenes(80).tags
    rough = factorise(tags, 3)
    assert rough.error(tags) == pytest.approx(np.sum((tags - rough.photos @ rough.tags) ** 2) / 2)
    topics = factorise(draw_given(scenes(400).tags, 2, seed=0), 8, 100).topics(tags=3, photos=4)
    assert {tuple(sorted(words)) for words, _ in topics} == {
        (w, w + 1, w + 2) for w in range(0, 24, 3)
    }
    assert all((photos % 8 == words[0] // 3).all() for words, photos in topics)


@pytest.mark.parametrize(("alpha", "beta", "kappa"), [(1, 1, 1), (0.5, 0.3, 10)])
def test_hpm_adds_the_density_the_given_tags_and_the_prior(alpha, beta, kappa):
    counts = np.array([[0], [1], [3], [9]], np.float32)
    tagger = Hpm(smoothing="laplace").fit(PhotoSet({"cpam": counts}, TAGS), WORDS)
    tagger.settings_[1] = HpmSettings(1 / tagger.search_.means["cpam"], alpha, beta, kappa)
    scores = tagger.score(PhotoSet({"cpam": counts[1:2]}, sparse([[0, 1, 0]])))[0]

    kernel = [kappa * exp(-1 / 2), kappa, exp(-2 / 5), exp(-8 / 11)]
    sky = sum(kernel[:3]) / 3 * (3 / 6) ** beta * (3 / 4) ** alpha  # P(x | w) P(sea | w) P(w)
    cat = kernel[3] / 1 * (1 / 4) ** beta * (1 / 4) ** alpha
    assert scores[0] - scores[2] == pytest.approx(log(sky / cat), abs=0.003)


def test_hpm_validates_its_settings_so_that_given_tags_outweigh_useless_features():
    train, test = (
        replace(p, features={"rgb": p.features["rgb"]}) for p in (scenes(240), scenes(80, 1))
    )
    given = draw_given(test.tags, 1, seed=0)
    scores = Hpm().fit(train, VOCABULARY).score(replace(test, tags=given))
    assert annotation_f1(scores, test.tags, given, 2) > 0.95


def test_coit_sums_the_rarity_of_its_neighbours_tags():
    tagger = Coit().fit(PhotoSet({}, TAGS), WORDS)
    scores = tagger.score(PhotoSet({}, sparse([[0, 1, 0], [0, 0, 0]])))
    assert scores == pytest.approx(np.array([[2 * (1 + 1 / 3), 2 * (1 + 1 / 2), 0], [0, 0, 0]]))


def test_five_neighbours_pass_on_their_tags_and_the_rest_only_fill_gaps():
    neighbours = Neighbours(np.array([[2, 0, 2, 2, 1, 3, 3]]), np.arange(7.0)[None])
    scores = transfer(neighbours, TAGS).toarray()[0]
    assert scores == pytest.approx([137 / 60, 1 / 2 + 1 / 5, (1 / 6 + 1 / 7) / 1000])


def test_annotating_skips_given_tags_and_those_without_evidence():
    scores = np.array([[9, 5, 4, 3, 0], [0, 0, 2, 0, 0]])
    found = annotate(scores, sparse([[1, 0, 0, 0, 0], [0] * 5]), 2)
    assert found.toarray().tolist() == [[0, 1, 1, 0, 0], [0, 0, 1, 0, 0]]


def test_given_tags_are_drawn_evenly_from_each_photos_own():
    tags = sparse([[1, 1, 1, 0]] * 900 + [[0, 0, 0, 1], [0, 0, 0, 0]])
    given = draw_given(tags, 2, seed=0)
    assert given.sum(axis=1).tolist() == [2] * 900 + [1, 0]
    assert given.sum(axis=0) == pytest.approx([600, 600, 600, 1], rel=0.08)
