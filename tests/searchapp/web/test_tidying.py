"""Merging, deleting and setting the kind of many tags at once."""

import pytest

from indexer.completion.words import TextVectors
from indexer.search.merges import MergeFinder
from testkit.builders import write_photo
from testkit.owner import Owner


def suggested(owner):
    merges = owner.get("/tags/merges")["merges"]
    return {(each["tag"]["label"], each["into"]["label"], each["reason"]) for each in merges}


def test_plurals_spellings_and_typos_are_suggested_and_merged_as_one_edit(owner):
    common = ["dog", "mountain", "Café", "horse", "People|Rose", "Flowers|Rose", "IMG 2019"]
    rare = ["dogs", "moutnain", "cafe", "house", "IMG 2018", "Animals|cat"]
    owner.start_with(a=common, b=common, c=common, d=rare, e=["cat", "Rose"])
    assert suggested(owner) == {
        ("dogs", "dog", "plural"),
        ("moutnain", "mountain", "typo"),
        ("cafe", "Café", "spelling"),
        ("cat", "Animals › cat", "spelling"),
    }
    before = owner.user_tags()
    pairs = {each["tag"]["id"]: each["into"]["id"] for each in owner.get("/tags/merges")["merges"]}
    intos = {f"into_{tag}": into for tag, into in pairs.items()}
    edit = owner.post("/tags/merges", tag_id=list(pairs), **intos)["edit"]
    assert owner.user_tags()["d"] == {"dog", "mountain", "Café", *rare[3:]}
    assert suggested(owner) == set()
    owner.undo(edit)
    assert owner.user_tags() == before


def test_translations_are_suggested_and_words_that_only_go_together_are_not(storage, model):
    storage.settings.features = "default"
    names = ["cow", "Kuh", "Ziege", "Sonnenaufgang", "Sonnenuntergang", "puppy", "dog"]
    ids = storage.tags.ensure((name,) for name in names).values()
    TextVectors(model, storage.root / "learning" / "words.npz").encode(names)
    merges = MergeFinder(storage).suggest(dict.fromkeys(ids, 1))
    assert [(m.tag.name, m.into.name, m.reason) for m in merges] == [("Kuh", "cow", "translation")]


@pytest.fixture
def tag_ids(owner):
    owner.start_with(a=["pup", "To do|print"], b=["hound", "sky"], c=["dog"])
    return lambda *names: [owner.tag(name)["id"] for name in names]


def test_several_tags_are_merged_into_one_of_them(owner, tag_ids):
    owner.post("/tags/merge", tag_id=tag_ids("pup", "hound", "dog"), into="dog")
    assert sorted(owner.find("user:dog")) == ["a", "b", "c"]


def test_kinds_are_set_and_undone(owner, tag_ids):
    edit = owner.post("/tags/kind", tag_id=tag_ids("pup", "sky"), kind="place")["edit"]
    assert [owner.tag(name)["kind"] for name in ("pup", "sky")] == ["place", "place"]
    owner.undo(edit)
    assert owner.tag("sky")["chosen_kind"] is None
    owner.post("/tags/kind", 400, tag_id=tag_ids("sky"), kind="colour")


def test_deleted_tags_stay_off_their_photos_until_that_is_undone(owner, tag_ids):
    before = owner.user_tags()
    edit = owner.post("/tags/delete", tag_id=tag_ids("To do", "sky"))["edit"]
    for step in owner.read_again, owner.write_sidecars, owner.read_again:
        step()
        assert owner.user_tags() == {"a": {"pup"}, "b": {"hound"}, "c": {"dog"}}
    assert {tag["name"] for tag in owner.get("/tags")["tags"]} == {"pup", "hound", "dog"}
    owner.undo(edit)
    assert owner.user_tags() == before


def test_a_deleted_tags_name_in_a_new_file_starts_a_new_tag(owner, tag_ids):
    owner.post("/tags/delete", tag_id=tag_ids("sky"))
    write_photo(owner.photos / "d.jpg", 9, tags=["sky"])
    owner.read_again()
    assert list(owner.find("user:sky")) == ["d"]


@pytest.mark.parametrize("restore_first", [True, False])
def test_a_backup_tells_a_deleted_tag_from_a_later_namesake(
    owner, tag_ids, tmp_path, restore_first
):
    owner.post("/tags/delete", tag_id=tag_ids("sky", "pup"))
    owner.rename("hound", "sky")
    owner.rename("dog", "pup")
    owner.run("backup", backup := tmp_path / "backup.json")
    new = Owner(tmp_path, "new")
    steps = [lambda: new.run("restore", backup), lambda: new.index(new.photos)]
    for step in steps if restore_first else reversed(steps):
        step()
    assert new.user_tags() == {"a": {"To do|print"}, "b": {"sky"}, "c": {"pup"}}


def test_starter_words_are_listed_apart_from_the_owners(bare):
    write_photo(bare.folder / "a.jpg", tags=["sky"])
    bare.index()
    (castle,) = bare.storage.tags.ensure([("castle",)], user_defined=False).values()
    bare.library.set_spreading(castle, False)
    listed = {
        words: bare.get("/tags", words=words)["tags"] for words in ("all", "yours", "starter")
    }
    assert {words: [tag["name"] for tag in tags] for words, tags in listed.items()} == {
        "all": ["sky", "castle"],
        "yours": ["sky"],
        "starter": ["castle"],
    }
