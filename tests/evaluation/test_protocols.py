import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.evaluation.metrics import summarise
from indexer.evaluation.protocols import NothingToMeasure, measure, trials
from indexer.evaluation.split import split_by_shoot
from indexer.tagging.base import PhotoSet, Tagger
from tests.tagging.scenes import scenes, sparse


class Answers(Tagger):
    """Scores by a function of the photos that it is shown."""

    def __init__(self, answer):
        self.answer = answer

    def fit(self, photos, vocabulary):
        return self

    def score(self, photos):
        return self.answer(photos)


@pytest.mark.parametrize(("count", "draws"), [(0, 1), (1, 10), (2, 10)])
def test_the_tagger_sees_only_the_given_tags_and_they_leave_the_truth(count, draws):
    test = scenes(40)
    made = list(trials(Answers(lambda photos: photos.tags.toarray()), test, count))
    assert len({trial.scores.tobytes() for trial in made}) == len(made) == draws
    for trial in made:
        assert (trial.scores.sum(axis=1) == count).all()
        assert np.array_equal(trial.scores + trial.truth.toarray(), test.tags.toarray())


def test_a_trial_scores_once_even_where_the_tagger_ranks_photos_its_own_way():
    class Reversed(Answers):
        def for_retrieval(self, scores):
            return -scores

    calls = []
    tagger = Reversed(lambda photos: calls.append(photos) or photos.tags.toarray())
    made = list(trials(tagger, scenes(40), 1))
    assert len(calls) == len(made)
    assert all(np.array_equal(trial.retrieval_scores, -trial.given.toarray()) for trial in made)


def test_repeating_the_given_tags_earns_nothing():
    parrot = Answers(lambda photos: photos.tags.toarray())
    assert summarise(measure(parrot, scenes(40), 2))["recall"] == 0


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_photo_ends_with_five_tags(count):
    truth = np.tile([1] * 8 + [0], (90, 1))
    oracle = Answers(lambda _: truth + np.random.default_rng(0).random(truth.shape) / 2)
    figures = summarise(measure(oracle, PhotoSet({}, sparse(truth)), count))
    assert figures["precision"] == 1
    assert figures["recall"] == pytest.approx((5 - count) / (8 - count), abs=0.005)


def test_a_protocol_that_leaves_nothing_to_find_says_what_it_needs():
    with pytest.raises(NothingToMeasure, match="4 or more tags"):
        measure(Answers(None), scenes(8), 3)


@given(st.lists(st.integers(1, 40), min_size=2, max_size=30), st.integers(0, 1_000))
def test_no_shoot_lies_on_both_sides_of_a_split(sizes, seed):
    rng = np.random.default_rng(seed)
    shoots = rng.permutation(np.arange(len(sizes)).repeat(np.add(sizes, 10)))
    tagged = rng.random(len(shoots)) < 0.9
    train, test = split_by_shoot(shoots, tagged, rng.random(len(shoots)))
    assert not set(shoots[train]) & set(shoots[test])
    assert tagged[test].all()
    assert 0 < len(test) <= tagged[train].sum() == tagged.sum() - len(test)


def test_a_fifth_is_held_out_and_stays_so_as_the_library_grows():
    tickets = np.random.default_rng(0).random(1_100)
    before, after = (
        set(split_by_shoot(np.arange(n), np.ones(n, bool), tickets[:n])[1]) for n in (1_000, 1_100)
    )
    assert len(before) == 200
    assert len(before & after) >= 190


def test_one_shoot_cannot_be_split():
    with pytest.raises(NothingToMeasure, match="two or more shoots"):
        split_by_shoot(np.zeros(50, int), np.ones(50, bool), np.arange(50))
