"""Plain words are read for dates, places, people and tags, and look-alikes follow exact matches."""

from datetime import date, timedelta

import numpy as np
import pytest

from indexer.search.likeness import Likeness
from tests.shelf import Shelf

ROME, MUNICH = {"latitude": 41.89, "longitude": 12.49}, {"latitude": 48.14, "longitude": 11.58}
FLORENCE, ORANGE = (
    {"latitude": 43.77, "longitude": 11.25},
    {"latitude": 33.79, "longitude": -117.85},
)

LOOKS = {
    "red jeep": ["jeep", "roman jeep"],
    "赤いジープと空": ["jeep", "roman jeep"],
    "kitten": ["kitten"],
    "little kitten in the grass": ["kitten"],
    "orange kitten": ["kitten"],
    "red beach": ["anna", "shore"],
    "beach": ["anna", "shore"],
    "horse": ["shore"],
}
"""What the stand-in for the model takes each phrase to show."""


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("family"))
    shelf.add("IMG_1148", "red", "jeep", taken="2019-06-21T10:00:00", camera="Canon EOS 70D")
    shelf.add("jeep", taken="2016-05-01", camera="Canon EOS 6D", **MUNICH)
    shelf.add("roman jeep", taken="2016-03-01", **ROME)
    shelf.add("Little Italy/pizza", "pictures", "house", taken="2018-06-02", **ROME)
    shelf.add("kitten", "Florence", caption="서울에서", taken=date.today().isoformat())
    shelf.add("anna", "Anna", "Rex", place="Duomo, Firenze", taken="2019-07-01", **FLORENCE)
    shelf.add("shore", "orange", place="Höfn, Iceland")
    shelf.add("mall", **ORANGE)
    shelf.storage.tags.mark_people([([], ["Anna", "Florence"])])
    shelf.publish()
    return shelf


@pytest.fixture
def shelf(family, monkeypatch):
    def to_text(_, text, ids):
        shown = [family.ids[name] for name in LOOKS.get(text, ())]
        return ids, np.where(np.isin(ids, shown), 0.9, 0.01)

    monkeypatch.setattr(Likeness, "to_text", to_text)
    monkeypatch.setattr(Likeness, "is_name", lambda _, word: word.lower() in ("rex", "rome"))
    return family


def parts(shelf, text, **options):
    """The last names of the exact matches, and of the look-alikes."""
    results = shelf.searcher.search(text, **options)
    names = [name.split("/")[-1] for name in shelf.names(results.ids)]
    return names[: results.exact_total], names[results.exact_total :]


@pytest.mark.parametrize(
    ("text", "exact", "alike"),
    [
        ("red jeep", ["IMG_1148"], ["jeep", "roman jeep"]),
        ("red AND jeep", ["IMG_1148"], []),
        ("tag:red tag:jeep", ["IMG_1148"], []),
        ("a red jeep in 2016", [], ["jeep", "roman jeep"]),
        ("red jeep in Rome", [], ["roman jeep"]),
        ("ローマの赤いジープと空", [], ["roman jeep"]),
        ("red jeep -rome", ["IMG_1148"], ["jeep"]),
        ("red jeep –date:2016", ["IMG_1148"], []),
        ("a little kitten in the grass", [], ["kitten"]),
        ("orange kitten", [], ["kitten"]),
        ("pictures of kitten", ["kitten"], []),
        ("Anna on the beach", [], ["anna"]),
        ("Anna's red beach", [], ["anna"]),
        ("rex at the beach", [], ["anna"]),
        ("IMG_1148 beach", [], []),
        ("xyzzy", [], []),
    ],
)
def test_look_alikes_follow_exact_matches_but_names_and_dates_bind(shelf, text, exact, alike):
    assert parts(shelf, text) == (exact, alike)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("photos from Rome in 2016", "roman jeep"),
        ("show me pictures of Rome, 2016", "roman jeep"),
        ("Fotos aus Rom im März 2016", "roman jeep"),
        ("photos de l'Italie en 2018", "pizza"),
        ("로마에서 2016년 3월", "roman jeep"),
        ("2016年3月にローマで撮った写真", "roman jeep"),
        ("ローマの写真", "pizza,roman jeep"),
        ("2018年在罗马的照片", "pizza"),
        ("ローマ字", ""),
        ("ローマへ旅行", "pizza,roman jeep"),
        ("our trip to Rome", "pizza,roman jeep"),
        ("vacances en Italie", "anna,pizza,roman jeep"),
        ("summer 2019", "IMG_1148,anna"),
        ("Rom im Frühling 2016", "roman jeep"),
        ("winter of 2019", ""),
        ("June 2019", "IMG_1148"),
        ("21 de junio de 2019", "IMG_1148"),
        ("June 21st, 2019", "IMG_1148"),
        ("21.6.2019", "IMG_1148"),
        ("2019-06", "IMG_1148"),
        ("june", "IMG_1148,pizza"),
        ("in may", "jeep"),
        ("before 2018", "jeep,roman jeep"),
        ("Italy since 2018", "anna,pizza"),
        ("from 2017 to June 2019", "IMG_1148,pizza"),
        ("2016-2018 -May 2016", "pizza,roman jeep"),
        ("this year", "kitten"),
        ("30 February 2019", ""),
        ("Tuscany", "anna"),
        ("Toskana", "anna"),
        ("Florence", "kitten"),
        ("orange", "shore"),
        ("IMG_1148.jpg", "IMG_1148"),
        ("IMG_1148.png", ""),
        ("서울", "kitten"),
        ("camera:Canon EOS 70D", "IMG_1148"),
        ("camera:canon red", "IMG_1148"),
        ("-camera:Canon EOS 70D camera:canon", "jeep"),
        ("folder:Little Italy", "pizza"),
        ("place:Munich", "jeep"),
        ("place:münchen", "jeep"),
        ("place:Florence", "anna"),
        ("place:duomo", "anna"),
        ("place:iceland", "shore"),
        ("place:United States", "mall"),
        ('place:"Rome, Italy" date:2016', "roman jeep"),
        ("place:Germany|Rome", ""),
        ("place:bav*", "jeep"),
        ("near:48.145,11.58", "jeep"),
        ("near:48.16,11.58", ""),
        ("near:43,12,150", "anna,pizza,roman jeep"),
    ],
)
def test_dates_places_and_names_are_understood_as_people_write_them(shelf, text, expected):
    exact, _ = parts(shelf, text)
    assert ",".join(sorted(exact)) == expected
    assert shelf.searcher.search(text).did_you_mean is None


@pytest.mark.parametrize("sort", ["date", "oldest"])
def test_exact_matches_come_first_in_any_order(shelf, sort):
    alike = ["jeep", "roman jeep"][:: 1 if sort == "date" else -1]
    assert parts(shelf, "red jeep", sort=sort) == (["IMG_1148"], alike)


def test_oldest_first_leaves_undated_photos_last(shelf):
    found, _ = parts(shelf, "", sort="oldest")
    assert (found[:2], found[-3:]) == (["roman jeep", "jeep"], ["kitten", "shore", "mall"])


def test_each_thing_that_was_understood_can_be_taken_out(shelf):
    chips = shelf.searcher.search("Anna with a shiny jeep in Rome in June 2019 -has:red").chips
    assert chips == (
        ("person", "Anna", "with a shiny jeep in Rome in June 2019 -has:red"),
        ("tag", "jeep", "Anna with a shiny in Rome in June 2019 -has:red"),
        ("place", "Rome", "Anna with a shiny jeep in June 2019 -has:red"),
        ("date", "June 2019", "Anna with a shiny jeep in Rome -has:red"),
        ("filter", "-has:red", "Anna with a shiny jeep in Rome in June 2019"),
    )
    assert shelf.searcher.search("red OR jeep").chips == ()


def test_a_real_word_that_finds_photos_is_not_corrected(shelf):
    assert shelf.searcher.search("horse").did_you_mean is None
    assert shelf.searcher.search("huose").did_you_mean == "house"
    assert shelf.searcher.search("huose red").did_you_mean is None


def test_a_lone_tag_on_enough_photos_has_no_look_alikes(shelf):
    edit = shelf.confirm("mall", "beach")
    assert parts(shelf, "beach") == (["mall"], ["anna", "shore"])
    assert parts(shelf, "beach OR xyzzy") == parts(shelf, '"beach"') == (["mall"], [])
    edits = [shelf.confirm(name, "beach") for name in ("jeep", "roman jeep", "kitten", "IMG_1148")]
    assert parts(shelf, "beach")[1] == []
    for each in [*reversed(edits), edit]:
        shelf.storage.history.undo(each)


def test_places_are_listed_by_town_and_area(shelf):
    everywhere, italy = shelf.searcher.places(), shelf.searcher.places("Italy")
    rome = everywhere.towns[0]
    assert (everywhere.areas[0].place, everywhere.areas[0].photos) == (("Italy",), 3)
    assert (rome.place, rome.photos) == (("Italy", "Lazio", "Rome"), 2)
    assert shelf.names(rome.sample(3)) == ["Little Italy/pizza", "roman jeep"]
    assert ("Iceland", "Höfn") in [town.place for town in everywhere.towns]
    names = [each.place[-1] for each in italy.areas + italy.towns]
    assert names == ["Lazio", "Tuscany", "Rome", "Florence"]


def test_seasons_follow_the_hemisphere_and_find_a_tag_of_their_name_too(tmp_path):
    shelf, sydney = Shelf(tmp_path), {"latitude": -33.87, "longitude": 151.21}
    shelf.add("north", taken="2019-07-01", **ROME)
    shelf.add("south", taken="2019-01-01", **sydney)
    shelf.add("cold", taken="2019-07-01", **sydney)
    shelf.add("nowhere", taken="2019-12-01")
    assert sorted(shelf.find("summer 2019")) == ["north", "nowhere", "south"]
    shelf.confirm("cold", "summer")
    assert sorted(shelf.find("summer 2019")) == ["cold", "north", "nowhere", "south"]


def test_the_last_four_seasons_have_each_day_of_one_year_once(tmp_path):
    shelf = Shelf(tmp_path)
    for days in 0, 95, 200, 360, 460:
        shelf.add(f"d{days}", taken=str(date.today() - timedelta(days)))
    found = [shelf.find(f"last {season}") for season in ("winter", "spring", "summer", "fall")]
    assert sorted(name for names in found for name in names) == ["d200", "d360", "d95"]
