"""A facet's count is what it opens."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.search.syntax import folder_query, refine
from indexer.search.timeline import months
from indexer.tagging.kinds import Kind
from tests.shelf import Shelf

TAGS = ["flower", "flowers", "sky", "Pets|dog", "Toys|dog", "People|Anna", "red fox", 'a "b"']
PLACES = [
    {"latitude": 41.89, "longitude": 12.49},
    {"latitude": 43.77, "longitude": 11.25},
    {"latitude": 53.55, "longitude": 9.92},
    {"latitude": 41.72, "longitude": 44.79},
    {"latitude": 33.75, "longitude": -84.39},
    {"place": "Rome"},
    {"place": "Old Town, Georgia"},
    {},
]
CAMERAS = ["Canon EOS 5D", "Canon EOS 5D Mark II", "Nikon D90", None]
QUERIES = ["", "flower", "dog", "pets", "sky OR dog", "-sky", "anna 2019", "photos", "italy"]


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf, dice = Shelf(tmp_path_factory.mktemp("facets")), random.Random(0)
    for number in range(60):
        shelf.add(
            f"{dice.choice(['a', 'a/b', 'a/b/c', 'a b', 'é'])}/n{number}",
            *dice.sample(TAGS, dice.randint(0, 2)),
            machine={tag: dice.random() for tag in dice.sample(TAGS, 3)},
            taken=dice.choice([None, "2019-06-01", "2019-07-01", "2020-01-01"]),
            camera=dice.choice(CAMERAS),
            **dice.choice(PLACES),
        )
        if number == 40:
            shelf.publish()
    shelf.doubts = {tag: {name: dice.random() / 4 for name in shelf.ids} for tag in TAGS}
    shelf.storage.vocabulary.set_kind([shelf.tag("People|Anna")], Kind.PERSON)
    return shelf


@given(
    st.sampled_from(QUERIES),
    st.none() | st.sampled_from([0, 0.1, 0.25]) | st.floats(0, 1),
    st.randoms(),
)
@settings(max_examples=20)
def test_a_facets_count_is_what_it_opens_at_any_confidence(shelf, text, level, dice):
    search = shelf.searcher.search
    for _ in range(2):
        results = search(text, min_confidence=level)
        kinds = shelf.searcher.facets(results)
        for kind, facets in kinds.items():
            for facet in facets:
                assert search(refine(text, facet.query), min_confidence=level).total == facet.count
                if kind != "sources" or level is None:
                    others = search(refine(text, f"-{facet.query}"), min_confidence=level)
                    assert others.total == results.total - facet.count
        if every := [facet for facets in kinds.values() for facet in facets]:
            text = refine(text, dice.choice(["", "-"]) + dice.choice(every).query)


def labels(shelf, text, kind):
    return [facet.label for facet in shelf.searcher.facets(shelf.searcher.search(text))[kind]]


def test_each_kind_of_facet_is_offered(shelf):
    assert labels(shelf, "", "people") == ["Anna"]
    assert "Anna" not in labels(shelf, "", "tags")
    assert labels(shelf, "", "folders")[:3] == ["Album", "a", "b"]
    assert set(labels(shelf, "", "cameras")) == set(filter(None, CAMERAS))
    assert set(labels(shelf, "place:Italy", "places")) == {"Italy", "Rome", "Florence"}
    assert (labels(shelf, "", "months"), labels(shelf, "2019", "months")) == ([], ["June", "July"])


def test_a_tag_with_a_plural_twin_is_split_by_who_gave_it(shelf):
    assert labels(shelf, "flower", "sources") == ["You", "tagfill"]
    assert labels(shelf, "flower sky", "sources") == []


def test_a_facet_changes_no_score(shelf):
    results = shelf.searcher.search("sky")
    scores = dict(zip(results.ids, results.scores, strict=True))
    for facets in shelf.searcher.facets(results).values():
        for facet in facets:
            narrowed = shelf.searcher.search(refine("sky", facet.query))
            assert narrowed.scores.tolist() == [scores[each] for each in narrowed.ids]


def test_a_photo_with_only_a_year_is_in_no_month(tmp_path):
    shelf = Shelf(tmp_path)
    for taken in "1987", "1987-01", "1986-12-31T23:59:59", "1987-01-01", "1987-03", "1988":
        shelf.add(taken[:10], taken=taken)
    results = shelf.searcher.search("date:1987")
    assert shelf.names(results.ids) == ["1987-03", "1987-01", "1987-01-01", "1987"]
    assert months(results) == [("1987-03", 1, 0), ("1987-01", 2, 1), ("1987", 1, 3)]
    assert [facet[:2] for facet in shelf.searcher.facets(results)["months"]] == [
        ("January", 2),
        ("March", 1),
    ]
    assert shelf.find("january") == shelf.find("date:1987-01") == ["1987-01", "1987-01-01"]


def test_another_programs_library_is_one_folder(tmp_path):
    shelf = Shelf(tmp_path)
    for name in "Photos.photoslibrary/originals/1/x", "Photos.photoslibrary/originals/B/y", "z":
        shelf.add(name)
    assert labels(shelf, "", "folders") == ["Album", "Photos.photoslibrary"]
    assert shelf.find("originals") == []
    assert len(shelf.find(folder_query(f"{shelf.folder}/Photos.photoslibrary/originals/B"))) == 2
