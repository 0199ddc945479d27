"""Telling what kind of tag each is."""

import numpy as np
import pytest

from indexer.tagging.kinds import Kind
from tests.tagging.world import (
    DAY,
    HAMBURG,
    JUNE,
    PLAIN,
    ROME,
    given_to,
    kind,
    mixed,
    outing,
    photos_of,
    world,
)

DAY_OUT = mixed(0, 40)


@pytest.mark.parametrize("text", [True, False])
def test_a_word_that_nothing_predicts_stays_where_it_was_put(text):
    rows = np.arange(0, 240, 5)
    data = world(PLAIN | {"Zork": rows}, text=text)
    assert kind(data) == Kind.OTHER
    assert given_to(data) == set(rows)


@pytest.mark.parametrize("text", [True, False])
def test_a_note_to_oneself_does_not_cover_the_day_that_it_was_used_on(text):
    listed = {} if text else {"to print": Kind.OTHER}
    data = world({"to print": DAY_OUT[::7]}, outing(DAY_OUT, JUNE), text=text, listed=listed)
    assert given_to(data) == set(DAY_OUT[::7])


@pytest.mark.parametrize("name", ["Anna", "Rose"])
def test_a_name_on_photos_of_people_is_a_person_and_does_not_go_by_looks(name):
    data = world(PLAIN | {name: photos_of("woman", 0, 10)})
    assert kind(data) == Kind.PERSON
    assert given_to(data) == set(photos_of("woman", 0, 10))


def test_a_place_is_no_person_though_its_photos_show_people():
    rows = photos_of("woman", 0, 10)
    assert kind(world(PLAIN | {"Rome": rows}, outing(rows, JUNE))) == Kind.PLACE


def test_a_face_region_or_a_branch_settles_the_kind_whatever_the_photos_show():
    rows = photos_of("boat", 0, 10)
    assert kind(world({"Zork": rows})) == Kind.SUBJECT
    assert kind(world({"Zork": rows}, people=frozenset([0]))) == Kind.PERSON
    for branch, expected in ("People", Kind.PERSON), ("Events", Kind.OCCASION):
        assert kind(world({branch: rows, f"{branch}|Boat": rows})) == expected


def test_a_place_does_not_spread_by_looks_through_a_tag_that_is_filed_under_it():
    rows = photos_of("waterfall", 0, 10)
    assert given_to(world({"Iceland": rows, "Iceland|waterfall": rows}, dated=False)) == set(rows)
    assert given_to(world({"Nature": rows, "Nature|waterfall": rows})) >= set(
        photos_of("waterfall")
    )


def test_the_plain_word_spreads_to_other_weddings():
    rows = photos_of("wedding", 0, 10)
    assert given_to(world({"wedding": rows}, outing(rows, JUNE))) == set(photos_of("wedding"))


def test_the_owners_rulings_come_first():
    dogs = np.intersect1d(DAY_OUT, photos_of("dog"))
    tags, day, only = {"dog": dogs}, outing(DAY_OUT, JUNE), frozenset([0])
    assert given_to(world(tags, day, kinds={0: Kind.OCCASION})) == set(DAY_OUT)
    assert given_to(world(tags, day, kinds={0: Kind.OTHER})) == set(dogs)
    assert given_to(world(tags, day, spreading={0: False})) == set(dogs)
    assert given_to(world(tags, day, people=only, spreading={0: True})) == set(photos_of("dog"))


TRIPS = [outing(mixed(60 * n, 60 * n + 60), JUNE + 400 * DAY * n) for n in range(3)]
DIARY = {"Rome": mixed(0, 60)[::3], "Hamburg": mixed(60, 120)[::3], "Iceland": mixed(120, 180)[::3]}


@pytest.mark.parametrize("text", [True, False])
@pytest.mark.parametrize("name", ["d300s", "50mm", "X100V", "f/2.8", "18-55mm"])
def test_a_camera_or_lens_does_not_cover_the_trips_that_it_was_taken_on(name, text):
    rows = mixed(0, 120)[::3]
    assert given_to(world(DIARY | {name: rows}, *TRIPS, text=text)) == set(rows)


def test_a_subject_whose_name_is_like_a_cameras_still_goes_by_looks():
    data = world({"t101": photos_of("dog", 0, 10)}, text=False)
    assert given_to(data) == set(photos_of("dog"))


def test_a_style_that_comes_in_bursts_on_several_trips_is_no_occasion():
    rows = np.r_[mixed(0, 60)[::7], mixed(60, 120)[::7]]
    assert kind(world(DIARY | {"bokeh": rows}, *TRIPS, text=False)) == Kind.OTHER


def test_an_unknown_name_on_most_of_a_library_is_a_place_if_position_predicts_it():
    days = [outing(mixed(20 * n, 20 * n + 20), JUNE + 40 * DAY * n, HAMBURG) for n in range(10)]
    tags = {"Rome": mixed(200, 240)[::5], "Zork": mixed(0, 160)[::3]}
    data = world(tags, *days, outing(mixed(200, 240), JUNE + DAY, ROME), text=False)
    assert kind(data) == Kind.PLACE
    assert given_to(data) == set(mixed(0, 200))


@pytest.mark.parametrize("name", ["Zork wedding", "Zork's 5th birthday", "Zorkcup 2019"])
def test_one_example_of_an_occasion_is_enough_without_the_text_model(name):
    day = mixed(200, 240)
    assert given_to(world(PLAIN | {name: day[[20]]}, outing(day, JUNE), text=False)) == set(day)


def test_two_examples_of_an_unknown_name_in_one_outing_make_an_occasion():
    day = mixed(200, 240)
    data = world(PLAIN | {"Zork": day[[10, 25]]}, outing(day, JUNE), text=False)
    assert given_to(data) == set(day)
