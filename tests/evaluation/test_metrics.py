import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, precision_score, recall_score

from indexer.evaluation.metrics import WordScores, average_precision, intervals, summarise
from indexer.tagging.validation import precision_recall
from tests.tagging.scenes import sparse

NAN = np.nan


@given(st.integers(0, 10_000), st.integers(2, 30))
def test_precision_and_recall_agree_with_scikit_learn(seed, photos):
    predicted, truth = np.random.default_rng(seed).random((2, photos, 6)) < 0.3
    present = truth.any(axis=0)
    assume(present.any())
    for ours, theirs in zip(
        precision_recall(sparse(predicted), sparse(truth)),
        (precision_score, recall_score),
        strict=True,
    ):
        expected = theirs(truth, predicted, average=None, zero_division=0)
        assert ours == pytest.approx(np.where(present, expected, NAN), nan_ok=True)


@given(st.integers(0, 10_000), st.integers(1, 30), st.sampled_from([1, 3, 1_000]))
def test_average_precision_agrees_with_scikit_learn_with_ties_and_given_tags(seed, photos, levels):
    rng = np.random.default_rng(seed)
    scores = rng.integers(levels, size=(photos, 4)).astype(float)
    kind = rng.choice(["true", "given", "false"], scores.shape, p=[0.3, 0.2, 0.5])
    ours = average_precision(scores, sparse(kind == "true"), sparse(kind == "given"))
    for word, value in enumerate(ours):
        ranked = kind[:, word] != "given"
        truth = kind[ranked, word] == "true"
        expected = average_precision_score(truth, scores[ranked, word]) if truth.any() else NAN
        assert value == pytest.approx(expected, nan_ok=True)


def test_figures_are_means_over_each_trials_remaining_words_and_then_over_trials():
    precision = np.array([[1, 0, NAN], [0.5, 0.25, 0]])
    recall = np.array([[0.5, 0, NAN], [1, 0.5, 0]])
    assert summarise(WordScores(precision, recall, precision / 2)) == pytest.approx(
        {
            "precision": 0.375,
            "recall": 0.375,
            "f1": 0.375,
            "n_plus": 1.5,
            "rate_plus": (1 / 2 + 2 / 3) / 2,
            "map": 0.1875,
        }
    )


def test_f1_is_of_the_means_and_not_the_mean_of_each_words():
    words = WordScores(np.array([[1, 0.1]]), np.array([[0.1, 1]]), np.ones((1, 2)))
    assert summarise(words)["f1"] == pytest.approx(0.55)


def test_the_interval_of_a_mean_is_as_wide_as_its_standard_error_says():
    values = np.random.default_rng(0).random((1, 400))
    low, high = intervals(WordScores(values, values, values))["recall"]
    assert (low + high) / 2 == pytest.approx(values.mean(), abs=0.003)
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)
