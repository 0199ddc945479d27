import pytest

from indexer.errors import NotFoundError, TagfillError
from tests.builders import by_name, index, user_tags, write_photo


@pytest.fixture
def photos(library, tmp_path):
    write_photo(tmp_path / "photos/a.jpg", 1, tags=["Animals|dog", "Beach"])
    write_photo(tmp_path / "photos/b.jpg", 2, tags=["beach", "puppy"])
    write_photo(tmp_path / "photos/c.jpg", 3)
    index(library, tmp_path / "photos")
    return {name[0]: photo.id for name, photo in by_name(library).items()}


def tag(library, text):
    return library.tags.tree().find(tuple(text.split("|"))).id


def reread(library, tmp_path):
    for path in (tmp_path / "photos").iterdir():
        path.touch()
    assert index(library).read == 3


def test_spellings_that_differ_in_case_are_one_tag_shown_as_first_written(library, photos):
    assert user_tags(library)["b.jpg"] == {"Beach", "puppy"}


def test_a_removed_keyword_stays_gone_after_its_file_is_read_again(library, photos, tmp_path):
    library.edits.decide([tag(library, "beach")], rejected=[photos["a"]])
    reread(library, tmp_path)
    assert user_tags(library)["a.jpg"] == {"Animals", "Animals|dog"}


def test_rejecting_a_parent_covers_its_children_until_one_is_added_again(library, photos):
    library.edits.decide([tag(library, "Animals")], rejected=[photos["a"]])
    assert user_tags(library)["a.jpg"] == {"Beach"}
    library.edits.add([photos["a"]], [("animals", "DOG")])
    assert user_tags(library)["a.jpg"] == {"Beach", "Animals", "Animals|dog"}


def test_undo_restores_each_photos_own_earlier_state_and_can_be_undone(library, photos):
    library.edits.decide([tag(library, "beach")], rejected=[photos["b"]])
    before = user_tags(library)
    edit = library.edits.add(photos.values(), [("beach",), ("new",)])
    after = user_tags(library)
    assert all({"Beach", "new"} <= tags for tags in after.values())
    undone = library.edits.undo(edit)
    assert user_tags(library) == before
    library.edits.undo(undone)
    assert user_tags(library) == after
    with pytest.raises(NotFoundError):
        library.edits.undo(edit)


def test_an_edit_that_names_an_unknown_photo_changes_nothing(library, photos):
    before = user_tags(library)
    with pytest.raises(NotFoundError):
        library.edits.add([photos["c"], 999], [("new",)])
    assert user_tags(library) == before
    assert library.tags.tree().find(("new",)) is None


def test_a_rename_outlasts_rescans_and_carries_the_children(library, photos, tmp_path):
    library.curation.rename(tag(library, "Animals"), ("Nature", "Fauna"))
    reread(library, tmp_path)
    assert user_tags(library)["a.jpg"] == {"Beach", "Nature", "Nature|Fauna", "Nature|Fauna|dog"}


def test_a_tag_can_be_renamed_back_and_forth(library, photos, tmp_path):
    puppy = tag(library, "puppy")
    for name in ("pup", "puppy", "pup", "PUP"):
        assert library.curation.rename(puppy, (name,)) == puppy
        reread(library, tmp_path)
        assert user_tags(library)["b.jpg"] == {"Beach", name}


def test_a_merge_outlasts_rescans_and_keeps_what_either_tag_claimed(library, photos, tmp_path):
    dog = tag(library, "Animals|dog")
    library.edits.decide([dog], rejected=[photos["b"], photos["c"]])
    library.curation.merge(tag(library, "puppy"), dog)
    reread(library, tmp_path)
    assert user_tags(library)["b.jpg"] == {"Beach", "Animals", "Animals|dog"}
    assert library.photos.get(photos["c"]).rejected == (dog,)


def test_merging_parents_merges_their_namesake_children(library, photos):
    library.edits.add([photos["c"]], [("Pets", "Dog"), ("Pets", "cat")])
    library.curation.merge(tag(library, "Pets"), tag(library, "Animals"))
    assert user_tags(library)["c.jpg"] == {"Animals", "Animals|dog", "Animals|cat"}
    assert tag(library, "Pets|dog") == tag(library, "Animals|dog")


def test_a_tag_cannot_become_its_own_descendant(library, photos):
    animals, before = tag(library, "Animals"), user_tags(library)
    with pytest.raises(TagfillError, match="inside itself"):
        library.curation.rename(animals, ("Animals", "dog", "all"))
    with pytest.raises(TagfillError, match="into itself"):
        library.curation.merge(animals, tag(library, "Animals|dog"))
    assert user_tags(library) == before
