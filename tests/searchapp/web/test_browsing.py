"""Moving through a long gallery in time, and looking closely at one photo."""

import re

import pytest
from playwright.sync_api import expect

from testkit.browser import FIREFOX
from tests.browser import serious_violations
from tests.builders import write_photo

PHONE = {"width": 390, "height": 600}


@pytest.mark.parametrize("limit", [1, 5, 100])
def test_each_month_starts_on_the_page_that_it_names(shared_site, limit):
    photos = shared_site.get("/")["photos"]
    months = shared_site.get("/", limit=limit)["months"]
    assert [month["month"] for month in months] == list(
        dict.fromkeys(photo["taken"][:7] for photo in photos)
    )
    for month in months:
        of_month = [photo for photo in photos if photo["taken"].startswith(month["month"])]
        assert len(of_month) == month["count"]
        assert of_month[0] in shared_site.get("/", limit=limit, page=month["page"])["photos"]


def test_only_results_in_order_of_time_have_months(shared_site):
    assert shared_site.get("/search", q="red")["months"] == []
    assert len(shared_site.get("/search", q="red", sort="date")["months"]) == 2
    assert len(shared_site.get("/search", q="date:2019")["months"]) == 3


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_a_burst_is_one_stack_whichever_pages_it_falls_on(bare, limit):
    for frame in range(4):
        taken = f"2020:01:02 12:00:0{frame}"
        write_photo(bare.folder / f"{frame}.jpg", 1, taken=taken, size=(96 + frame, 64))
    write_photo(bare.folder / "after.jpg", 2, taken="2020:01:03 12:00:00")
    write_photo(bare.folder / "undated.jpg", 3)
    bare.index()
    paged = [p for page in range(1, 7) for p in bare.get("/", limit=limit, page=page)["photos"]]
    assert [(photo["name"], len(photo["burst"])) for photo in paged] == [
        ("after.jpg", 0),
        ("3.jpg", 3),
        ("undated.jpg", 0),
    ]


def test_a_topic_lists_only_its_own_photos_under_a_title_without_repeats(bare):
    for n in range(30):
        tags = ["dog", "dogs", *["grass"] * (n % 2)] if n < 12 else ["cow", "grass"]
        write_photo(bare.folder / f"{tags[0]}-{n}.jpg", n, tags=tags)
    bare.index()
    for tag in "dog", "dogs", "cow", "grass":
        bare.post(f"/tags/{bare.tag(tag)}/spread", spread="always")
    bare.storage.settings.cut = 1.0
    (topic,) = [each for each in bare.get("/topics")["topics"] if each["name"].startswith("dog")][
        :1
    ]
    assert topic["name"].count("dog") == 1
    listed = bare.get(f"/topics/{topic['number']}")["photos"]
    assert sorted(photo["name"][:3] for photo in listed) == ["dog"] * 12


def test_a_jump_to_a_month_loads_both_ways_and_names_each_month_and_day_once(visit, shared_site):
    page = visit(shared_site.app, "/?limit=5", viewport={"width": 1280, "height": 1500})
    page.get_by_role("link", name="February 2019").click()
    expect(page.get_by_role("heading", name="February 2019")).to_be_in_viewport()
    page.evaluate("scrollTo(0, 0)")
    expect(page.locator(".tile")).to_have_count(42)
    months = [f"{m} {year}" for year in (2020, 2019) for m in ("March", "February", "January")]
    expect(page.locator(".heading")).to_have_text(months)
    expect(page.locator(".day")).to_have_count(42)
    assert serious_violations(page) == []


def test_months_with_few_photos_share_rows_under_their_year(visit, bare):
    for number, month in enumerate(["2020:05", "2020:03", "2020:03", "2020:01", "2019:12"]):
        write_photo(bare.folder / f"{number}.jpg", number, taken=f"{month}:0{9 - number} 12:00:00")
    page = visit(bare.index().app, "/?limit=2")
    expect(page.locator(".tile")).to_have_count(5)
    expect(page.locator(".heading")).to_have_text(["2020", "2019"])
    expect(page.locator(".day")).to_have_text(["9 May", "8 Mar", "7 Mar", "6 Jan", "5 Dec"])


def test_reload_and_back_keep_the_place(visit, shared_site):
    page = visit(shared_site.app, "/?limit=4", viewport=PHONE)
    while not re.search(r"page=[6-9]", page.url):
        page.mouse.wheel(0, 200)
        page.wait_for_timeout(250)
    page.wait_for_timeout(500)
    place = page.evaluate("history.state")
    tile = page.locator(f"[data-photo='{place['photo']}']")
    for leave in page.reload, lambda: (page.goto("/help"), page.go_back()):
        leave()
        page.wait_for_load_state("networkidle")
        assert tile.bounding_box()["y"] == pytest.approx(place["top"], abs=30)


def test_an_open_page_offers_more_photos_and_does_not_move_its_own(visit, site):
    page = visit(site.app, "/search?q=user:red")
    page.get_by_role("checkbox").first.check()
    write_photo(site.folder / "new.jpg", 999, tags=["red"])
    site.indexing.start()
    try:
        more = page.get_by_role("button", name="More photos are ready")
        expect(more).to_be_visible()
        expect(page.locator(".tile")).to_have_count(10)
        more.click()
        expect(page.locator(".tile")).to_have_count(11)
    finally:
        site.indexing.stop()


def test_the_viewer_zooms_in_on_the_full_picture_and_out_again_for_the_next(visit, shared_site):
    page = visit(shared_site.app)
    page.locator(".picture").first.click()
    canvas = page.locator(".lightbox .canvas")
    width = canvas.bounding_box()["width"]
    if FIREFOX:  # Its driver sends a double click as two single ones.
        page.get_by_role("button", name="Zoom").click()
    else:
        canvas.dblclick()
    assert canvas.locator("img[src$='full=1']").bounding_box()["width"] == 2.5 * width
    page.keyboard.press("ArrowRight")
    assert canvas.locator("img").last.bounding_box()["width"] == width
