"""Completing places and occasions."""

import numpy as np
import pytest

from indexer.tagging.completion.completer import TagCompleter
from tests.tagging.world import (
    DAY,
    HAMBURG,
    JUNE,
    PLAIN,
    ROME,
    given_to,
    mixed,
    outing,
    photos_of,
    world,
)

FIRST, SECOND, THIRD = mixed(0, 32), mixed(32, 64), mixed(64, 96)
YEAR = 365 * DAY
NEW_YEAR = 350_640
"""1 January 2010."""


@pytest.mark.parametrize("others", [{}, PLAIN], ids=["alone", "among subjects"])
@pytest.mark.parametrize("examples", [1, 6])
def test_a_place_follows_position_across_years(others, examples):
    visits = outing(FIRST, JUNE, ROME), outing(SECOND, JUNE + 2 * YEAR, ROME)
    elsewhere = outing(THIRD, JUNE + 6, HAMBURG)
    data = world(others | {"Rome": FIRST[::5][:examples]}, *visits, elsewhere)
    assert given_to(data) == {*FIRST, *SECOND}


def test_a_place_follows_time_where_there_is_no_position():
    data = world({"Rome": FIRST[::5]}, outing(FIRST, JUNE), outing(SECOND, JUNE + YEAR))
    assert given_to(data) == set(FIRST)


def test_a_few_place_tags_among_many_subject_tags_are_enough():
    day = mixed(80, 140)
    assert given_to(world(PLAIN | {"Rome": day[::20]}, outing(day, JUNE, ROME))) == set(day)


@pytest.mark.parametrize(("name", "text"), [("Smith wedding", True), ("Zork", False)])
def test_an_occasion_stays_within_its_time(name, text):
    visits = outing(FIRST, JUNE, ROME), outing(SECOND, JUNE + 20 * DAY, ROME)
    assert given_to(world({name: FIRST[::5]}, *visits, text=text)) == set(FIRST)


@pytest.mark.parametrize(
    ("name", "thing"), [("Iceland", "waterfall"), ("Smith wedding", "wedding")]
)
def test_neither_lands_on_a_lookalike_elsewhere(name, thing):
    day = photos_of(thing, 0, 12)
    assert given_to(world(PLAIN | {name: day[::2]}, outing(day, JUNE))) == set(day)


def test_two_places_of_one_day_keep_their_own_photos():
    tags = {"Rome": FIRST[::5], "Hamburg": SECOND[::5]}
    data = world(tags, outing(FIRST, JUNE), outing(SECOND, JUNE + 6))
    assert (given_to(data, 0), given_to(data, 1)) == (set(FIRST), set(SECOND))


def test_a_rejection_ends_an_occasion_early():
    outings = outing(FIRST, JUNE), outing(SECOND, JUNE + 5)
    tags = {"Smith wedding": FIRST[::5]}
    assert given_to(world(tags, *outings)) == {*FIRST, *SECOND}
    assert given_to(world(tags, *outings, rejected={"Smith wedding": SECOND[::8]})) == set(FIRST)


def test_a_second_camera_without_gps_borrows_the_phones_position():
    phone = outing(FIRST, JUNE, ROME), outing(THIRD, JUNE + YEAR, ROME)
    data = world({"Rome": SECOND[::5]}, outing(SECOND, JUNE + 0.02), *phone)
    assert given_to(data) == {*FIRST, *SECOND, *THIRD}


def test_at_home_the_place_covers_every_day_and_a_party_only_its_own():
    days = [outing(mixed(8 * n, 8 * n + 8), JUNE + 40 * DAY * n, HAMBURG) for n in range(20)]
    away = outing(mixed(160, 190), JUNE + DAY, ROME)
    data = world({"Hamburg": mixed(0, 88)[::2], "Zork": mixed(80, 88)[::2]}, *days, away)
    assert given_to(data, 1) == set(mixed(80, 88))
    assert given_to(data, 0) == set(mixed(0, 160))


def test_a_home_town_that_is_given_only_now_and_then_covers_every_day():
    days = [outing(mixed(20 * n, 20 * n + 20), JUNE + 40 * DAY * n, HAMBURG) for n in range(10)]
    parties, away = mixed(0, 200)[1::3], mixed(200, 240)
    tags = {"Events": parties, "Events|Zork": parties, "Hamburg": mixed(0, 200)[::5]}
    data = world({"Rome": away[::5]} | tags, *days, outing(away, JUNE + DAY, ROME))
    assert given_to(data) == set(mixed(0, 200))


def test_a_place_with_no_dated_example_is_given_to_none_and_asked_about_by_looks():
    completer = TagCompleter().fit(world({"Rome": photos_of("waterfall", 0, 10)}, dated=False))
    assert not completer.predict_proba(np.arange(240)).any()
    likeliest = np.argsort(-completer.if_spread(np.arange(240), np.array([0]))[:, 0])[:30]
    assert set(likeliest) == set(photos_of("waterfall"))


def test_a_reset_clock_does_not_join_two_outings():
    resets = outing(FIRST, NEW_YEAR + 0.01), outing(SECOND, NEW_YEAR + 0.02)
    assert given_to(world({"Smith wedding": FIRST[::5]}, *resets)) == set(FIRST[::5])


def test_a_party_runs_on_into_a_real_new_year():
    data = world({"Smith wedding": FIRST[::5]}, outing(FIRST, NEW_YEAR - 1))
    assert given_to(data) == set(FIRST)


def test_scans_that_share_one_date_are_told_apart_by_folder_alone():
    albums = [(rows, JUNE, None, folder) for rows, folder in [(FIRST, 2), (SECOND, 3)]]
    assert given_to(world({"Smith wedding": FIRST[::5]}, *albums)) == set(FIRST)
    one_box = (np.r_[FIRST, SECOND], JUNE, None, None)
    assert given_to(world({"Smith wedding": FIRST[::5]}, one_box)) == set(FIRST[::5])


def test_an_explanation_names_the_time_or_the_distance():
    visits = (
        outing(FIRST, JUNE),
        outing(SECOND, JUNE + YEAR, ROME),
        outing(THIRD, JUNE + 2 * YEAR, ROME),
    )
    completer = TagCompleter().fit(world({"Rome": np.r_[FIRST[0], SECOND[0]]}, *visits))
    by_time, by_position = completer.explain(FIRST[4], 0), completer.explain(THIRD[0], 0)
    assert by_time.reasons == ["Taken 20 minutes from a photo that you tagged."]
    assert by_time.neighbours[0] == FIRST[0]
    assert next(iter(by_position.shares)) == "Where it was taken"
    assert " m from" in by_position.reasons[0]
    assert by_position.neighbours == [SECOND[0]]
