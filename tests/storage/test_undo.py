"""Names that change, and edits that are taken back, through commands and routes."""

import pytest

from indexer.api import Library
from testkit.builders import write_photo, xmp

EDITS = {
    "add a new tag": lambda owner: owner.edit("add", "Trips|Rome", "a", "c"),
    "add a known tag": lambda owner: owner.edit("add", "puppy", "a", "b"),
    "reject": lambda owner: owner.edit("reject", "sky", "a", "c"),
    "reject a parent": lambda owner: owner.edit("reject", "Animals", "a"),
    "rename": lambda owner: owner.rename("sky", "heaven"),
    "move": lambda owner: owner.rename("puppy", "Pets|Fido"),
    "merge": lambda owner: owner.merge("puppy", "Animals|dog"),
    "merge a sidecar's": lambda owner: owner.merge("sky", "puppy"),
}


@pytest.fixture
def stocked(owner):
    owner.photos.mkdir()
    (owner.photos / "c.jpg.xmp").write_bytes(xmp(["sky"]))
    owner.start_with(a=["Animals|dog", "sky"], b=["puppy"], c=[])
    return owner


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_undone_and_redone_though_sidecars_are_written_in_between(stocked, edit):
    before = stocked.user_tags()
    latest = EDITS[edit](stocked)
    after = stocked.user_tags()
    assert after != before
    for expected in before, after, before:
        stocked.write_sidecars()
        latest = stocked.undo(latest)
        assert stocked.user_tags() == expected
        stocked.read_again()
        assert stocked.user_tags() == expected
    assert stocked.get("/library")["tags"] == 4


def test_a_ruling_on_spreading_is_undone(stocked):
    stocked.spread("sky", "always")
    stocked.undo(stocked.spread("sky", "never"))
    assert stocked.tag("sky")["override"] is True


def test_an_undone_new_tag_leaves_the_vocabulary_and_frees_its_name(stocked):
    stocked.undo(stocked.edit("add", "Pets|Rex", "a"))
    stocked.edit("add", "Rex", "c")
    stocked.rename("puppy", "Pets")
    assert stocked.user_tags() == {"a": {"Animals|dog", "sky"}, "b": {"Pets"}, "c": {"sky", "Rex"}}


def test_a_tag_that_no_photo_has_any_more_does_not_block_its_name(stocked):
    write_photo(stocked.photos / "b.jpg", 1)
    stocked.index()
    stocked.rename("sky", "puppy")
    assert stocked.user_tags()["c"] == {"puppy"}


def test_undoing_an_earlier_edit_keeps_later_decisions(stocked):
    first = stocked.edit("add", "boat", "a")
    stocked.edit("add", "boat", "b")
    rejection = stocked.edit("reject", "sky", "a")
    stocked.edit("add", "sky", "a")
    stocked.undo(first)
    stocked.undo(rejection)
    assert stocked.user_tags() == {
        "a": {"Animals|dog", "sky"},
        "b": {"puppy", "boat"},
        "c": {"sky"},
    }


def test_a_rename_whose_old_name_is_taken_is_undone_only_after_that(stocked):
    rename = stocked.rename("puppy", "Fido")
    reuse = stocked.edit("add", "puppy", "c")
    assert "later edits" in stocked.post("/edits/undo", 400, edit=rename)["error"]
    stocked.undo(reuse)
    stocked.undo(rename)
    assert (stocked.user_tags()["b"], stocked.user_tags()["c"]) == ({"puppy"}, {"sky"})


def test_a_file_read_during_a_merge_follows_its_keyword_when_that_is_undone(stocked):
    merge = stocked.merge("puppy", "sky")
    write_photo(stocked.photos / "d.jpg", 9, tags=["puppy"])
    stocked.index()
    stocked.undo(merge)
    assert stocked.user_tags()["d"] == {"puppy"}


def test_recent_edits_are_listed_after_a_restart_and_each_can_be_undone(stocked):
    before = stocked.user_tags()
    stocked.edit("add", "boat", "a", "b")
    stocked.rename("sky", "heaven")
    stocked.stop_server()
    listed = stocked.get("/edits")["edits"]
    assert [edit["description"] for edit in listed] == [
        "Renamed “sky” to “heaven”.",
        "Added “boat” to 2 photos.",
    ]
    for edit in reversed(listed):
        stocked.undo(edit["id"])
    assert stocked.user_tags() == before
    assert [edit["undone"] for edit in stocked.get("/edits")["edits"]] == [True, True]


@pytest.mark.parametrize("change", ["rename", "merge"])
def test_the_old_name_of_a_nested_tag_still_finds_its_photos(stocked, change):
    getattr(stocked, change)("Animals|dog", "Animals|hound" if change == "rename" else "puppy")
    assert "a" in stocked.find("user:dog")


@pytest.mark.parametrize("change", ["rename", "merge"])
def test_an_old_name_starts_a_new_tag_and_old_files_keep_their_meaning(stocked, change):
    if change == "merge":
        stocked.edit("add", "Fido", "a")
    getattr(stocked, change)("puppy", "Fido")
    stocked.post("/teach", tag="puppy", photo=stocked.find("")["c"])
    for step in stocked.read_again, stocked.write_sidecars, stocked.read_again:
        step()
        assert (stocked.user_tags()["b"], stocked.user_tags()["c"]) == ({"Fido"}, {"sky", "puppy"})
    assert list(stocked.find("user:puppy")) == ["c"]


def test_moving_a_tag_changes_no_photos_tags_whatever_was_rejected(owner):
    owner.start_with(a=["Rex", "Pets|Tom", "Pets|Polly"])
    owner.edit("reject", "Pets", "a")
    owner.post(f"/tags/{owner.tag('Rex')['id']}/rename", name="Pets|Rex")
    assert owner.user_tags() == {"a": {"Pets|Rex"}}


def test_a_tag_moved_out_of_a_rejected_branch_stays_rejected(owner):
    owner.start_with(a=["Pets|Tom"], b=["Pets|Tom"])
    owner.edit("reject", "Pets", "a")
    owner.rename("Pets|Tom", "Tom")
    assert owner.user_tags() == {"a": set(), "b": {"Tom"}}


def test_a_face_marks_its_own_tag_as_a_person_and_no_namesake(owner):
    face = b'<rdf:Description xmlns:e="http://iptc.org/std/Iptc4xmpExt/2008-02-29/">'
    face += b"<e:PersonInImage><rdf:Bag><rdf:li>Rose</rdf:li></rdf:Bag></e:PersonInImage>"
    packet = xmp(["Family|Rose"]).replace(b"</rdf:RDF>", face + b"</rdf:Description></rdf:RDF>")
    owner.photos.mkdir()
    (owner.photos / "b.jpg.xmp").write_bytes(packet)
    owner.start_with(a=["Flowers|Rose"], b=[])
    with Library(owner.library) as library:
        assert [tag.path for tag in library.tags() if tag.person] == [("Family", "Rose")]


def test_all_means_the_results_that_the_page_showed_but_for_those_cleared(stocked):
    page = stocked.get("/search", q="user:sky")
    stocked.edit("add", "sky", "b")
    selection = {"all": 1, "q": "user:sky", "shown": page.get("shown")}
    stocked.post("/edits/add", tag="blue", **selection, **{"except": stocked.find("")["a"]})
    assert list(stocked.find("user:blue")) == ["c"]
    stocked.post("/edits/add", 400, tag="blue", all=1, shown="nonsense")
