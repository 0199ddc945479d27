import re

import pytest
from playwright.sync_api import expect

from indexer.search.searcher import Searcher
from searchapp.web.app import create_app
from tagfill import Library
from testkit.browser import FIREFOX
from tests.albums import colour_album
from tests.browser import serious_violations

DRAWN = """() => [...document.querySelectorAll("canvas")].map(
    (canvas) => Chart.getChart(canvas)?.getDatasetMeta(0).data.length ?? 0)"""


@pytest.fixture
def album(tmp_path):
    return colour_album(tmp_path)


def open_tab(page, name):
    page.get_by_role("navigation", name="Evaluation").get_by_role("link", name=name).click()
    page.wait_for_load_state()


def test_the_owner_measures_corrects_a_false_alarm_spot_checks_and_moves_the_cut(
    album, visit, console_errors
):
    page = visit(create_app(Library(album.root)), "/evaluation")
    page.get_by_role("button", name="Measure now").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.route("**/evaluation/job", lambda poll: poll.abort(), times=1)
    expect(page.locator("#summary")).to_contain_text("more results")
    if not FIREFOX:  # It logs no failed request.
        assert "ERR_FAILED" in console_errors.pop(), "the progress page outlived a failed poll"
    faults = serious_violations(page)

    open_tab(page, "Search")
    assert page.evaluate(DRAWN) == [11, 5]

    open_tab(page, "Each tag")
    page.get_by_role("link", name="False alarms").click()
    expect(page.locator("[aria-sort=descending]")).to_have_text("False alarms")
    worst = page.locator("tbody tr").first.get_by_role("link").first
    tag = album.tags.tree().find((worst.inner_text(),))
    worst.click()
    page.get_by_role("link", name="False alarms").click()
    expect(page.get_by_text("Found, but not tagged so.")).to_be_visible()
    tile = page.locator(".outcomes .tile").first
    photo_id = int(tile.get_attribute("data-photo"))
    assert tag.id not in album.photos.get(photo_id).user_tags
    tile.get_by_role("button", name="Yes").click()
    expect(tile.get_by_role("button", name="Yes")).to_have_attribute("aria-pressed", "true")
    assert tag.id in album.photos.get(photo_id).user_tags
    faults += serious_violations(page)

    open_tab(page, "Spot check")
    page.get_by_role("button", name="Start").click()
    page.wait_for_load_state()
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_text("Photo 2 of")).to_be_visible()
    page.wait_for_load_state()
    if not FIREFOX:  # Its driver sends only single clicks.
        page.mouse.down(click_count=2)  # The rest of a double click, which answers nothing.
        page.mouse.up(click_count=2)
    for number, key in enumerate("nyy", 2):
        expect(page.get_by_text(f"Photo {number} of")).to_be_visible()
        page.wait_for_load_state()
        page.keyboard.press(key)
    expect(page.get_by_text("Photo 5 of")).to_be_visible()
    page.get_by_role("button", name="Finish early").click()
    expect(page.locator(".verdict")).to_contain_text(re.compile("75%.*between 19% and 99%", re.S))
    open_tab(page, "Overview")
    expect(page.locator("#summary")).to_contain_text("about 75% are right")

    open_tab(page, "The cut")
    shown = page.locator("#slider dl")
    before = shown.inner_text().split("%", 1)[1]
    page.get_by_role("slider").press("End")
    expect(page.locator("[data-shows=cut]")).to_have_text("95%")
    assert shown.inner_text().split("%", 1)[1] != before
    page.get_by_role("button", name="Use this cut").click()
    expect(page.locator("#toast")).to_contain_text("The cut is now 95%")
    assert Searcher(album).search("red").min_confidence == 0.95
    assert faults + serious_violations(page) == []
