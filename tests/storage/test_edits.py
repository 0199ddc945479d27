import pytest

from indexer.errors import NotFoundError, TagfillError
from tests.builders import by_name, index, user_tags, write_photo


@pytest.fixture
def photos(storage, tmp_path):
    write_photo(tmp_path / "photos/a.jpg", 1, tags=["Animals|dog", "Beach"])
    write_photo(tmp_path / "photos/b.jpg", 2, tags=["beach", "puppy"])
    write_photo(tmp_path / "photos/c.jpg", 3)
    index(storage, tmp_path / "photos")
    return {name[0]: photo.id for name, photo in by_name(storage).items()}


def tag(storage, text):
    return storage.tags.tree().find(tuple(text.split("|"))).id


def reread(storage, tmp_path):
    for path in (tmp_path / "photos").iterdir():
        path.touch()
    assert index(storage).read == 3


def test_spellings_that_differ_in_case_are_one_tag_shown_as_first_written(storage, photos):
    assert user_tags(storage)["b.jpg"] == {"Beach", "puppy"}


def test_a_removed_keyword_stays_gone_after_its_file_is_read_again(storage, photos, tmp_path):
    storage.edits.decide([tag(storage, "beach")], rejected=[photos["a"]])
    reread(storage, tmp_path)
    assert user_tags(storage)["a.jpg"] == {"Animals", "Animals|dog"}


def test_rejecting_a_parent_covers_its_children_until_one_is_added_again(storage, photos):
    storage.edits.decide([tag(storage, "Animals")], rejected=[photos["a"]])
    assert user_tags(storage)["a.jpg"] == {"Beach"}
    storage.edits.add([photos["a"]], [("animals", "DOG")])
    assert user_tags(storage)["a.jpg"] == {"Beach", "Animals", "Animals|dog"}


def test_undo_restores_each_photos_own_earlier_state_and_can_be_undone(storage, photos):
    storage.edits.decide([tag(storage, "beach")], rejected=[photos["b"]])
    before = user_tags(storage)
    edit = storage.edits.add(photos.values(), [("beach",), ("new",)])
    after = user_tags(storage)
    assert all({"Beach", "new"} <= tags for tags in after.values())
    undone = storage.history.undo(edit)
    assert user_tags(storage) == before
    storage.history.undo(undone)
    assert user_tags(storage) == after
    with pytest.raises(NotFoundError):
        storage.history.undo(edit)


def test_an_edit_that_names_an_unknown_photo_changes_nothing(storage, photos):
    before = user_tags(storage)
    with pytest.raises(NotFoundError):
        storage.edits.add([photos["c"], 999], [("new",)])
    assert user_tags(storage) == before
    assert storage.tags.tree().find(("new",)) is None


def test_a_rename_outlasts_rescans_and_carries_the_children(storage, photos, tmp_path):
    storage.vocabulary.rename(tag(storage, "Animals"), ("Nature", "Fauna"))
    reread(storage, tmp_path)
    assert user_tags(storage)["a.jpg"] == {"Beach", "Nature", "Nature|Fauna", "Nature|Fauna|dog"}


def test_a_tag_can_be_renamed_back_and_forth(storage, photos, tmp_path):
    puppy = tag(storage, "puppy")
    for name in ("pup", "puppy", "pup", "PUP"):
        storage.vocabulary.rename(puppy, (name,))
        reread(storage, tmp_path)
        assert user_tags(storage)["b.jpg"] == {"Beach", name}


def test_a_merge_outlasts_rescans_and_keeps_what_either_tag_claimed(storage, photos, tmp_path):
    dog = tag(storage, "Animals|dog")
    storage.edits.decide([dog], rejected=[photos["b"], photos["c"]])
    storage.vocabulary.merge({tag(storage, "puppy"): dog})
    reread(storage, tmp_path)
    assert user_tags(storage)["b.jpg"] == {"Beach", "Animals", "Animals|dog"}
    assert storage.photos.get(photos["c"]).rejected == (dog,)


def test_merging_parents_merges_their_namesake_children(storage, photos):
    storage.edits.add([photos["c"]], [("Pets", "Dog"), ("Pets", "cat")])
    storage.vocabulary.merge({tag(storage, "Pets"): tag(storage, "Animals")})
    assert user_tags(storage)["c.jpg"] == {"Animals", "Animals|dog", "Animals|cat"}
    assert tag(storage, "Pets|dog") == tag(storage, "Animals|dog")


def test_a_tag_cannot_become_its_own_descendant(storage, photos):
    animals, before = tag(storage, "Animals"), user_tags(storage)
    with pytest.raises(TagfillError, match="inside itself"):
        storage.vocabulary.rename(animals, ("Animals", "dog", "all"))
    with pytest.raises(TagfillError, match="into itself"):
        storage.vocabulary.merge({animals: tag(storage, "Animals|dog")})
    assert user_tags(storage) == before


def test_a_name_that_was_given_up_is_not_found_under_an_unknown_parent(storage):
    first, second, third = storage.tags.ensure([("cat",), ("tom",), ("dog",)]).values()
    storage.vocabulary.merge({first: second})
    storage.vocabulary.rename(third, ("cat",))
    assert storage.tags.tree().find(("Pets", "cat")) is None


@pytest.mark.parametrize("names", [("Sam's day", "Sam’s day"), ("A|Sam’s day", "A|Sam's day")])
def test_a_typed_apostrophe_finds_the_tag_whether_curly_or_straight(owner, names):
    owner.start_with(a=[names[0]], b=[])
    owner.edit("add", names[1], "b")
    assert owner.user_tags() == {"a": {names[0]}, "b": {names[0]}}
