"""Completing what photos show."""

import numpy as np
import pytest

from indexer.tagging.completion import selection
from indexer.tagging.completion.completer import TagCompleter
from indexer.tagging.completion.shoots import shoots
from indexer.tagging.completion.space import unit
from indexer.tagging.completion.tagger import Completion
from indexer.tagging.kinds import Kind
from tests.tagging.world import (
    EACH,
    JUNE,
    PHOTOS,
    PLAIN,
    THINGS,
    given_to,
    lexicon,
    mixed,
    outing,
    photos_of,
    world,
)

NONE = np.zeros(0, int)


def test_a_tag_given_to_a_third_of_its_photos_is_true_of_the_rest_and_of_no_other():
    data = world({thing: photos_of(thing, 0, 10) for thing in THINGS})
    added = TagCompleter().fit(data).predict_proba(data.rows) >= 0.5
    assert np.array_equal(added, np.eye(len(THINGS), dtype=bool).repeat(EACH, axis=0))


@pytest.mark.parametrize("name", ["Bella", "Boat"])
def test_a_pets_name_is_learnt_from_examples_whatever_the_word_means(name):
    found, dogs = given_to(world({name: photos_of("dog", 0, 6)})), set(photos_of("dog"))
    assert found <= dogs
    assert len(found) > 0.6 * len(dogs)


def test_one_example_of_a_word_that_the_text_model_knows_is_enough():
    data = world(PLAIN | {"giraffe": photos_of("giraffe", 0, 1)})
    assert given_to(data) == set(photos_of("giraffe"))


@pytest.mark.parametrize("text", [True, False])
@pytest.mark.parametrize("dates", ["one day", "none"])
def test_subjects_spread_without_telling_dates(dates, text):
    day = [(mixed(0, PHOTOS), JUNE + np.arange(PHOTOS) / 60, None, None)] * (dates == "one day")
    data = world({"dog": photos_of("dog", 0, 10)}, *day, dated=False, text=text)
    assert given_to(data) == set(photos_of("dog"))


@pytest.mark.parametrize("text", [True, False])
def test_a_subject_does_not_cover_the_rest_of_its_day(text):
    day = mixed(0, 64)
    data = world({"dog": np.intersect1d(day, photos_of("dog"))[:6]}, outing(day, JUNE), text=text)
    assert given_to(data) <= set(photos_of("dog"))


@pytest.mark.parametrize("count", [1, 3, 10])
def test_confirming_a_starter_word_loses_none_of_its_photos(count):
    def tiger(rows):
        data = world({"tiger": rows}, starter=frozenset([0]))
        return TagCompleter().fit(data).predict_proba(photos_of("tiger"))

    assert (tiger(NONE) >= 0.5).all()
    assert (tiger(photos_of("tiger", 0, count)) >= 0.5).all()


def test_a_common_tag_that_looks_hardly_predict_is_not_given_to_everything():
    rng = np.random.default_rng(0)
    tags = {name: rng.choice(PHOTOS, 30, replace=False) for name in ("sky", "food")}
    data = world(tags, text=False, listed=dict.fromkeys(tags, Kind.SUBJECT))
    assert len(given_to(data)) < PHOTOS / 3


def test_rejections_lower_their_lookalikes_and_leave_the_examples_kind():
    tags = {"Zork": np.r_[photos_of("dog", 0, 10), photos_of("boat", 0, 3)]}
    plain, corrected = (
        TagCompleter().fit(world(tags, rejected=each)).predict_proba(np.arange(PHOTOS))[:, 0]
        for each in ({}, {"Zork": photos_of("boat", 3, 12)})
    )
    assert corrected[photos_of("boat", 12)].mean() < plain[photos_of("boat", 12)].mean() / 2
    assert (corrected[photos_of("dog", 10)] >= 0.5).all()


def test_starter_words_yield_to_the_owners_word():
    tags = {"tiger": NONE, "dog": NONE, "Hund": photos_of("dog", 0, 5)}
    completer = TagCompleter().fit(world(tags, starter=frozenset([0, 1])))
    assert completer.offered_.tolist() == [True, False, True]


@pytest.mark.parametrize("text", [True, False])
def test_only_one_of_a_singular_and_its_plural_is_given(text):
    data = world({"dog": photos_of("dog", 0, 10), "dogs": photos_of("dog", 10, 16)}, text=text)
    stored = TagCompleter().fit(data).suggest(photos_of("dog")).toarray()
    assert (stored[16:, 0] >= 0.5).all()
    assert not stored[:16].any()
    assert not stored[:, 1].any()


def test_starter_words_never_crowd_the_owners_tags_out_of_the_candidates():
    owners = np.arange(100) >= 80
    kept = selection.best(np.linspace(0.9, 0.01, 100)[None], owners)[0]
    assert kept[:10].all()
    assert np.flatnonzero(kept & owners).tolist() == list(range(80, 90))


def test_an_explanation_names_the_evidence_and_the_photos_behind_it():
    data = world(PLAIN | {"Zork": photos_of("dog", 5, 20)})
    why = TagCompleter().fit(data).explain(7, 0)
    assert sum(why.shares.values()) == pytest.approx(1)
    assert {"What the word means", "Similar photos"} <= set(why.shares)
    assert why.neighbours
    assert set(why.neighbours) <= set(PLAIN["dog"])
    assert why.given == [data.width - 1]


def test_photos_from_outside_the_library_are_tagged_like_those_in_it():
    data = world(PLAIN)
    inside = np.flatnonzero(np.arange(PHOTOS) % EACH >= 3)
    tagger = Completion(lexicon()).fit(data.photos.take(inside), data.vocabulary)
    scores = tagger.score(data.photos.take(EACH * np.arange(len(PLAIN))))
    assert np.array_equal(scores >= 0.5, np.eye(len(PLAIN)))


def test_a_shoot_is_a_day_with_the_undated_copies_of_its_photos():
    vectors = np.random.default_rng(0).standard_normal((40, 32)).astype(np.float32)
    vectors[2] = vectors[0] + 0.01
    days = np.arange(40)
    days[1], days[2] = 0, -1
    labels = shoots(vectors, days)
    assert labels[0] == labels[1] == labels[2]
    assert len(set(labels)) == 38


def test_photos_of_one_tight_kind_are_not_one_shoot():
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((3, 32)).repeat(25, axis=0) + 0.1 * rng.standard_normal((75, 32))
    assert len(set(shoots(vectors.astype(np.float32)))) == 75


def test_near_starter_words_compete_and_no_animals_word_lands_on_a_person():
    tags = dict.fromkeys(["tiger", "dog", "woman", "giraffe"], NONE)
    data = world(tags, starter=frozenset(range(4)))
    vectors = data.photos.features["embedding"]
    vectors[:2] = unit(
        vectors[photos_of("tiger", 0, 1)] + 0.5 * vectors[photos_of("giraffe", 0, 1)]
    )
    vectors[1] = unit(vectors[2] + vectors[photos_of("woman")[0]])
    completer = TagCompleter().fit(data)
    stored = completer.suggest(np.arange(3)).toarray()
    assert stored[0, 3] < stored[0, 0] / 2
    assert completer.predict_proba(np.arange(3))[1, 1] > 0.5
    assert stored[1, 1] == 0
