import pytest
from playwright.sync_api import expect

from testkit.builders import write_photo
from testkit.faces import store_faces
from tests.browser import serious_violations

FACES = ["ann bob", "ann", "? ann", "bob ann", "bob", ""]


@pytest.fixture
def site(bare):
    for number in range(len(FACES)):
        write_photo(bare.folder / f"{number}.jpg", number)
    bare.index()
    store_faces(bare.storage, {bare.photo(str(n)): faces for n, faces in enumerate(FACES)})
    assert bare.client.post("/api/people/find").status_code == 200
    return bare.index()


def test_the_page_offers_to_find_faces_and_to_forget_them(site):
    site.client.post("/people/find", data={"faces": "0"})
    assert "Find faces" in site.index().client.get("/people").text
    assert site.client.get("/api/people").json["status"]["faces"] == 0


def test_the_twin_lists_groups_and_then_people(site):
    groups = site.client.get("/api/people").json["groups"]
    assert [group["photos"] for group in groups] == [4, 3]
    site.client.post("/api/people/name", json={"group": groups[1]["id"], "name": "<b>Bob"})
    page = site.client.get("/api/people").json
    assert [(each["name"], each["photos"]) for each in page["people"]] == [("<b>Bob", 3)]
    assert "<b>" not in site.client.get("/people").text
    crop = site.client.get(page["people"][0]["face"]["crop"])
    assert crop.mimetype == "image/jpeg"
    again = site.client.get(crop.request.path, headers={"If-None-Match": crop.headers["ETag"]})
    assert again.status_code == 304
    assert site.client.get(f"/people/groups/{groups[1]['id']}").status_code == 404


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"name": "Ann"}, 400),
        ({"face": 256, "name": " "}, 400),
        ({"face": 256, "name": "Ann;Bob"}, 400),
        ({"face": 300, "name": "Ann"}, 404),
        ({"group": 2**30, "name": "Ann"}, 404),
    ],
)
def test_bad_naming_is_refused_and_changes_nothing(site, fields, status):
    assert site.client.post("/api/people/name", json=fields).status_code == status
    assert site.library.edits() == []


def test_naming_hiding_and_correcting_in_a_browser(site, visit):
    page = visit(site.app, "/people")
    assert serious_violations(page) == []
    page.get_by_label("Who is this?").first.fill("Ann")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Ann 4 photos")).to_be_visible()
    page.get_by_role("button", name="Hide").click()
    expect(page.get_by_text("No other face recurs.")).to_be_visible()

    page.goto(f"/photos/{site.photo('0')}")
    page.get_by_role("link", name="Faces").click()
    expect(page.locator("#outlines text")).to_have_text(["Ann", "2"])
    assert serious_violations(page) == []
    page.get_by_label("Someone else").fill("Cat")
    page.keyboard.press("Enter")
    expect(page.locator("#outlines text")).to_have_text(["Cat", "2"])
    assert site.user_tags("0") == {"Cat"}


def test_a_name_with_several_faces_to_choose_from_asks_which(site, visit):
    site.post("/edits/add", photo=site.photo("0"), tag="People|Cat")
    page = visit(site.index().app, "/people")
    page.get_by_role("link", name="Which face?").click()
    expect(page.locator("#outlines text")).to_have_text(["Cat?", "Cat?"])
    page.get_by_role("button", name="Confirm Cat").last.click()
    expect(page.locator("#outlines text")).to_have_text(["1", "Cat"])
    page.goto("/people")
    expect(page.get_by_role("link", name="Which face?")).to_have_count(0)
