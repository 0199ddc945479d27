import numpy as np
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from indexer.evaluation.metrics import RECALLS, Ranked

MEASURES = {"map", "P.1,5,10,20", "ndcg_cut.10", "iprec_at_recall"}


def trec(results, relevant):
    judge = pytrec_eval.RelevanceEvaluator({"q": {str(row): 1 for row in relevant}}, MEASURES)
    return judge.evaluate({"q": {str(row): -float(rank) for rank, row in enumerate(results)}})["q"]


lists = st.lists(st.integers(0, 40), min_size=1, unique=True)


@given(lists, lists)
def test_the_measures_agree_with_trec_eval(results, relevant):
    ours, theirs = Ranked.of(np.array(results), np.array(relevant)), trec(results, relevant)
    assert ours.average_precision() == pytest.approx(theirs["map"])
    assert ours.ndcg_at(10) == pytest.approx(theirs["ndcg_cut_10"])
    for depth in (1, 5, 10, 20):
        assert ours.precision_at(depth) == pytest.approx(theirs[f"P_{depth}"])


@given(lists, st.sampled_from([10, 20, 30]))
def test_the_curve_agrees_with_trec_eval(results, relevant):
    # Only with tenths that are whole photos: trec_eval rounds the others to a count.
    theirs = trec(results, range(relevant))
    curve = Ranked.of(np.array(results), np.arange(relevant)).curve()
    assert curve == pytest.approx([theirs[f"iprec_at_recall_{x:.2f}"] for x in RECALLS])


def test_a_search_that_finds_nothing_scores_nothing():
    nothing = Ranked.of(np.array([], int), np.array([3]))
    assert (nothing.average_precision(), nothing.ndcg_at(10), nothing.curve().max()) == (0, 0, 0)
