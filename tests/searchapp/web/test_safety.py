import io
import os
import re
import sys
import zipfile

import lxml.html
import pytest

from searchapp.web.app import create_app
from searchapp.web.security import UPLOAD_LIMIT
from tests.builders import write_photo

MARKUP = ["<script>alert(1)</script>", '"><img src=x>', "{{ 7*7 }}", "=1+1"]


def some_address(rule):
    return re.sub(r"<any\((\w+).*?>|<.*?>", lambda match: match[1] or "1", rule.rule)


@pytest.fixture
def locked(shared_site):
    return create_app(shared_site.library, shared_site.indexing, token="sesame").test_client()


@pytest.mark.parametrize("host", ["localhost", "localhost:8420", "127.0.0.1:8420", "[::1]:8420"])
def test_loopback_names_are_answered(shared_site, host):
    assert shared_site.client.get("/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["photos.example", "localhost.example", "127.0.0.1.example", "["])
def test_other_host_names_are_refused(shared_site, host):
    response = shared_site.client.get("/api/search", headers={"Host": host})
    assert response.status_code in (400, 403)
    assert "red-0" not in response.text


def test_without_a_token_other_computers_are_refused(shared_site):
    response = shared_site.client.get("/", environ_base={"REMOTE_ADDR": "192.0.2.7"})
    assert response.status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://photos.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_cannot_edit(shared_site, headers):
    form = {"photo": shared_site.photo("red-0"), "tag": "planted"}
    assert shared_site.client.post("/edits/add", data=form, headers=headers).status_code == 403
    assert shared_site.user_tags("red-0") == {"red"}


@pytest.mark.parametrize(("use", "status"), [("document", 200), ("image", 403), ("iframe", 403)])
def test_another_site_may_link_to_a_photo_but_not_embed_it(shared_site, use, status):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": use}
    assert shared_site.client.get("/photos/1/thumbnail", headers=headers).status_code == status


def test_a_form_never_sends_the_browser_on_to_another_site(bare):
    write_photo(bare.folder / "a.jpg")
    form, headers = {"photo": bare.index().photo("a"), "tag": "x"}, {"Referer": "http://a.example/"}
    assert bare.client.post("/edits/add", data=form, headers=headers).location == "/"


def test_every_route_but_the_style_sheets_needs_the_token(locked):
    for rule in locked.application.url_map.iter_rules():
        if rule.endpoint != "static":
            path = some_address(rule)
            method = "POST" if "POST" in rule.methods else "GET"
            response = locked.open(path, method=method, query_string={"token": "wrong"})
            assert response.status_code == 401, rule


def test_the_token_moves_from_the_address_into_a_cookie(locked):
    response = locked.get("/search?q=red&token=sesame", base_url="http://nas.example")
    assert response.location == "/search?q=red"
    assert "HttpOnly" in response.headers["Set-Cookie"]
    assert locked.get(response.location, base_url="http://nas.example").status_code == 200


def test_a_script_may_send_the_token_as_a_bearer(locked):
    assert locked.get("/api/search", headers={"Authorization": "Bearer sesame"}).json["total"] == 42


def test_nothing_changes_on_get(shared_site):
    def everything():
        files = {path: path.stat().st_mtime_ns for path in shared_site.folder.rglob("*")}
        return list(shared_site.storage.catalogue.connection.iterdump()), files

    before = everything()
    edit = {"photo": 1, "tag": "x", "name": "x", "into_id": 2, "spread": "never", "edit": 1}
    for rule in shared_site.app.url_map.iter_rules():
        path = some_address(rule)
        shared_site.client.get(path, query_string=edit).close()
    assert everything() == before


@pytest.mark.parametrize("path", ["/", "/api/search", "/missing", "/photos/1/thumbnail"])
def test_every_answer_carries_the_content_security_policy(shared_site, path):
    policy = shared_site.client.get(path).headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';")
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    "path", ["{}/../pyproject.toml", "{}/%2e%2e/README.md", "/photos/red-0.jpg"]
)
def test_files_are_not_served_by_path(shared_site, path):
    assert shared_site.client.get(path.format(shared_site.app.static_url_path)).status_code == 404


def test_an_upload_beyond_the_limit_is_refused_unread(shared_site):
    response = shared_site.client.post(
        "/api/search/image",
        content_type="multipart/form-data; boundary=x",
        environ_overrides={"CONTENT_LENGTH": str(UPLOAD_LIMIT + 1)},
    )
    assert response.status_code == 413
    assert "200 MB" in response.json["error"]


@pytest.mark.parametrize("name", MARKUP)
def test_a_tag_that_looks_like_code_stays_text(bare, name):
    write_photo(bare.folder / "a.jpg", tags=[name])
    photo, tag = bare.index().photo("a"), bare.tag(name)
    query = bare.get(f"/tags/{tag}")["tag"]["query"]
    assert bare.find(query) == ["a"]
    for path in "/", "/search", f"/photos/{photo}", "/tags", f"/tags/{tag}", f"/review/{tag}":
        response = bare.client.get(path, query_string={"q": query} if path == "/search" else {})
        page = lxml.html.fromstring(response.text)
        assert name in page.text_content() + "".join(page.xpath("//@alt")), path
        assert not page.xpath("//body//script | //img[@src='x']"), path


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such file names")
def test_a_file_name_that_is_not_text_works_everywhere(bare):
    file = write_photo(bare.folder / os.fsdecode(b'caf\xe9/\xff"\r\n..\\x.jpg'), 1)
    write_photo(bare.folder / "plain/a.jpg", 2)
    photo = bare.index().photo("x.jpg")

    page = lxml.html.fromstring(bare.client.get(f"/photos/{photo}").text)
    (folder_link,) = page.xpath("//dt[.='Folder']/following-sibling::dd/a/@href")
    assert [each["id"] for each in bare.client.get(f"/api{folder_link}").json["photos"]] == [photo]
    assert bare.client.get(folder_link).status_code == 200
    assert bare.post("/selection/paths", photo=photo)["paths"] == [str(file)]
    with bare.client.get(f"/photos/{photo}/original") as download:
        assert download.headers["Content-Disposition"] == "attachment; filename=____.._x.jpg"
    zipped = bare.client.post("/selection/download", data={"photo": photo}).data
    assert zipfile.ZipFile(io.BytesIO(zipped)).namelist() == ["____.._x.jpg"]
