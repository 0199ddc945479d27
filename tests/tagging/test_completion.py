"""The default completion, in a made-up world whose photos and words show known things."""

import zlib
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.sparse import csr_array

from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion import selection
from indexer.tagging.completion.combination import PARTS
from indexer.tagging.completion.explanation import explain
from indexer.tagging.completion.lesson import Lesson
from indexer.tagging.completion.lexicon import KINDS, Lexicon
from indexer.tagging.completion.model import Scorer
from indexer.tagging.completion.shoots import shoots
from indexer.tagging.completion.space import unit
from indexer.tagging.completion.tagger import Completion
from indexer.tagging.completion.training import learn

THINGS = ("dog", "waterfall", "wedding", "woman", "rose", "boat", "tiger", "giraffe")
NAMES = {
    "Anna": ("person", "woman"),
    "Bella": ("person",),
    "Smith wedding": ("occasion", "wedding"),
    "Iceland": ("place", "waterfall"),
    "Chelsea": ("place",),
    "Hund": ("dog",),
}
EACH = 30


def direction(name):
    return unit(np.random.default_rng(zlib.crc32(name.encode())).standard_normal(256, np.float32))


def word(name, meanings=None):
    """As with the real model, all words are alike, and match what they name only faintly."""
    meanings = meanings or NAMES.get(name, (name.lower(),))
    return unit(direction("words") + sum(0.2 * direction(each) for each in meanings))


@cache
def lexicon():
    everyday = np.array([word(name) for name in (*THINGS, *"abcdefghijklmnopqrstuvwxyz")])
    samples = {k: np.array([word(k, (k, f"{k}{i}")) for i in range(20)]) for k in KINDS}
    return Lexicon.learn(everyday, word("woman")[None] - 0.13 * direction("woman"), samples)


def photos_of(thing, start=0, stop=EACH):
    return THINGS.index(thing) * EACH + np.arange(start, stop)


def world(tags, days=None, **rulings):
    """`EACH` photos of every thing, a month apart, with these rows for each tag or `A|B` path."""
    rng = np.random.default_rng(0)
    things = np.repeat([direction(thing) for thing in THINGS], EACH, axis=0)
    vectors = unit(things + 0.9 * unit(rng.standard_normal(things.shape, np.float32)))
    matrix = np.zeros((len(vectors), len(tags)), np.float32)
    for column, rows in enumerate(tags.values()):
        matrix[rows, column] = 1
    dates = 30 * rng.permutation(len(vectors))
    for rows, day in days or ():
        dates[rows] = 100_000 + day
    names = [path.split("|")[-1] for path in tags]
    parents = [list(tags).index(p.split("|")[0]) if "|" in p else -1 for p in tags]
    return Lesson(
        PhotoSet({"embedding": vectors}, csr_array(matrix), days=dates),
        np.arange(len(vectors)),
        Vocabulary(names, np.array([word(name) for name in names]), np.array(parents)),
        lexicon(),
        **rulings,
    )


def verdict(lesson):
    """On the last tag."""
    return learn(lesson)[1][lesson.width - 1]


def confidences(lesson):
    model, _ = learn(lesson)
    scorer = Scorer(model, lesson, np.arange(lesson.width))
    return scorer.confidences(model.subjects(lesson, lesson.rows)) * model.profiles.spreads


PLAIN = {thing: photos_of(thing, 10, 25) for thing in THINGS[:-1]}


def test_a_tag_given_to_a_third_of_its_photos_is_true_of_the_rest_and_of_no_other():
    tags = {thing: photos_of(thing, 0, 10) for thing in THINGS} | {"2008": np.arange(240)}
    added = confidences(world(tags))[:, :-1] >= 0.5
    truth = np.eye(len(THINGS), dtype=bool).repeat(EACH, axis=0)
    assert added[truth].mean() > 0.95
    assert not added[~truth].any()


def test_a_word_that_cannot_be_seen_stays_where_it_was_put():
    spreads, reason = verdict(world(PLAIN | {"nikon": np.arange(0, 240, 5)}))
    assert not spreads
    assert "too few" in reason


@pytest.mark.parametrize("name", ["Anna", "Rose"])
def test_a_flat_name_on_photos_of_people_does_not_spread(name):
    spreads, reason = verdict(world(PLAIN | {name: photos_of("woman", 0, 10)}))
    assert not spreads
    assert "person" in reason


def test_face_regions_and_a_people_branch_mark_a_person_whatever_the_photos_show():
    rows = photos_of("boat", 0, 10)
    assert verdict(world({"Zork": rows})).spreads
    assert not verdict(world({"Zork": rows}, people=frozenset([0]))).spreads
    assert not verdict(world({"People": rows, "People|Boat": rows})).spreads


@pytest.mark.parametrize("name", ["Bella", "Boat", "Chelsea"])
def test_a_pets_name_is_learnt_from_examples_whatever_the_word_means(name):
    added = confidences(world({name: photos_of("dog", 0, 6)}))[:, 0] >= 0.5
    assert added[photos_of("dog", 6)].mean() > 0.6
    assert not np.delete(added, photos_of("dog")).any()


def test_one_wedding_does_not_name_the_others_though_the_plain_word_does():
    rows = photos_of("wedding", 0, 10)
    assert not verdict(world(PLAIN | {"Smith wedding": rows}, [(rows, 0)])).spreads
    assert verdict(world({"wedding": rows}, [(rows, 0)])).spreads


def test_an_unknown_word_needs_examples_from_two_shoots():
    rows = photos_of("boat", 0, 8)
    assert not verdict(world(PLAIN | {"Zork": rows}, [(rows, 0)])).spreads
    assert verdict(world(PLAIN | {"Zork": rows}, [(rows[:4], 0), (rows[4:], 90)])).spreads


def test_without_dates_near_duplicates_are_one_shoot():
    rows = photos_of("boat", 0, 8)
    lesson = world(PLAIN | {"Zork": rows})
    lesson = replace(lesson, photos=replace(lesson.photos, days=None))
    assert verdict(lesson).spreads
    vectors = lesson.photos.features["embedding"]
    vectors[rows] = unit(vectors[rows[0]] + 0.1 * vectors[rows])
    assert "one shoot" in verdict(lesson).reason


def test_a_country_does_not_land_on_every_waterfall():
    rows = photos_of("waterfall", 0, 10)
    spreads, reason = verdict(world(PLAIN | {"Iceland": rows}, [(rows, np.arange(10))]))
    assert not spreads
    assert "place" in reason


def test_a_place_does_not_spread_through_a_tag_that_is_filed_under_it():
    rows = photos_of("waterfall", 0, 10)
    assert not verdict(world({"Iceland": rows, "Iceland|waterfall": rows})).spreads
    assert verdict(world({"Nature": rows, "Nature|waterfall": rows})).spreads


def test_an_unknown_word_on_the_whole_of_one_trip_does_not_spread():
    rows = photos_of("waterfall", 0, 10)
    spreads, reason = verdict(world(PLAIN | {"Zork": rows}, [(rows, np.arange(10) // 2)]))
    assert not spreads
    assert "trip" in reason


def test_an_everyday_word_spreads_though_nearly_every_photo_shows_it():
    lesson = world({"Zork": photos_of("dog", 10, 25), "dog": photos_of("dog", 0, 10)})
    assert verdict(lesson.only(photos_of("dog"))).spreads


def test_one_example_of_a_word_that_the_text_model_knows_is_enough():
    scores = confidences(world(PLAIN | {"giraffe": photos_of("giraffe", 0, 1)}))[:, -1]
    assert set(np.flatnonzero(scores >= 0.5)) == set(photos_of("giraffe"))


def test_starter_words_need_no_example_and_yield_to_the_owners_word():
    none = np.zeros(0, int)
    lesson = world({"tiger": none, "dog": none}, starter=frozenset([0, 1]))
    assert set(np.flatnonzero(confidences(lesson)[:, 0] >= 0.5)) == set(photos_of("tiger"))

    tags = {"tiger": none, "dog": none, "Hund": photos_of("dog", 0, 5)}
    lesson = world(tags, starter=frozenset([0, 1]))
    profiles = learn(lesson)[0].profiles
    assert selection.offered(profiles, lesson).tolist() == [True, False, True]
    assert selection.starter_odds(profiles) < 1


def test_starter_words_never_crowd_the_owners_tags_out_of_the_candidates():
    scores = np.linspace(0.9, 0.01, 100)[None]
    owners = np.arange(100) >= 80
    kept = selection.best(scores, owners)[0]
    assert kept[:10].all()
    assert np.flatnonzero(kept & owners).tolist() == list(range(80, 90))


def test_every_part_has_a_share_in_the_explanation():
    lesson = world(PLAIN | {"Zork": photos_of("dog", 5, 20)})
    why = explain(learn(lesson)[0], lesson, 7, 0)
    assert set(why.shares) == set(PARTS.values())
    assert set(why.neighbours) <= set(PLAIN["dog"])
    assert why.given == [lesson.width - 1]


def test_photos_from_outside_the_library_are_tagged_like_those_in_it():
    lesson = world(PLAIN)
    inside = np.flatnonzero(np.arange(240) % EACH >= 3)
    tagger = Completion(lexicon()).fit(lesson.photos.take(inside), lesson.vocabulary)
    scores = tagger.score(lesson.photos.take(EACH * np.arange(len(PLAIN))))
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
