import io
import json
import zipfile

import pytest

from tests.builders import write_photo


def test_a_form_edits_without_javascript_and_offers_undo(site):
    form = {"photo": site.photo("red-0"), "tag": "Boats|Skua; harbour"}
    back = {"Referer": "http://localhost/search?q=red"}
    page = site.client.post("/edits/add", data=form, headers=back, follow_redirects=True)
    assert page.request.full_path == "/search?q=red"
    assert site.user_tags("red-0") == {"red", "Boats", "Boats|Skua", "harbour"}
    edit = page.text.partition('name="edit" value="')[2].partition('"')[0]
    site.client.post("/edits/undo", data={"edit": edit})
    assert site.user_tags("red-0") == {"red"}


def test_an_edit_shows_in_the_very_next_search(site):
    done = site.post("/edits/reject", photo=site.photo("red-12"), tag_id=site.tag("red"))
    assert "red-12" not in site.find("tag:red")
    site.post("/edits/undo", edit=done["edit"])
    assert "red-12" in site.find("tag:red")


def test_all_results_of_a_query_can_be_tagged_at_once(site):
    site.post("/edits/add", all=True, q="folder:blue date:2019", tag="early")
    assert set(site.find("user:early")) == {f"blue-{number}" for number in range(0, 14, 2)}


def test_a_bare_name_adds_the_tag_that_has_it_and_makes_no_twin(site):
    site.post("/edits/add", photo=site.photo("red-0"), tag="Pets|Rex")
    assert "Pets › Rex" in site.post("/edits/add", photo=site.photo("red-1"), tag="rex")["message"]
    assert site.user_tags("red-1") == {"red", "Pets", "Pets|Rex"}


def test_a_tag_is_rejected_by_its_own_name_unless_that_is_ambiguous(bare):
    write_photo(bare.folder / "a.jpg", tags=["People|Rose", "Flowers|Rose", "People|Anna"])
    photo = bare.index().photo("a")
    bare.post("/edits/reject", photo=photo, tag="anna")
    assert "People|Anna" not in bare.user_tags("a")
    assert "Flowers|Rose" in bare.post("/edits/reject", 400, photo=photo, tag="rose")["error"]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/edits/add", {"tag": "x"}, 400),
        ("/edits/add", {"photo": 1, "tag": " | "}, 400),
        ("/edits/add", {"photo": 1, "tag": "x" * 5000}, 400),
        ("/edits/add", {"photo": "one", "tag": "x"}, 400),
        ("/edits/add", {"photo": [[1]], "tag": "x"}, 400),
        ("/edits/add", {"photo": [1, 9999], "tag": "x"}, 404),
        ("/edits/reject", {"photo": 1, "tag": "unheard of"}, 404),
        ("/edits/undo", {"edit": 9999}, 404),
        ("/teach", {"photo": 1, "tag": "one; two"}, 400),
        ("/tags/1/rename", {"name": ""}, 400),
        ("/tags/1/merge", {"into_id": 1}, 400),
        ("/tags/1/spread", {"spread": "sometimes"}, 400),
        ("/library/folders/99/remove", {}, 404),
    ],
)
def test_a_bad_edit_gets_a_message_and_changes_nothing(shared_site, path, body, status):
    before = list(shared_site.storage.catalogue.connection.iterdump())
    assert shared_site.post(path, status, **body)["error"]
    assert list(shared_site.storage.catalogue.connection.iterdump()) == before


@pytest.mark.parametrize("body", ["{", "[1]", "[" * 100_000], ids=["cut", "list", "deep"])
def test_a_body_that_is_no_json_object_gets_a_message(shared_site, body):
    response = shared_site.client.post("/api/edits/add", data=body, content_type="application/json")
    assert (response.status_code, response.json["status"]) == (400, 400)


def test_answered_and_skipped_questions_are_not_asked_again(site):
    def asked(**query):
        return [
            photo["id"] for photo in site.get(f"/review/{site.tag('red')}", **query)["questions"]
        ]

    yes, no, skipped, *_ = asked()
    site.post("/edits/add", photo=yes, tag_id=site.tag("red"))
    site.post("/edits/reject", photo=no, tag_id=site.tag("red"))
    assert asked(skip=skipped)
    assert not {yes, no, skipped} & set(asked(skip=skipped))


def test_a_rename_outlasts_a_rescan_and_never_merges_by_accident(site):
    assert "Merge" in site.post(f"/tags/{site.tag('red')}/rename", 400, name="Blue")["error"]
    site.post(f"/tags/{site.tag('red')}/rename", name="Colours|Scarlet")
    write_photo(site.folder / "late.jpg", 999, tags=["red"])
    assert site.index().user_tags("late") == {"Colours", "Colours|Scarlet"}
    names = [tag["name"] for tag in site.get("/tags", sort="name")["tags"]]
    assert names == ["blue", "Colours", "Scarlet", "green"]


def test_a_stopped_tag_stays_only_where_the_owner_put_it(site):
    site.post(f"/tags/{site.tag('red')}/spread", spread="never")
    tag = site.get(f"/tags/{site.tag('red')}")["tag"]
    assert (tag["spreads"], tag["user"], tag["machine"]) == (False, 10, 0)
    site.post(f"/tags/{site.tag('red')}/spread", spread="auto")
    assert site.index().get(f"/tags/{site.tag('red')}")["tag"]["machine"] == 4


def test_completed_tag_names_can_be_typed_back(bare):
    write_photo(bare.folder / "a.jpg", 1, tags=["Pets|Rex; the dog"])
    write_photo(bare.folder / "b.jpg", 2)
    (completion,) = bare.index().get("/tags/complete", q="park; re")["completions"]
    bare.post("/edits/add", photo=bare.photo("b"), tag=completion["text"])
    assert bare.user_tags("b") == {"park", "Pets", "Pets|Rex; the dog"}


def test_a_download_keeps_namesakes_apart_and_lists_what_is_missing(bare):
    files = [write_photo(bare.folder / f"{n}/IMG.jpg", n) for n in range(3)]
    bare.index()
    files.pop().unlink()
    response = bare.client.post("/selection/download", data={"all": 1})
    with zipfile.ZipFile(io.BytesIO(response.data)) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    assert "IMG.jpg" in contents.pop("missing.txt").decode()
    assert sorted(contents.values()) == sorted(file.read_bytes() for file in files)


def test_a_dry_run_writes_no_sidecar_and_a_real_one_does(bare):
    write_photo(bare.folder / "a.jpg")
    bare.post("/edits/add", photo=bare.index().photo("a"), tag="harbour")

    def created(**options):
        job = bare.post("/library/sidecars", **options)["job"]
        while job["running"]:
            job = bare.get("/library/sidecars")["job"]
        return job["counts"]["created"]

    assert created(dry_run=True) == 1
    assert not list(bare.folder.glob("*.xmp"))
    assert created() == 1
    assert b"harbour" in next(bare.folder.glob("*.xmp")).read_bytes()


def test_a_backup_holds_the_decisions(bare):
    write_photo(bare.folder / "a.jpg")
    bare.post("/edits/add", photo=bare.index().photo("a"), tag="harbour")
    response = bare.client.get("/library/backup")
    assert response.headers["Content-Disposition"].startswith("attachment")
    assert json.loads(response.text)["photos"][0]["user"] == [["harbour"]]


def test_removing_a_folder_deletes_no_file(bare):
    file = write_photo(bare.folder / "a.jpg")
    (folder,) = bare.index().get("/library")["folders"]
    bare.post(f"/library/folders/{folder['id']}/remove")
    assert bare.find("") == []
    assert file.exists()


def test_skipped_files_are_listed_with_their_reasons(bare):
    (bare.folder / "broken.jpg").write_bytes(b"not a picture")
    (problem,) = bare.index().get("/library")["problems"]
    assert problem["path"].endswith("broken.jpg")
    assert problem["reason"] in bare.client.get("/library").text


def test_a_tags_page_offers_to_let_tagfill_judge_only_once_it_was_overruled(site):
    address = f"/tags/{site.tag('red')}"
    assert 'name="spread" value="auto"' not in site.client.get(address).text
    site.post(f"{address}/spread", spread="never")
    assert 'name="spread" value="auto"' in site.client.get(address).text
