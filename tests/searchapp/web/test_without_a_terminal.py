"""Setting a library up, and taking photos out of it, from the pages."""

import io
import zipfile

import lxml.html
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD

from indexer.photos.read import read_facts
from searchapp.web.app import create_app
from testkit.builders import write_photo, xmp


def submit(owner, page, address, **fields):
    """Post a form as a browser does, and return the page that it ends on."""
    here = {"Referer": f"http://localhost{page}"}
    response = owner.client.post(address, data=fields, headers=here, follow_redirects=True)
    assert response.status_code == 200
    return response


def test_folders_are_browsed_added_and_narrowed(owner):
    for name in ("a.jpg", "Screenshots/b.jpg", ".hidden/c.jpg"):
        write_photo(owner.photos / name, len(name))
    assert 'action="/library/folders"' in owner.client.get("/").text
    inside = owner.get("/library/folders", path=owner.photos)["inside"]
    assert [folder["name"] for folder in inside] == ["Screenshots"]
    owner.post("/library/folders", path=f' "{owner.photos}" ')
    assert "already" in owner.post("/library/folders", path=str(owner.photos))["message"]
    owner.post("/library/options", features="hsv", starter="off")
    owner.post("/library/folders/1", exclude="Screenshots\r\n\r\n*.png")
    owner.run("index", "--workers=0")
    status = owner.get("/library")
    assert (list(owner.find("")), status["options"]["starter"]) == (["a"], "off")
    assert status["folders"][0]["exclude"] == ["Screenshots", "*.png"]


def test_the_speed_of_indexing_can_be_put_back_to_its_default(bare):
    for choice, stored in ("1", True), ("0", False), ("default", None):
        bare.post("/library/options", fast=choice, faces="default")
        assert bare.get("/library")["options"]["fast"] == choice
        assert bare.library.options()["fast"] is stored


@pytest.mark.parametrize("token", [None, "secret"])
def test_the_servers_folders_are_closed_to_another_computer_without_the_token(bare, token):
    client = create_app(bare.library, token=token).test_client()
    elsewhere = {
        "environ_base": {"REMOTE_ADDR": "192.0.2.7"},
        "query_string": {"path": bare.folder},
    }
    for request in client.get, client.post:
        assert request("/api/library/folders", **elsewhere).status_code == (401 if token else 403)
    assert bare.library.folders() == []


@pytest.mark.parametrize(
    ("page", "address", "field", "typed", "why"),
    [
        ("/library", "/library/folders", "path", "/no/such <place>", "is not a folder"),
        ("/library", "/library/folders", "path", "Pictures", "whole path"),
        ("/library", "/library/sidecars", "copies", "{photos}/out", "inside a photo folder"),
        ("/tags/1", "/tags/1/rename", "name", "sky", "already exists"),
        ("/tags/1", "/tags/1/merge", "into", "nothing", "no tag called"),
        ("/tags", "/tags/merge", "into", "nothing", "no tag called"),
        ("/photos/1", "/edits/add", "tag", " | ", "needs a name"),
        ("/search", "/edits/add", "tag", "dog", "Select at least one photo"),
    ],
)
def test_a_refused_form_comes_back_filled_in_with_the_reason(
    owner, page, address, field, typed, why
):
    owner.start_with(a=["cat"], b=["sky"])
    typed = typed.format(photos=owner.photos)

    def form_in(response):
        forms = lxml.html.fromstring(response.text).forms
        return next(form for form in forms if form.action == address and field in form.fields)

    fields = dict(form_in(owner.client.get(page)).form_values()) | {field: typed}
    response = submit(owner, page, address, **fields, **({"tag_id": 1} if page == "/tags" else {}))
    assert response.request.path == page
    form = form_in(response)
    assert (form.fields[field], why in form.text_content()) == (typed, True)
    assert response.text.count(why) == 1
    assert why not in owner.client.get(page).text


def test_teach_refuses_a_name_before_the_examples_are_picked(shared_site):
    page = lxml.html.fromstring(shared_site.client.get("/teach?tag=cat;dog").text)
    assert "Give one tag" in page.get_element_by_id("refusal").text
    assert page.get_element_by_id("teach-tag").value == "cat;dog"
    assert not page.find_class("tile")


def test_undoing_a_taught_tag_leaves_its_review_for_the_list_of_tags(owner):
    owner.start_with(a=["cat"])
    taught = owner.post("/teach", photo=1, tag="Skua")
    response = submit(owner, taught["location"], "/edits/undo", edit=taught["edit"])
    assert (response.request.path, "Undone." in response.text) == ("/review", True)


def test_a_backup_is_restored_from_the_page_and_that_is_undone(owner):
    owner.start_with(a=["cat"])
    edit = owner.edit("add", "boat", "a")
    backup = owner.client.get("/library/backup").data
    owner.undo(edit)
    refused = submit(owner, "/library", "/library/restore", backup=(io.BytesIO(b"no"), "a.json"))
    assert "not a tagfill backup" in refused.text
    submit(owner, "/library", "/library/restore", backup=(io.BytesIO(backup), "a.json"))
    assert owner.user_tags() == {"a": {"cat", "boat"}}
    owner.undo(owner.get("/edits")["edits"][0]["id"])
    assert owner.user_tags() == {"a": {"cat"}}


def test_tagged_copies_are_written_from_the_page(owner, tmp_path):
    owner.start_with(a=[])
    owner.edit("add", "boat", "a")
    job = owner.post("/library/sidecars", copies=str(tmp_path / "out"))["job"]
    while job["running"]:
        job = owner.get("/library/sidecars")["job"]
    assert read_facts(str(tmp_path / "out/photos/a.jpg")).keywords["file"] == (("boat",),)
    assert list(owner.photos.glob("*.xmp")) == []


@pytest.fixture
def travelled(owner):
    """`a` is on its side and has a position, `b` can no longer be read, and `c` is no cat."""
    owner.photos.mkdir()
    exif = Image.Exif()
    exif[0x0112] = 6
    exif.get_ifd(IFD.Exif)[0x9003] = "2020:01:31 12:00:00"
    exif.get_ifd(IFD.GPSInfo).update(
        {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (48, 8, 0)}
        | {GPS.GPSLongitudeRef: "E", GPS.GPSLongitude: (11, 34, 0)}
    )
    Image.new("RGB", (400, 200)).save(owner.photos / "a.png", exif=exif)
    (owner.photos / "a.png.xmp").write_bytes(xmp(["Pets|cat"]))
    owner.start_with(b=["Pets|cat"], c=["sky"])
    owner.edit("add", "mine", "a")
    assert [photo["latitude"] is not None for photo in owner.exported()].count(True) == 1
    (owner.photos / "b.jpg").write_bytes(b"spoilt")
    return owner


def assert_is_resized(path):
    facts = read_facts(str(path))
    assert set(facts.keywords["file"]) == {("Pets", "cat"), ("mine",)}
    details = facts.details
    assert (details.width, details.height, details.taken) == (50, 100, "2020-01-31T12:00:00")
    assert details.latitude is None


def test_a_selection_downloads_resized_and_says_what_it_left_out(travelled, tmp_path):
    selection = {"all": 1, "q": "user:cat", "size": 100}
    response = travelled.client.post("/selection/download", data=selection)
    with zipfile.ZipFile(io.BytesIO(response.data)) as archive:
        assert sorted(archive.namelist()) == ["a.png.jpg", "missing.txt"]
        assert b"b.jpg: " in archive.read("missing.txt")
        assert_is_resized(archive.extract("a.png.jpg", tmp_path))


def test_export_takes_only_a_querys_photos_in_every_format(travelled, tmp_path):
    export = "export", "--query=user:cat"
    assert len(travelled.run(*export).splitlines()) == 2
    assert len(travelled.run(*export, "--format=csv").splitlines()) == 3
    assert travelled.run("export", "--query=user:nothing") == ""
    travelled.run("export", "--query=user:sky", "--format=xmp")
    assert sorted(path.name for path in travelled.photos.glob("*.xmp")) == [
        "a.png.xmp",
        "c.jpg.xmp",
    ]

    resize = (*export, "--copies", tmp_path / "out", "--size=100")
    assert f"Left out {travelled.photos / 'b.jpg'}" in travelled.run(*resize, code=1)
    (copy,) = (tmp_path / "out/photos").iterdir()
    assert_is_resized(copy)
    assert "1 unchanged" in travelled.run(*resize, code=1)
    theirs = write_photo(copy).read_bytes()
    assert "another file is already there" in travelled.run(*resize, code=1)
    assert copy.read_bytes() == theirs


def test_the_library_pages_counts_follow_every_change(owner):
    def counts():
        status = owner.get("/library")
        return status["photos"], status["tagged"], [each["photos"] for each in status["folders"]]

    owner.start_with(a=["cat"], b=[])
    assert counts() == (2, 1, [2])
    owner.edit("add", "boat", "b")
    assert counts() == (2, 2, [2])
    write_photo(owner.photos / "trip/c.jpg", 7)
    write_photo(owner.photos / "trip 2/d.jpg", 8)
    (owner.photos / "a.jpg").unlink()
    owner.index(owner.photos / "trip")
    assert (counts(), owner.get("/library")["pending"]) == ((3, 1, [3, 1]), 0)
    owner.post("/library/options", features="rgb")
    assert owner.get("/library")["pending"] == 3


def test_lightrooms_catalogue_is_mentioned_until_one_of_its_files_has_a_keyword(owner):
    def saved_by_lightroom(name, tags):
        exif = Image.Exif()
        exif[0x0131] = "Adobe Photoshop Lightroom Classic"
        Image.new("RGB", (8, 8)).save(owner.photos / name, exif=exif, xmp=xmp(tags))
        owner.index()
        return any("Lightroom" in note for note in owner.get("/library")["notes"])

    owner.start_with(a=["cat"])
    assert (saved_by_lightroom("b.jpg", []), saved_by_lightroom("c.jpg", ["sky"])) == (True, False)
