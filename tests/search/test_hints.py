"""Completions and corrections."""

import pytest

from tests.shelf import Shelf


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("hints"))
    shelf.add("a", "golden retriever", "People|Rose", "Göteborg", caption="tigre")
    shelf.add("b", "golden retriever", "Flowers|Rose", "gold")
    shelf.add("c", "tiger", machine={"golden retriever": 0.9, "goat": 0.1, "Flowers|Rose": 0.6})
    return shelf


def test_completions_are_the_commonest_tags_with_their_counts(shelf):
    found = [(facet.label, facet.count) for facet in shelf.searcher.complete("GO")]
    assert found == [("golden retriever", 3), ("gold", 1), ("Göteborg", 1)]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("tiger golden r", 'tiger "golden retriever"'),
        ("golden ", '"golden retriever"'),
        ('"golden re', '"golden retriever"'),
        ("retr", '"golden retriever"'),
        ("(gold OR -ti", "(gold OR -tiger"),
        ("date:2019 user:ti", "date:2019 user:tiger"),
        ("ro", "tag:Flowers|Rose"),
        ("camera:ti", None),
        ("tiger ", None),
        ("", None),
    ],
)
def test_a_completion_replaces_only_the_last_words(shelf, typed, expected):
    assert next((facet.query for facet in shelf.searcher.complete(typed)), None) == expected


def test_namesakes_are_completed_with_their_parents(shelf):
    labels = [facet.label for facet in shelf.searcher.complete("ros")]
    assert labels == ["Rose (Flowers)", "Rose (People)"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("tigr", "tiger"),
        ("tgier", "tiger"),
        ("gold -tag:tigger", "gold -tag:tiger"),
        ("golden retreiver", '"golden retriever"'),
        ("gold or tiger", "gold OR tiger"),
        ("gold not tiger", "gold NOT tiger"),
        ('"gold or tiger"', None),
        ("tiger 2019", None),
        ("gold golden retreiver", 'gold "golden retriever"'),
        ("tigers", None),
        ("tigre", None),
        ("helicopter", None),
    ],
)
def test_did_you_mean_mends_only_slips(shelf, typed, expected):
    assert shelf.searcher.search(typed).did_you_mean == expected
