"""What every method of `tagfill evaluate` must do."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import csr_array

from indexer.evaluation.methods import METHODS
from indexer.evaluation.metrics import average_precision
from indexer.tagging.validation import annotate, draw_given
from tests.tagging.scenes import VOCABULARY, WORDS, scenes

TRAIN, TEST = scenes(160), scenes(40, seed=1)
GIVEN = draw_given(TEST.tags, 1, seed=0)
ASKED = replace(TEST, tags=GIVEN)


def make(method):
    return METHODS[method].make(SimpleNamespace(source=SimpleNamespace(lexicon=None)))


@pytest.fixture(scope="module", params=METHODS)
def method(request):
    return request.param


@pytest.fixture(scope="module")
def tagger(method):
    return make(method).fit(TRAIN, VOCABULARY)


def test_it_finds_the_tags_that_were_not_given(tagger):
    suggested = annotate(tagger.score(ASKED), GIVEN, 2)
    assert (suggested * TEST.tags).sum() / (2 * len(TEST)) > 0.75


def test_it_ranks_the_photos_of_a_tag_first(tagger):
    scores = tagger.for_retrieval(tagger.score(ASKED))
    assert np.nanmean(average_precision(scores, TEST.tags - GIVEN, GIVEN)) > 0.8


def test_scores_are_finite_with_and_without_given_tags(tagger):
    for photos in ASKED, replace(TEST, tags=csr_array(GIVEN.shape, dtype=np.float32)):
        for scores in tagger.score(photos), tagger.for_retrieval(tagger.score(photos)):
            assert scores.shape == (len(TEST), WORDS)
            assert np.isfinite(scores).all()


def test_a_photos_scores_do_not_depend_on_the_photos_beside_it(tagger):
    rows = np.array([7, 2])
    assert tagger.score(ASKED.take(rows)) == pytest.approx(tagger.score(ASKED)[rows], abs=1e-3)


def test_learning_again_gives_the_same_scores(method, tagger):
    assert make(method).fit(TRAIN, VOCABULARY).score(ASKED) == pytest.approx(tagger.score(ASKED))


def test_it_leaves_its_input_as_it_was(tagger):
    tagger.score(ASKED)
    for used, fresh in (TRAIN, scenes(160)), (TEST, scenes(40, seed=1)):
        assert (used.tags != fresh.tags).nnz == 0
        assert all(np.array_equal(used.features[g], fresh.features[g]) for g in fresh.features)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", ["one photo", "ten photos", "no tags", "one tag", "all alike"])
def test_it_copes_with_little_to_learn_from(method, case):
    few = scenes(10)
    photos = {
        "one photo": scenes(1),
        "ten photos": few,
        "no tags": replace(few, tags=csr_array(few.tags.shape, dtype=np.float32)),
        "one tag": replace(few, tags=csr_array(np.eye(WORDS, dtype=np.float32)[[0] * 10])),
        "all alike": replace(few, features=few.take(np.zeros(10, int)).features),
    }[case]
    scores = make(method).fit(photos, VOCABULARY).score(ASKED)
    assert scores.shape == (len(TEST), WORDS)
    assert np.isfinite(scores).all()
