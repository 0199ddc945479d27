import numpy as np
import pytest

from indexer.tagging.people.grouping import group, typical_first
from testkit.faces import face_set


@pytest.mark.parametrize("each", [5, 150])
def test_each_person_is_one_group_and_strangers_stay_alone(each):
    who = np.array([*(f"p{number}" for number in range(10)), "?", "?"] * each)
    labels = group(face_set(who).vectors, np.arange(len(who)), 0.45)
    assert all(len(set(labels[who == name])) == 1 for name in set(who) - {"?"})
    assert len(set(labels)) == 10 + 2 * each


def test_sisters_who_are_seen_together_are_two_groups():
    faces = face_set(["kid/1", "kid/2"] * 10 + ["kid/1 kid/2"])
    labels = group(faces.vectors, np.arange(21).repeat(faces.counts), 0.4)
    assert (labels == labels[0]).tolist() == [True, False] * 11
    assert len(set(labels)) == 2


@pytest.mark.parametrize("count", [0, 1, 3200])
def test_no_faces_one_face_and_thousands_of_copies(count):
    vectors = face_set(["ann"]).vectors.repeat(count, axis=0)
    labels = group(vectors, np.arange(count), 0.45)
    assert labels.tolist() == [0] * count
    assert len(typical_first(vectors, labels)) == count
