import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy.sparse import csc_array

from indexer.tagging.people.naming import name_faces
from indexer.tagging.people.roster import Roster
from testkit.faces import face_set

ANN, BOB = 1, 2


def matrix(rows_by_tag, n):
    dense = np.zeros((n, 4), np.float32)
    for tag, rows in rows_by_tag.items():
        dense[list(rows), tag] = 1
    return csc_array(dense)


def learn(faces, tagged, rejected=None, roster=None, parents=()):
    roster, n = roster or Roster(), len(faces.counts)
    roster.fit(faces, tagged, matrix(tagged, n), matrix(rejected or {}, n), parents)
    return roster


def confidences(photos, tagged, rejected=None, marks=None, parents=()):
    """(photos, tags). `marks` gives a tag for each (photo, place)."""
    faces = face_set(photos)
    for (row, place), tag in (marks or {}).items():
        faces.marked[faces.first[row] + place] = tag
    people = learn(faces, tagged, rejected, parents=parents).people
    return by_photo(name_faces(faces, np.arange(len(photos)), people), len(photos))


def by_photo(names, n):
    result = np.zeros((n, 4))
    np.maximum.at(result, (names.places, names.tags), names.confidences)
    return result


def named(examples, others, tag=ANN, **options):
    """Which of the other photos get the name that the examples have."""
    tagged = {tag: range(len(examples))} | options.pop("also", {})
    sure = confidences(examples + others, tagged, **options)[len(examples) :, tag] >= 0.5
    return [photo for photo, yes in zip(others, sure, strict=True) if yes]


def test_a_name_means_the_face_that_recurs():
    examples = ["bob ann ?", "ann bob", "? cat ann"]
    assert named(examples, ["ann", "bob", "cat", "? ann", "?", ""]) == ["ann", "? ann"]


@pytest.mark.parametrize("examples", [["ann bob cat"], ["bob"], ["ann bob"] * 3, ["", "", "bob"]])
def test_no_name_is_given_while_the_face_is_in_doubt(examples):
    assert named(examples, ["ann", "bob", "cat"]) == []


def test_a_face_in_doubt_is_still_worth_a_question():
    found = confidences(["ann bob", "ann", "cat"], {ANN: [0]})[1:, ANN]
    assert 0.2 < found[0] < 0.5
    assert found[1] == 0


def test_a_name_with_no_face_in_view_teaches_no_bystander():
    assert named(["ann", "ann", "bob", ""], ["ann", "bob"]) == ["ann"]
    assert named(["ann"] * 4 + ["ann bob", "bob", "bob"], ["ann", "bob"]) == ["ann"]


def test_a_companion_who_has_a_name_is_ruled_out():
    others = ["bob", "bob", "bob ?", "ann"]
    assert named(["ann bob"] * 3, others, also={BOB: [3, 4]}) == ["ann"]


def test_a_child_at_two_ages_beats_the_parent_beside_both():
    examples = ["baby mum"] * 4 + ["teen mum"] * 4 + ["baby", "teen"]
    assert named(examples, ["baby", "teen", "mum"]) == ["baby", "teen"]


def test_one_marked_face_is_enough_and_overrules_what_recurs():
    assert named(["bob ann", "bob", "bob"], ["ann", "bob"], marks={(0, 1): ANN}).count("ann") == 1
    assert named(["bob ann"], ["ann", "bob"], marks={(0, 1): ANN}) == ["ann"]


def test_a_marked_face_is_nobody_else():
    photos, tagged = ["ann"] * 4, {ANN: [0, 1], BOB: [2]}
    assert confidences(photos, tagged, marks={(2, 0): BOB})[2, ANN] == 0


def test_one_face_is_one_person():
    photos = ["kid/1"] * 3 + ["kid/2"] * 3 + ["kid/1", "kid/2"] * 20
    sure = confidences(photos, {ANN: [0, 1, 2], BOB: [3, 4, 5]})[6:, [ANN, BOB]] >= 0.5
    assert sure.tolist() == [[True, False], [False, True]] * 20


def test_a_sister_is_told_apart_once_she_is_rejected_or_stands_beside():
    others = ["kid/1", "kid/2"] * 20
    assert "kid/2" in named(["kid/1"] * 4, others)
    assert named(["kid/1"] * 3 + ["kid/1 kid/2"], others) == ["kid/1"] * 20
    assert named(["kid/1"] * 4, others, rejected={ANN: [5]}) == ["kid/1"] * 20


def test_a_heading_such_as_people_takes_no_face_from_those_under_it():
    assert named(["ann"] * 3, ["ann"], also={3: [0, 1, 2]}, parents=[3]) == ["ann"]


_PHOTOS = st.lists(st.sampled_from(["ann", "bob", "kid/1", "kid/2", "?"]), max_size=3).map(" ".join)
_TAGGED = st.fixed_dictionaries({tag: st.sets(st.integers(0, 11)) for tag in (1, 2, 3)})


@settings(max_examples=25, phases=[Phase.generate])
@given(st.lists(_PHOTOS, min_size=12, max_size=12), _TAGGED, _TAGGED)
def test_names_depend_only_on_the_present_tags_and_never_on_who_is_asked(photos, before, now):
    faces, rows = face_set(photos), np.arange(12)
    fresh = name_faces(faces, rows, learn(faces, now).people)
    people = learn(faces, now, roster=learn(faces, before)).people
    for tag in now:
        alone = by_photo(name_faces(faces, rows, people, np.array([tag])), 12)
        assert alone[:, tag] == pytest.approx(by_photo(fresh, 12)[:, tag], abs=1e-4)
    sure = fresh.faces[fresh.confidences >= 0.5]
    assert len(set(sure)) == len(sure)
