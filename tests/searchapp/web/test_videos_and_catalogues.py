import pytest
from playwright.sync_api import expect

from testkit.catalogues import lightroom
from testkit.videos import write_clip
from tests.browser import serious_violations
from tests.builders import write_photo


@pytest.fixture
def films(bare):
    write_clip(bare.folder / "plays.webm", "red", "green", "blue")
    write_clip(bare.folder / "camcorder.avi", "blue", "red")
    return bare.index()


def test_a_video_is_served_in_ranges_of_a_bounded_length(films, monkeypatch):
    monkeypatch.setattr("searchapp.web.views.images._MAX_RANGE", 100)
    data, address = (films.folder / "plays.webm").read_bytes(), films.photo("plays.webm")
    for asked, given in (
        ("5-9", data[5:10]),
        ("50-", data[50:150]),
        (f"{len(data) - 3}-", data[-3:]),
    ):
        headers = {"Range": f"bytes={asked}"}
        with films.client.get(f"/photos/{address}/video", headers=headers) as response:
            assert (response.status_code, response.data) == (206, given)


def test_the_viewer_plays_and_seeks_or_offers_the_frames_and_the_file(visit, films):
    page = visit(films.app)
    tile = page.locator(f".tile[data-photo='{films.photo('plays.webm')}']")
    expect(tile).to_contain_text("0:06")
    tile.locator(".picture").click()
    video = page.locator("video")
    video.evaluate("async (video) => { video.muted = true; await video.play(); video.pause(); }")
    seek = """(video) => new Promise((done) => {
        video.onseeked = () => done(video.currentTime);
        video.currentTime = 4;
    })"""
    assert video.evaluate(seek) == 4
    page.get_by_role("button", name="Close").first.click()
    expect(video).to_have_count(0)

    page.goto(f"/photos/{films.photo('camcorder.avi')}")
    expect(page.get_by_role("link", name="Download camcorder.avi")).to_be_visible()
    expect(page.get_by_alt_text("Frames of")).to_have_js_property("naturalWidth", 128)
    assert serious_violations(page) == []


def test_a_catalogue_on_offer_is_read_and_dropped_from_the_library_page(bare):
    write_photo(bare.folder / "a.jpg")
    lightroom(bare.folder / "<b>.lrcat", bare.folder, {"a.jpg": None})
    (offered,) = bare.index().get("/library")["catalogues"]
    assert "&lt;b&gt;.lrcat" in bare.client.get("/library").text
    bare.post(f"/library/catalogues/{offered['id']}/follow")
    assert "Animals|dog" in bare.index().user_tags("a")
    assert "1 of 1 photo matched" in bare.client.get("/library").text
    bare.post(f"/library/catalogues/{offered['id']}/forget")
    assert bare.index().user_tags("a") == set()
    bare.post("/library/catalogues/999/follow", status=404)
