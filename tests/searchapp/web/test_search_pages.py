"""Look-alikes, percentages, facets and places, as the pages show them."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from indexer.search.likeness import Likeness
from tests.browser import serious_violations
from tests.builders import write_photo


@pytest.fixture
def kites(site, monkeypatch):
    """Two photos are tagged `kite`, and three others look like any phrase."""
    alike = [site.photo(f"blue-{number}") for number in range(3)]
    monkeypatch.setattr(Likeness, "to_text", lambda _, __, ids: (ids, np.isin(ids, alike) * 0.9))
    site.post("/edits/add", photo=[site.photo("red-0"), site.photo("red-1")], tag="kite")
    site.library.set_kind("red", "subject")
    return site


def test_look_alikes_are_told_apart_and_left_out_of_bulk_edits(kites):
    found = kites.get("/search", q="red kite")
    assert [photo["match"] for photo in found["photos"]] == ["exact"] * 2 + ["appearance"] * 3
    assert (found["exact_total"], found["as_description"]) == (2, 'looks:"red kite"')
    for name, selection, count in (
        ("one", {"q": "red kite"}, 2),
        ("two", {"shown": found["shown"]}, 2),
        ("three", {"q": "red kite", "look_alikes": 1}, 5),
        ("four", {"q": "walrus"}, 3),
    ):
        kites.post("/edits/add", all=1, tag=name, **selection)
        assert len(kites.find(f"user:{name}")) == count


def test_all_selects_the_exact_matches_and_any_look_alike_that_is_ticked(visit, kites):
    page = visit(kites.app, "/search?q=red kite")
    expect(page.get_by_role("heading", name="Photos that look like “red kite”")).to_be_visible()
    page.get_by_label("Select blue-1.jpg").check()
    page.get_by_label("All 2 exact").check()
    expect(page.locator(".dock output")).to_have_text("3 selected")
    assert serious_violations(page) == []
    page.locator("#selection-tag").fill("flying")
    page.get_by_role("button", name="Add tag").click()
    expect(page.locator("#toast")).to_contain_text("3 photos")
    assert sorted(kites.find("user:flying")) == ["blue-1", "red-0", "red-1"]


def test_a_percentage_is_the_tags_confidence_on_the_photos_own_page(kites):
    def percentages(query):
        photos = kites.get("/search", q=query, stack=0)["photos"]
        return {p["id"]: p["confidence"] for p in photos if p["confidence"] is not None}

    own_page = {
        photo: tag["confidence"]
        for photo in (kites.photo(f"red-{number}") for number in range(14))
        for tag in kites.get(f"/photos/{photo}")["tags"]
        if (tag["name"], tag["source"]) == ("red", "machine")
    }
    assert percentages("red") == percentages("red machine:red") == own_page != {}
    assert percentages("red 2019") | percentages("red 2020") == own_page
    assert percentages("walrus") == percentages("text:red") == percentages("red kite") == {}


def test_on_a_phone_facets_open_as_a_sheet_and_can_exclude(visit, shared_site):
    page = visit(shared_site.app, "/search?q=green", viewport={"width": 390, "height": 800})
    page.get_by_role("button", name="Narrow").click()
    assert serious_violations(page) == []
    page.get_by_role("link", name="Leave out 2019").click()
    expect(page.locator("#query")).to_have_value("green -date:2019")
    page.get_by_role("link", name="Remove green from the search").click()
    expect(page.locator("#query")).to_have_value("-date:2019")


def test_a_position_is_named_on_its_photo_and_among_the_places(visit, bare):
    for seed, (north, east) in enumerate([(48.14, 11.58), (48.141, 11.58), (43.77, 11.25)]):
        with Image.open(file := write_photo(bare.folder / f"{seed}.jpg", seed)) as image:
            (exif := Image.Exif()).get_ifd(0x8825).update(
                {1: "N", 2: (north, 0, 0), 3: "E", 4: (east, 0, 0)}
            )
            image.save(file, exif=exif)
    places = bare.index().get("/places")["places"]
    assert [(place["name"], place["total"]) for place in places] == [("Munich", 2), ("Florence", 1)]
    assert bare.get("/places", **{"in": "Atlantis"})["places"] == []

    page = visit(bare.app, "/places")
    assert serious_violations(page) == []
    page.get_by_role("link", name="Germany 2", exact=True).click()
    page.get_by_role("link", name="Munich").click()
    expect(page.locator(".tile")).to_have_count(2)
    page.goto(f"/photos/{bare.photo('0')}")
    expect(page.get_by_role("link", name="Munich, Bavaria, Germany")).to_be_visible()
    page.get_by_role("link", name="Near here").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("2 photos")
