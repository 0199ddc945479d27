import io
import shutil

import lxml.html
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.builders import write_photo


def document(response):
    return lxml.html.fromstring(response.text)


def test_every_page_has_a_json_twin(shared_site):
    for address in shared_site.pages():
        page, twin = shared_site.client.get(address), shared_site.client.get(f"/api{address}")
        assert (page.status_code, page.mimetype) == (200, "text/html"), address
        assert (twin.status_code, twin.mimetype) == (200, "application/json"), address
        assert len(document(page).findall(".//h1")) == 1, address


def test_no_page_has_a_broken_link(shared_site):
    links = {
        link.partition("#")[0]
        for address in shared_site.pages()
        for _, attribute, link, _ in document(shared_site.client.get(address)).iterlinks()
        if not attribute.endswith("action")
    }
    assert all(link.startswith("/") for link in links - {""}), "nothing loads from another host"
    for link in links - {""}:
        with shared_site.client.get(link) as response:
            assert response.status_code == 200, link


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("/", "No photos yet"),
        ("/search?q=cat", "No photos match"),
        ("/review", "Nothing to review yet"),
        ("/teach?tag=cat", "No photos to pick from"),
        ("/tags", "No tags yet"),
        ("/topics", "No topics yet"),
        ("/library", "Add a folder"),
    ],
)
def test_an_empty_library_says_so(bare, address, words):
    assert words in bare.client.get(address).text


def test_search_finds_untagged_photos_after_the_tagged_ones(shared_site):
    found = shared_site.find("red")
    assert set(found[:10]) == {f"red-{number}" for number in range(10)}
    assert set(shared_site.find("machine:red")) == {f"red-{number}" for number in range(10, 14)}


def test_pages_of_results_join_up(shared_site):
    pages = [shared_site.find("", limit=16, page=number) for number in (1, 2, 3, 4)]
    assert [len(page) for page in pages] == [16, 16, 10, 0]
    assert [name for page in pages for name in page] == shared_site.find("")


def test_sorting_by_date_puts_the_newest_first(shared_site):
    dates = [photo["taken"] for photo in shared_site.get("/search", q="red", sort="date")["photos"]]
    assert dates == sorted(dates, reverse=True)


@pytest.mark.parametrize(("query", "kind"), [("red OR blue", "folders"), ("red", "sources")])
def test_each_facet_leaves_as_many_photos_as_it_says(shared_site, query, kind):
    facets = shared_site.get("/search", q=query)["facets"]
    assert len(facets[kind]) == 2
    for facet in (facet for each in facets.values() for facet in each):
        assert shared_site.get("/search", q=facet["query"])["total"] == facet["count"]


def test_a_malformed_query_gets_a_message_that_points_at_the_fault(shared_site):
    page = shared_site.client.get("/search?q=red (blue")
    assert page.status_code == 400
    assert document(page).findtext(".//mark") == "("
    assert document(page).get_element_by_id("query").value == "red (blue"
    assert shared_site.client.get("/api/search?q=red (blue").json["position"] == 4


@given(
    path=st.sampled_from(["/search", "/tags", "/review", "/teach", "/review/1", "/tags/1/merge"]),
    name=st.sampled_from(
        ["q", "page", "limit", "sort", "min_confidence", "stack", "skip", "asking", "tag", "into"]
    ),
    value=st.text(max_size=12) | st.sampled_from(["-1", "0", "nan", "inf", "9" * 30, "999", ","]),
)
def test_no_parameter_causes_a_server_error(shared_site, path, name, value):
    assert shared_site.client.get(path, query_string={name: value}).status_code in (200, 400, 404)


@pytest.mark.parametrize(
    "path", ["/photos/{}", "/photos/{}/similar", "/photos/1/why/{}", "/tags/{}", "/review/{}"]
)
@pytest.mark.parametrize("unknown", [0, 9999, 10**30])
def test_an_unknown_id_is_not_found(shared_site, path, unknown):
    assert shared_site.client.get(path.format(unknown)).status_code == 404
    assert "error" in shared_site.client.get(f"/api{path.format(unknown)}").json


def test_a_photo_tells_user_tags_from_machine_tags(shared_site):
    def best(name):
        tag = shared_site.get(f"/photos/{shared_site.photo(name)}")["tags"][0]
        return tag["name"], tag["source"], tag["confidence"] < 1

    assert best("red-0") == ("red", "user", False)
    assert best("red-12") == ("red", "machine", True)


def test_why_shows_tagged_neighbours(shared_site):
    why = shared_site.get(f"/photos/{shared_site.photo('red-12')}/why/{shared_site.tag('red')}")
    assert why["shares"]
    assert {photo["name"].partition("-")[0] for photo in why["neighbours"]} == {"red"}


def test_an_uploaded_image_finds_photos_like_it(shared_site, tmp_path):
    image = write_photo(tmp_path / "query.jpg", 999, colour="green").read_bytes()
    found = shared_site.client.post("/api/search/image", data={"image": (io.BytesIO(image), "q")})
    assert all(photo["name"].startswith("green") for photo in found.json["photos"][:10])


def test_an_upload_that_is_no_image_gets_a_message(shared_site):
    upload = {"image": (io.BytesIO(b"some words"), "notes.txt")}
    response = shared_site.client.post("/search/image", data=upload)
    assert response.status_code == 400
    assert "notes.txt" in response.text


def test_a_burst_is_stacked_unless_asked_otherwise(bare):
    for frame in range(3):
        taken = f"2020:01:01 12:00:0{frame}"
        write_photo(bare.folder / f"{frame}.jpg", 1, taken=taken, size=(96 + frame, 64))
    bare.index()
    assert [len(photo["burst"]) for photo in bare.get("/search")["photos"]] == [2]
    assert len(bare.get("/search", stack=0)["photos"]) == 3


@pytest.mark.parametrize("name", ["scan.tif", "phone.heic"])
def test_any_format_is_previewed_as_a_jpeg_and_downloaded_as_it_is(bare, name):
    pillow_heif.register_heif_opener()
    Image.new("RGB", (900, 600), "teal").save(original := bare.folder / name)
    photo = bare.index().photo(name)
    preview = Image.open(io.BytesIO(bare.client.get(f"/photos/{photo}/preview").data))
    assert (preview.format, preview.size) == ("JPEG", (900, 600))
    with bare.client.get(f"/photos/{photo}/original") as download:
        assert download.data == original.read_bytes()


def test_a_missing_thumbnail_is_made_on_request(bare):
    write_photo(bare.folder / "a.jpg")
    shutil.rmtree(bare.index().storage.root / "thumbnails")
    thumbnail = bare.client.get(bare.get("/")["photos"][0]["thumbnail"])
    assert Image.open(io.BytesIO(thumbnail.data)).size == (96, 64)


def test_an_offline_photo_stays_findable_and_says_so(bare):
    write_photo(bare.folder / "a.jpg", tags=["boat"])
    photo = bare.index().photo("a")
    bare.folder.rename(bare.folder.with_name("unplugged"))
    bare.index()
    assert "Offline" in bare.client.get("/search?q=boat").text
    assert "Offline" in bare.client.get(f"/photos/{photo}").text
    assert bare.client.get(f"/photos/{photo}/preview").mimetype == "image/jpeg"
    assert "cannot be reached" in bare.client.get(f"/photos/{photo}/original").text
