"""Naming the place at a position."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.photos.facts import Details
from indexer.photos.places import is_place_name, other_names, place_at, place_label, place_of


@pytest.mark.parametrize(
    ("position", "label"),
    [
        ((48.158, 11.503), "Munich, Bavaria, Germany"),
        ((40.758, -73.985), "Times Square, New York City, New York, United States"),
        ((40.735, -74.17), "Newark, New Jersey, United States"),
        ((53.55, 9.92), "Ottensen, Hamburg, Germany"),
        pytest.param((48.858, 2.294), "Paris, Île-de-France, France", id="nearer to a suburb"),
        pytest.param((48.573, 7.815), "Kehl, Baden-Wurttemberg, Germany", id="by a foreign city"),
        pytest.param((24, 8), "Djanet, Algeria", id="far from a town"),
        pytest.param((-16.8, -179.99), "Northern, Fiji", id="across the date line"),
        pytest.param((0, 0), "", id="at sea"),
    ],
)
def test_a_position_is_named_from_its_district_to_its_country(position, label):
    assert place_label(place_at(*position)) == label


@given(st.floats(), st.floats())
@settings(max_examples=50)
def test_any_position_has_names_or_none(latitude, longitude):
    assert len(place_at(latitude, longitude)) in (0, 2, 3, 4)


def test_names_in_the_metadata_stand_in_for_a_position():
    written = {"format": "JPEG", "width": 4, "height": 3, "place": "Höfn, Iceland"}
    assert place_of(Details(**written)) == ("Iceland", "Höfn")
    assert place_of(Details(**written, latitude=48.14, longitude=11.58))[-1] == "Munich"


def test_well_known_places_are_known_in_other_languages():
    assert "Toskana" in other_names(("Italy", "Tuscany"))
    assert all(map(is_place_name, ["scotland", "München", "서울", "Nepal"]))
    assert not any(map(is_place_name, ["sea", "dog", "wedding", "sunrise", "pets"]))
