import re
import threading

import pytest
from playwright.sync_api import expect

from tests.browser import serious_violations
from tests.builders import write_photo


def tile(page, site, name):
    return page.locator(f"main .tile[data-photo='{site.photo(name)}']").first


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def expect_message(page, words):
    expect(page.locator("#toast")).to_contain_text(words)


def test_search_with_completion_then_refine_by_facet(visit, shared_site):
    page = visit(shared_site.app)
    page.keyboard.press("/")
    page.keyboard.type("gre")
    expect(page.get_by_role("option")).to_have_text(["green14"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("14 photos")
    page.get_by_role("link", name="2019 7").click()
    expect(page.locator(".tile")).to_have_count(7)
    expect(page.locator("#query")).to_have_value("green date:2019")


def test_the_lightbox_follows_the_keyboard_and_the_address_follows_it(visit, shared_site):
    page = visit(shared_site.app, "/search?q=red")
    _, second, third, *_ = shared_site.find("red")
    for key in "ArrowRight", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_role("dialog").get_by_role("heading", level=1)).to_have_text(f"{second}.jpg")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("dialog").get_by_role("heading", level=1)).to_have_text(f"{third}.jpg")
    assert page.url.endswith(f"/photos/{shared_site.photo(third)}")
    assert serious_violations(page) == []
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile(r"/search\?q=red$"))
    expect(tile(page, shared_site, third).get_by_role("link")).to_be_focused()


def test_a_rejected_tag_stays_gone_after_reindexing_until_it_is_undone(visit, site):
    page = visit(site.app, "/search?q=tag:red")
    tile(page, site, "red-12").click()
    page.get_by_role("link", name="Why red?").click()
    expect(page.locator("#why .tile").first).to_be_visible()
    button(page, "Reject red").click()
    expect(page.locator(".chip.rejected")).to_have_text("red")

    write_photo(site.folder / "late.jpg", 999, colour="red", tags=["red"])
    site.index()
    elsewhere = page.context.new_page()
    elsewhere.goto("/search?q=tag:red")
    expect(tile(elsewhere, site, "late")).to_be_visible()
    expect(tile(elsewhere, site, "red-12")).to_have_count(0)

    page.keyboard.press("u")
    expect(page.locator(".chip.rejected")).to_have_count(0)
    assert "red-12" in site.index().find("tag:red")


def test_a_tag_is_added_confirmed_and_undone_on_the_photo_page(visit, site):
    page = visit(site.app, f"/photos/{site.photo('red-12')}")
    button(page, "Confirm red").click()
    expect(page.locator(".chip.user")).to_have_text(["red"])
    page.keyboard.press("t")
    page.keyboard.type("<b>bold</b>\n")
    expect(page.locator(".chip.user")).to_have_text(["red", "<b>bold</b>"])
    expect_message(page, "<b>bold</b>")
    button(page, "Undo").click()
    expect(page.locator(".chip.user")).to_have_text(["red"])
    assert site.user_tags("red-12") == {"red"}


def test_review_by_keyboard_and_in_bulk(visit, site):
    red = site.tag("red")
    page = visit(site.app, f"/review/{red}")
    asked = [photo["id"] for photo in site.get(f"/review/{red}")["questions"]]
    for key in "yyun":
        page.keyboard.press(key)
        expect_message(page, {"y": "Added", "u": "Undone", "n": "Rejected"}[key])
    first, second = site.storage.photos.many(asked[:2])
    assert (red in first.user_tags, red in second.rejected) == (True, True)

    button(page, "No to the rest").click()
    expect(page.locator(f".questions [data-photo='{asked[0]}']")).to_have_count(0)
    assert all(red in photo.rejected for photo in site.storage.photos.many(asked[2:]))
    expect(page.locator(".questions .picture").first).to_be_focused()


def test_a_new_tag_is_taught_from_a_few_examples(visit, site):
    page = visit(site.app, "/review")
    page.get_by_role("link", name="Teach a new tag").click()
    page.get_by_label("Name of the tag").fill("Skua")
    button(page, "Pick examples").click()
    page.wait_for_url("**/teach?tag=Skua")
    expect(button(page, "Teach “Skua”")).to_be_disabled()
    for year, numbers in (2019, (0, 2)), (2020, (1, 3)):
        page.get_by_label("Narrow down the photos").fill(f"date:{year}")
        page.keyboard.press("Enter")
        page.wait_for_url(f"**{year}*")
        for number in numbers:
            tile(page, site, f"blue-{number}").click()
    button(page, "Teach “Skua”").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Is this “Skua”?")
    assert len(site.find("user:Skua")) == 4
    expect(page.locator(".questions .caption").first).to_contain_text("blue-")


def test_the_review_tally_catches_up_with_learning(visit, site):
    page = visit(site.app, f"/review/{site.tag('red')}")
    expect(page.locator("#tally")).to_contain_text("4 by tagfill")
    site.post(f"/tags/{site.tag('red')}/spread", spread="never")
    site.index()
    expect(page.locator("#tally")).to_contain_text("0 by tagfill · it does not spread")


def test_a_selection_is_tagged_copied_and_downloaded(visit, site):
    page = visit(site.app, "/search?q=green", permissions=["clipboard-read", "clipboard-write"])
    names = site.find("green")[:3]
    tile(page, site, names[0]).get_by_role("checkbox").check()
    tile(page, site, names[2]).click(modifiers=["Shift"])
    expect(page.locator("output")).to_have_text("3 selected")
    assert serious_violations(page) == []

    button(page, "Copy paths").click()
    expect_message(page, "Copied 3 paths")
    copied = page.evaluate("navigator.clipboard.readText()").splitlines()
    assert copied == [str(site.folder / "green" / f"{name}.jpg") for name in names]
    with page.expect_download() as download:
        button(page, "Download originals").click()
    assert download.value.suggested_filename == "photos.zip"

    page.get_by_label("Tag", exact=True).fill("to print")
    button(page, "Add tag").click()
    expect_message(page, "Added “to print” to 3 photos")
    assert set(site.find('user:"to print"')) == set(names)


def test_two_tags_are_merged(visit, site):
    page = visit(site.app, "/tags")
    page.get_by_role("link", name="green", exact=True).click()
    page.wait_for_url("**/tags/*")
    page.get_by_label("Merge into").press_sequentially("bl")
    page.get_by_role("option", name="blue").click()
    button(page, "Merge").click()
    expect_message(page, "Merged “green” into “blue”")
    expect(page.get_by_role("link", name="20 by you")).to_be_visible()
    assert site.index().user_tags("green-0") == {"blue"}


def test_scrolling_loads_every_page_into_full_uncropped_rows(visit, shared_site):
    page = visit(
        shared_site.app,
        "/search?q=red OR green OR blue&limit=5",
        viewport={"width": 1280, "height": 2000},
    )
    expect(page.locator(".tile")).to_have_count(42)
    boxes = page.locator(".tile").evaluate_all(
        "tiles => tiles.map((tile) => tile.getBoundingClientRect().toJSON())"
    )
    rows = {round(box["top"]): box["right"] for box in boxes}
    assert len({round(right) for right in list(rows.values())[:-1]}) == 1
    for box, photo in zip(
        boxes, shared_site.get("/search", q="red OR green OR blue")["photos"], strict=True
    ):
        ratio = photo["width"] / photo["height"]
        assert box["width"] / box["height"] == pytest.approx(ratio, abs=0.01)


def test_photos_scrolled_far_out_of_sight_stay_selected(visit, site):
    page = visit(site.app, "/search?limit=4", viewport={"width": 390, "height": 600})
    page.evaluate("document.querySelector('.gallery').style.setProperty('--row', '600px')")
    first, *_, last = site.find("")
    tile(page, site, first).get_by_role("checkbox").check()
    while not tile(page, site, last).count():
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
    tile(page, site, last).click()
    expect(tile(page, site, first)).to_have_count(0)
    page.get_by_label("Tag", exact=True).fill("ends")
    button(page, "Add tag").click()
    expect_message(page, "2 photos")
    assert set(site.find("user:ends")) == {first, last}
    page.evaluate("scrollTo(0, 0)")
    expect(tile(page, site, first).get_by_role("checkbox")).not_to_be_checked()


def test_a_burst_unfolds_in_place(visit, bare):
    for frame in range(3):
        taken = f"2020:01:01 12:00:0{frame}"
        write_photo(bare.folder / f"{frame}.jpg", 1, taken=taken, size=(96 + frame, 64))
    page = visit(bare.index().app)
    page.get_by_role("checkbox").first.check()
    expect(page.locator("output")).to_have_text("3 selected")
    page.get_by_role("link", name="+2").click()
    expect(page.locator(".tile:visible :checked")).to_have_count(3)


def test_a_dropped_image_finds_photos_like_it(visit, shared_site):
    page = visit(shared_site.app)
    page.evaluate(
        """async (address) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([await (await fetch(address)).blob()], "dropped.jpg"));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        f"/photos/{shared_site.photo('blue-3')}/original",
    )
    expect(page.get_by_role("heading", level=1)).to_have_text("Photos like dropped.jpg")
    expect(page.locator(".caption").first).to_contain_text("blue-3.jpg")


def test_the_first_run_shows_progress_and_then_the_photos(visit, bare):
    job, finished = bare.indexing.job, threading.Event()
    job.start(lambda _: finished.wait(60) and {})
    job.progress.start("Reading", 42)
    page = visit(bare.app)
    job.progress.advance(7)
    expect(page.locator("main")).to_contain_text("7 of 42 photos")
    bare.fill()
    expect(page.locator(".tile")).to_have_count(42)
    finished.set()
    expect(page.get_by_role("progressbar")).to_have_count(0)


def test_sidecars_are_written_after_a_dry_run_and_a_folder_is_removed(visit, bare):
    write_photo(bare.folder / "a.jpg")
    bare.post("/edits/add", photo=bare.index().photo("a"), tag="harbour")
    page = visit(bare.app, "/library")
    button(page, "Preview").click()
    button(page, "Write 1 sidecar").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sidecars written")
    assert len(list(bare.folder.glob("*.xmp"))) == 1
    page.get_by_role("main").get_by_role("link", name="Library").click()
    page.get_by_role("link", name="Remove").click()
    button(page, "Remove the folder").click()
    expect_message(page, "Removed the folder and its 1 photo.")


def test_searching_and_editing_work_without_javascript(visit, site):
    page = visit(site.app, java_script_enabled=False)
    page.get_by_role("searchbox").fill("red")
    button(page, "Search").click()
    tile(page, site, "red-1").get_by_role("checkbox").check()
    page.get_by_label("Tag", exact=True).fill("plain")
    button(page, "Add tag").click()
    tile(page, site, "red-1").click()
    button(page, "Remove red").click()
    expect_message(page, "Rejected “red”")
    assert site.user_tags("red-1") == {"plain"}
    button(page, "Undo").click()
    expect_message(page, "Undone")
    assert site.user_tags("red-1") == {"plain", "red"}


def test_every_page_is_accessible_and_fits_a_phone(visit, shared_site):
    page = visit(shared_site.app)
    for address in shared_site.pages():
        page.set_viewport_size({"width": 1280, "height": 800})
        page.goto(address)
        assert serious_violations(page) == []
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, address


def test_the_dark_scheme_is_accessible_on_a_phone(visit, shared_site):
    page = visit(shared_site.app, color_scheme="dark", viewport={"width": 390, "height": 800})
    photo, red = shared_site.photo("red-12"), shared_site.tag("red")
    for address in "/search?q=red", f"/photos/{photo}", f"/review/{red}", "/tags", "/library":
        page.goto(address)
        assert serious_violations(page) == []
