"""Filters, and what a malformed query is told."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.search.syntax import (
    DEEPEST_BRACKETS,
    FILTERS,
    LONGEST_QUERY,
    MOST_TERMS,
    QueryError,
    folder_query,
    quote,
    refine,
)
from tests.shelf import Shelf


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("syntax"))
    shelf.add("Trips/Rome/a", "cat", taken="2021-01-01", rating=5, camera="Canon EOS R5")
    shelf.add("Trips/b", "dog", "sea", taken="2019-06-30T23:59:59", rating=3, label="Red")
    shelf.add("Trips 2/c", machine={"cat": 0.8, "sea": 0.6}, taken="1955-07-01", lens="EF50mm")
    shelf.publish()
    shelf.add("d", camera="Canon EOS R6")
    return shelf


def letters(shelf, text, **options):
    return "".join(name[-1] for name in shelf.find(text, **options))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "abcd"),
        ("cat sea", "c"),
        ("cat AND sea", "c"),
        ("cat OR dog", "abc"),
        ("sea cat OR dog", "bc"),
        ("dog OR sea cat", "bc"),
        ("-cat", "bd"),
        ("sea NOT cat", "b"),
        ("NOT NOT cat", "ac"),
        ("-(cat OR dog)", "d"),
        ("NOT(-cat)", "ac"),
        ("(cat)(sea)", "c"),
        ("ca*", "ac"),
        ("user:cat", "a"),
        ("machine:cat", "c"),
        ("-machine:s*", "abd"),
        ("is:untagged", "cd"),
        ("is:tagged", "ab"),
        ("is:undated", "d"),
        ("date:2019", "b"),
        ("Date:2019-06-30", "b"),
        ("date:2019-07..", "a"),
        ("date:..2019-06", "bc"),
        ("date:1955..2019", "bc"),
        ("date:>2019", "a"),
        ("date:<2019", "c"),
        ("rating:3", "b"),
        ("rating:3..", "ab"),
        ("rating:>=4", "a"),
        ("rating:0", "cd"),
        ("label:red", "b"),
        ("camera:canon", "ad"),
        ('camera:"eos r5"', "a"),
        ("camera:can*", "ad"),
        ("lens:50mm", "c"),
        ("folder:trips", "ab"),
        ("folder:trips/rome", "a"),
        ("folder:trip*", "abc"),
    ],
)
def test_a_query_finds_what_it_says(shelf, text, expected):
    assert letters(shelf, text) == expected


def test_a_folders_path_finds_its_subfolders_and_not_its_neighbours(shelf):
    assert letters(shelf, folder_query(str(shelf.folder / "Trips"))) == "ab"


def test_sorting_by_date_puts_undated_photos_last(shelf):
    assert letters(shelf, "sea OR camera:r6") == "bdc"
    assert letters(shelf, "sea OR camera:r6", sort="date") == "bcd"


def test_refining_narrows_the_whole_query(shelf):
    for text in ("cat OR dog", '(cat)OR"dog"', "(cat OR dog)"):
        assert letters(shelf, refine(text, "date:2019")) == "b"
    assert refine('(a OR b) "c OR d"', "e") == '(a OR b) "c OR d" e'


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("cat ▸(dog", "never closed"),
        ("cat▸) dog", "closes nothing"),
        ("cat ▸()", "nothing between"),
        ('cat ▸"hot dog', "never closed"),
        ('cat ▸""', "nothing between"),
        ("▸OR cat", "before it"),
        ("cat ▸OR", "after it"),
        ("cat ▸AND OR dog", "after it"),
        ("(cat ▸NOT)", "after it"),
        ("cat ▸- dog", "after it"),
        ("cat ▸d*g", "only end a word"),
        ("▸*", "only end a word"),
        ("cat ▸ratng:3", "no filter"),
        ("▸date: 2019", "after it"),
        ("▸tag:(cat OR dog)", "after it"),
        ("cat ▸date:2019-02-30", "not a date"),
        ("▸date:yesterday", "not a date"),
        ("▸date:2020..2019", "ends before"),
        ("▸rating:9", "not a rating"),
        ("▸is:big", "is:untagged"),
        pytest.param("a" * LONGEST_QUERY + "▸a", "at most", id="long"),
        pytest.param("a " * MOST_TERMS + "▸a", "at most", id="many"),
        pytest.param("(" * DEEPEST_BRACKETS + "▸(a" + ")" * 17, "at most", id="deep"),
    ],
)
def test_a_malformed_query_is_told_where_and_why(shelf, marked, message):
    with pytest.raises(QueryError, match=message) as caught:
        shelf.searcher.search(marked.replace("▸", ""))
    assert caught.value.position == marked.index("▸")


PIECES = [*' ()"“”*-|:.\\\0\ud800', " ", " OR ", " AND ", "NOT ", "cat", "2019", "..", ">", "a"]
ANY_CHARACTER = st.characters(exclude_categories=())
QUERIES = st.lists(st.sampled_from([*PIECES, *(f"{name}:" for name in FILTERS)]) | ANY_CHARACTER)


@given(QUERIES.map("".join), st.sampled_from([None, 0]))
@settings(max_examples=400)
def test_no_text_raises_anything_but_a_query_error(shelf, text, least):
    assert len(shelf.searcher.complete(text)) <= 8
    position = 0
    try:
        assert shelf.searcher.search(text, min_confidence=least).total <= 4
    except QueryError as error:
        position = error.position
    assert 0 <= position <= len(text)


@given(
    st.sampled_from(["", "tag:", "text:", "folder:", "camera:", "label:"]), st.text(ANY_CHARACTER)
)
@settings(max_examples=200)
def test_quoted_text_is_always_one_term(shelf, name, text):
    query = name + quote(f"{text}.")
    assert shelf.searcher.search(query).total + shelf.searcher.search(f"-{query}").total == 4
