import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from indexer.evaluation.significance import paired_test, share_interval


@given(st.integers(0, 1000), st.integers(2, 60))
def test_the_paired_test_agrees_with_scipy(seed, words):
    first, second = np.random.default_rng(seed).random((2, words))
    ours, theirs = paired_test(first, second), stats.ttest_rel(first, second)
    assert ours.p == pytest.approx(theirs.pvalue)
    assert ours.interval == pytest.approx(tuple(theirs.confidence_interval()))
    assert ours.better + ours.worse == words


def test_a_result_does_not_differ_from_itself_and_one_word_proves_nothing():
    scores = np.array([0.2, 0.9, 0.5])
    assert paired_test(scores, scores).p == 1
    assert paired_test(scores[:1], scores[1:2]).p is None


@pytest.mark.parametrize(("right", "asked"), [(0, 1), (0, 20), (7, 20), (20, 20), (180, 200)])
def test_a_share_has_the_exact_binomial_interval(right, asked):
    exact = stats.binomtest(right, asked).proportion_ci()
    assert share_interval(right, asked) == pytest.approx(tuple(exact))
