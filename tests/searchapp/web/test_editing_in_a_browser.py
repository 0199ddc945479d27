import pytest
from playwright.sync_api import expect

from testkit.browser import FIREFOX

counts_clicks = pytest.mark.skipif(FIREFOX, reason="its driver sends only single clicks")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def test_all_less_one_photo_is_all_the_others_and_none_found_since(visit, site):
    page = visit(site.app, "/search?q=user:red&limit=4", viewport={"width": 400, "height": 300})
    page.route("**/search*page=*", lambda route: None)
    shown = site.find("user:red")
    site.post("/edits/add", photo=site.photo("blue-0"), tag="red")
    first = page.locator(".tile > input").first
    first.check(force=True)
    page.get_by_label("All 10").check()
    first.uncheck(force=True)
    expect(page.locator(".dock output")).to_have_text("9 selected")
    page.get_by_label("Tag", exact=True).fill("warm")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("9 photos")
    assert set(site.find("user:warm")) == set(shown[1:])


@counts_clicks
def test_a_double_click_edits_one_tag(visit, site):
    site.post("/edits/add", photo=site.photo("red-0"), tag="aaa;aab;aac")
    page = visit(site.app, f"/photos/{site.photo('red-0')}")
    button(page, "Remove aaa").hover()
    page.mouse.down(), page.mouse.up()
    expect(page.locator(".chip.rejected")).to_have_count(1)
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    page.get_by_label("Add a tag").fill("later")
    page.get_by_label("Add a tag").press("Enter")
    expect(page.locator("#toast")).to_contain_text("later")
    assert site.user_tags("red-0") == {"red", "aab", "aac", "later"}


@counts_clicks
def test_a_double_click_answers_one_question_of_a_spot_check(visit, site):
    check = site.post("/evaluation/spot-checks")["location"]
    page = visit(site.app, check)
    button(page, "Yes").hover()
    page.mouse.down(), page.mouse.up()
    expect(page.get_by_text("Photo 2 of")).to_be_visible()
    page.wait_for_load_state()
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    page.wait_for_timeout(500)
    assert site.get(check)["check"]["answered"] == 1


def test_an_edit_is_undone_after_a_failed_request_or_from_another_page(visit, site, console_errors):
    page = visit(site.app, f"/photos/{site.photo('red-0')}")
    button(page, "Remove red").click()
    page.route("**/api/edits/undo", lambda route: route.abort(), times=1)
    button(page, "Undo").click()
    expect(page.locator("#toast")).to_contain_text("not answering")
    page.keyboard.press("u")
    expect(button(page, "Remove red")).to_be_visible()
    console_errors.clear()
    page.goto("/library")
    page.get_by_role("main").get_by_role("link", name="Recent edits").click()
    button(page, "Redo").click()
    expect(button(page.get_by_role("main"), "Undo")).to_be_visible()
    expect(page.locator("#toast")).to_contain_text("Done again")
    assert site.user_tags("red-0") == set()


def test_a_refused_edit_keeps_what_was_typed_and_says_why_beside_it(visit, site, console_errors):
    page = visit(site.app, f"/photos/{site.photo('red-0')}")
    box = page.get_by_label("Add a tag")
    box.fill(" | ")
    box.press("Enter")
    expect(page.locator("form", has=box).get_by_role("alert")).to_have_text("A tag needs a name.")
    expect(box).to_have_value(" | ")
    expect(page.locator("#toast")).to_be_hidden()
    expect(page.get_by_role("listbox")).to_have_count(0)
    console_errors.clear()

    button(page, "Remove red").click()
    expect(page.locator(".chip.rejected")).to_have_count(1)
    expect(box).to_have_value(" | ")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_undo_puts_back_the_whole_page_that_an_edit_led_to(visit, site):
    page = visit(site.app, f"/tags/{site.tag('red')}")
    page.get_by_label("New name").fill("crimson")
    button(page, "Rename").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("crimson")
    button(page, "Undo").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("red")
    expect(page.locator("#toast")).to_contain_text("Undone")


def test_a_download_says_what_it_leaves_out(visit, site, console_errors):
    (site.folder / "red/red-0.jpg").unlink()
    page = visit(site.app, "/search?q=user:red")
    page.get_by_label("Select red-0.jpg").check()
    button(page, "Download originals").click()
    expect(page.locator(".dock").get_by_role("alert")).to_contain_text("nothing to download")
    console_errors.clear()
    page.get_by_label("All 10").check()
    with page.expect_download():
        button(page, "Download resized copies").click()
    expect(page.locator("#toast")).to_contain_text("Downloading 9 photos. Left out red-0.jpg")
