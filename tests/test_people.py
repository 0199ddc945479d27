"""People in a library. Most faces are made up and put in the store, so no model is needed."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

from indexer.api import Library
from indexer.completion.words import TextVectors, close_ups, lexicon
from indexer.errors import NotFoundError
from indexer.photos.facts import FaceRegion
from indexer.photos.sources import SourceRecord
from indexer.pipeline.faces import FindFaces
from testkit.builders import write_photo, xmp
from testkit.faces import store_faces

FACES = ["ann bob", "ann", "? ann", "bob ann ?", "ann", "bob", "bob cat", "cat", "?", ""]
ANN, BOB = [0, 1, 2, 3, 4], [0, 3, 5, 6]


def make(root, folder, faces=FACES):
    library = Library(root)
    library.index(folder, features="hsv", workers=0, faces=False)
    store_faces(library.storage, {p.id: faces[int(p.path.stem)] for p in library.photos()})
    library.index(faces=True, workers=0)
    return library


@pytest.fixture
def folder(tmp_path):
    for number in range(len(FACES)):
        write_photo(tmp_path / "photos" / f"{number}.jpg", number)
    return tmp_path / "photos"


@pytest.fixture
def library(tmp_path, folder):
    with make(tmp_path / "library", folder) as library:
        yield library


def photo(library, number):
    return next(each for each in library.photos() if each.path.stem == str(number))


def found(library, query):
    return sorted(int(each.path.stem) for each in library.search(query))


def face(library, number, place):
    return library.people.in_photo(photo(library, number).id)[place]


def names(library, number):
    faces = library.people.in_photo(photo(library, number).id)
    return [each.tag.name if each.confidence >= 0.5 else None for each in faces]


def group_sizes(library, **options):
    return [group.photos for group in library.people.groups(**options)]


@pytest.mark.parametrize("name", ["Anna", "People|Zork", "Wibke", "Florence"])
def test_three_keywords_find_a_person_everywhere(library, name):
    library.add_tag([photo(library, number) for number in (0, 2, 3)], name)
    library.learn()
    tag = library.tag(name)
    assert tag.kind == "person"
    assert found(library, tag.name) == ANN
    assert names(library, 3) == [None, tag.name, None]
    assert group_sizes(library) == [4, 2]
    why = library.explain(photo(library, 4), tag)
    assert set(why.neighbours) == {photo(library, number).id for number in (0, 2, 3)}
    assert list(why.shares) == ["A face in it"]


def test_an_unknown_name_is_a_persons_even_if_one_of_its_photos_is_wrong(library):
    library.add_tag([photo(library, number) for number in (1, 2, 7)], "Wibke")
    library.learn()
    assert found(library, "tag:Wibke") == [*ANN, 7]


def test_a_place_stays_one_when_the_same_face_is_in_all_its_photos(library, folder):
    for number in range(len(FACES)):
        year = 2020 if number in (1, 2, 4) else 2000 + number
        write_photo(folder / f"{number}.jpg", number, taken=f"{year}:05:01 1{number}:00:00")
    library.add_tag([photo(library, number) for number in (1, 2, 4)], "Florence")
    library.index(workers=0)
    assert library.tag("Florence").kind == "place"


def test_a_pet_or_a_thing_stays_a_subject_whoever_stands_beside_it(library):
    library.add_tag([photo(library, number) for number in (1, 2, 4)], "Pets|Max", "cake")
    library.learn()
    assert [library.tag(name).kind for name in ("Max", "cake")] == ["subject", "subject"]


def test_a_named_group_is_searchable_at_once_and_can_be_undone(library):
    assert group_sizes(library) == [5, 4, 2]
    edit = library.people.name_group(library.people.groups()[0].face_ids[0], "Ann")
    assert found(library, "user:Ann") == ANN
    assert group_sizes(library) == [4, 2]
    [(tag, cover, _)] = library.people.named()
    assert tag.name == "Ann"
    assert library.people.crop(cover).startswith(b"\xff\xd8")
    redo = library.undo(edit)
    assert (group_sizes(library), library.people.named()) == ([5, 4, 2], [])
    library.undo(redo)
    assert names(library, 0) == ["Ann", None]


def test_naming_a_group_keeps_rejections_and_leaves_out_the_faces_asked(library):
    library.add_tag(photo(library, 9), "Ann")
    library.reject_tag(photo(library, 1), "Ann")
    library.people.name_group(face(library, 4, 0).id, "Ann", [face(library, 2, 1).id])
    library.learn()
    assert found(library, "tag:Ann") == [0, 3, 4, 9]
    library.undo(library.edits()[0])
    assert photo(library, 2).rejected_tags == []


def test_a_hidden_group_changes_no_tag_and_comes_back(library):
    edit = library.people.hide_group(bob := face(library, 5, 0).id)
    assert (group_sizes(library), group_sizes(library, hidden=True)) == ([5, 2], [4])
    assert library.tags() == []
    library.undo(edit)
    assert group_sizes(library) == [5, 4, 2]
    library.people.hide_group(bob)
    library.people.hide_group(bob, False)
    assert group_sizes(library) == [5, 4, 2]


def test_correcting_a_face_takes_the_wrong_name_off_and_teaches_the_right_one(library):
    library.people.name([face(library, 6, 0).id], "Ann")
    library.learn()
    assert found(library, "Ann") == BOB
    library.people.name([face(library, 6, 0).id], "Bob")
    library.learn()
    assert (found(library, "tag:Ann"), found(library, "Bob")) == ([], BOB)


def test_correcting_a_face_keeps_a_keyword_that_may_mean_another(library):
    library.add_tag([photo(library, number) for number in (0, 5, 6)], "Anna")
    library.learn()
    library.people.name([face(library, 0, 1).id], "Bob")
    assert 0 in found(library, "user:Anna")


def test_a_removed_name_does_not_return_to_its_face(library):
    library.people.name([face(library, 0, 1).id], "Ann")
    library.reject_tag(photo(library, 0), "Ann")
    library.people.name([face(library, 0, 0).id], "Ann")
    assert names(library, 0) == ["Ann", None]


def test_marks_follow_a_rename_and_a_merge(library):
    library.people.name([face(library, 0, 0).id], "Ann")
    library.people.name([face(library, 1, 0).id], "Annie")
    library.rename_tag("Ann", "People|Anne")
    edit = library.merge_tag("Anne", "Annie")
    assert face(library, 0, 0)[3:] == (library.tag("Annie"), 1)
    library.undo(edit)
    assert face(library, 0, 0)[3:] == (library.tag("Anne"), 1)


def test_decisions_survive_a_move_a_backup_and_finding_the_faces_again(library, folder, tmp_path):
    library.people.name([face(library, 0, 1).id], "Bob")
    library.people.hide_group(face(library, 7, 0).id)
    library.backup(tmp_path / "backup.json")
    (folder / "moved").mkdir()
    (folder / "0.jpg").rename(folder / "moved" / "0.jpg")
    library.index(faces=False, workers=0)
    assert not (library.root / "faces").exists()
    assert found(library, "tag:Bob") == [0]

    with make(library.root, folder) as again, make(tmp_path / "other", folder) as other:
        other.restore(tmp_path / "backup.json")
        for each in again, other:
            each.learn()
            assert names(each, 0) == [None, "Bob"]
            assert found(each, "Bob") == BOB
            assert (group_sizes(each), group_sizes(each, hidden=True)) == ([5], [2])


def test_a_face_region_teaches_that_very_face(library, folder):
    region = (
        '<mwg-rs:Regions rdf:parseType="Resource"'
        ' xmlns:mwg-rs="http://www.metadataworkinggroup.com/schemas/regions/"'
        ' xmlns:stArea="http://ns.adobe.com/xmp/sType/Area#"><mwg-rs:RegionList><rdf:Bag><rdf:li>'
        '<rdf:Description mwg-rs:Name="Zork" mwg-rs:Type="Face">'
        '<mwg-rs:Area stArea:x="0.75" stArea:y="0.4" stArea:w="0.3" stArea:h="0.4"/>'
        "</rdf:Description></rdf:li></rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions><dc:subject>"
    )
    (folder / "0.jpg.xmp").write_bytes(xmp([]).replace(b"<dc:subject>", region.encode()))
    library.index(workers=0)
    library.rename_tag("Zork", "People|Bob")
    assert names(library, 0) == [None, "Bob"]
    library.learn()
    assert found(library, "Bob") == BOB
    library.people.name([face(library, 0, 0).id], "Bob")
    assert names(library, 0) == ["Bob", None]


def test_another_programs_catalogue_teaches_that_very_face(library, folder):
    region = FaceRegion("Zork", 0.6, 0.2, 0.9, 0.6)
    record = SourceRecord(str(folder / "0.jpg"), people=("Zork",), faces=(region,))
    library.storage.imports.store("digikam:x", {photo(library, 0).id: [record]})
    assert names(library, 0) == [None, "Zork"]
    library.storage.imports.forget("digikam:x")
    assert names(library, 0) == [None, None]


@pytest.mark.parametrize("face_id", [-1, 0, 256 + 9, 2**40])
def test_a_face_that_does_not_exist_is_refused(library, face_id):
    with pytest.raises(NotFoundError):
        library.people.name([face_id], "Ann")
    assert library.edits() == []


def test_without_the_model_one_note_says_so_and_the_rest_works(tmp_path, folder):
    write_photo(folder / "0.jpg", tags=["Anna"])
    with Library(tmp_path / "library") as library:
        [note] = library.index(folder, features="hsv", face_model=tmp_path, workers=0).notes
        assert "--face-model DIR" in note
        assert library.people.status().problem == note
        assert found(library, "Anna") == [0]
        assert library.index(faces=False, workers=0).notes == []


@pytest.fixture
def portraits(tmp_path, face_model):
    """Four of one woman, and one of a cup of coffee."""
    (folder := tmp_path / "portraits").mkdir()
    for number in range(4):
        Image.fromarray(data.astronaut()).rotate(5 * number).save(folder / f"{number}.jpg")
    Image.fromarray(data.coffee()).save(folder / "4.jpg")
    return folder


def test_faces_are_looked_for_only_once_a_tag_is_a_persons(tmp_path, portraits):
    with Library(tmp_path / "library") as library:
        library.index(portraits, features="hsv", workers=1)
        library.add_tag(photo(library, 4), "coffee")
        library.learn()
        assert not (library.root / "faces").exists()
        library.add_tag([photo(library, 0), photo(library, 1)], "Anna")
        library.learn()
        assert found(library, "Anna") == [0, 1, 2, 3]

        stamp = library.storage.faces.stamp()
        library.index(workers=0)
        assert library.storage.faces.stamp() == stamp
        (library.root / "faces" / "faces.vectors").write_bytes(b"")
        shutil.copy(portraits / "3.jpg", portraits / "5.jpg")
        library.index(workers=0)
        assert found(library, "Anna") == [0, 1, 2, 3, 5]


def test_a_mark_stays_on_its_face_when_the_photo_is_turned_upright(tmp_path, portraits):
    with Library(tmp_path / "library") as library:
        library.index(portraits, features="hsv", workers=0, faces=True)
        library.people.name([face(library, 0, 0).id], "Zork")
        mirrored = (
            b'<tiff:Orientation xmlns:tiff="http://ns.adobe.com/tiff/1.0/">2</tiff:Orientation>'
        )
        sidecar = xmp([]).replace(b"<dc:subject>", mirrored + b"<dc:subject>")
        (portraits / "0.jpg.xmp").write_bytes(sidecar)
        library.index(workers=0)
        assert face(library, 0, 0).box[0] > 0.44
        assert face(library, 0, 0).confidence == 1


def test_a_close_up_of_food_is_not_searched_but_a_wide_view_is(
    tmp_path, face_model, model, monkeypatch
):
    """Each photo is given a word's vector in place of its own."""
    vectors = TextVectors(model, tmp_path / "words.npz").encode(["pizza", "mountain", "portrait"])
    for number in range(3):
        write_photo(tmp_path / "few" / f"{number}.jpg", number)
    searched, search = [], FindFaces.__call__

    def noting(job, files):
        searched.extend(Path(path).stem for path, _ in files)
        return search(job, files)

    monkeypatch.setattr(FindFaces, "__call__", noting)
    with Library(tmp_path / "library") as library:
        library.index(tmp_path / "few", starter="off", workers=0)
        photos = [photo(library, number) for number in range(3)]
        ids, versions = np.transpose([(each.id, each.version) for each in photos])
        library.storage.features.write("embedding", ids, versions, vectors - lexicon(model).centre)
        library.index(faces=True, workers=0)
    assert sorted(searched) == ["1", "2"]


def test_any_subject_can_be_judged_for_showing_nobody(model):
    words = lexicon(model)
    skipped = words.shows_nobody(words.everyday - words.centre, close_ups())
    assert 0 < skipped.mean() < 0.4


def test_a_name_that_is_also_a_subject_becomes_a_tag_of_its_own(library):
    library.add_tag([photo(library, 9)], "sky")
    library.learn()
    for number in 1, 4:
        edit = library.people.name([face(library, number, 0).id], "Sky")
        assert edit.tags[0].path == ("People", "Sky")
    assert not library.tag(library.photo(photo(library, 9)).tags[0].id).is_person
