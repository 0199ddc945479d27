"""Rankings and counts equal those worked out photo by photo, whatever the library went through."""

import random
from collections import Counter
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.search import live
from tests.shelf import Shelf

TAGS = ["sky", "猫", "c++", "red fox", "Pets|dog", "Pets|bird"]
WORDS = ["sky", "猫", "c++", "red fox", "dog", "bird", "pets"]
CUT = 0.5

LEAVES = st.one_of(
    st.tuples(st.sampled_from(["", "", "tag:", "user:", "machine:"]), st.sampled_from(WORDS)),
    st.tuples(st.just("date:"), st.integers(2018, 2020)),
    st.tuples(st.just("rating:"), st.integers(0, 2)),
)
QUERIES = st.recursive(
    LEAVES,
    lambda parts: (
        st.tuples(st.sampled_from(["NOT ", "-"]), parts)
        | st.tuples(
            st.sampled_from([" ", " AND ", " OR "]), st.lists(parts, min_size=2, max_size=3)
        )
    ),
    max_leaves=5,
)
STEPS = st.sampled_from(["add", "remove", "suggest", "confirm", "reject", "publish", "search"])


def written(query):
    kind, operand = query
    if kind in ("NOT ", "-"):
        return f"{kind}({written(operand)})"
    if isinstance(operand, list):
        return f"({kind.join(f'({written(part)})' for part in operand)})"
    return f"{kind}{operand}"


def confidences(photo, tree):
    """By lower-case tag name."""
    found = {tree[tag].name.lower(): 1 for tag in photo.user_tags}
    for tag, confidence in photo.machine.items():
        for name in map(str.lower, tree[tag].path):
            found[name] = max(found.get(name, 0), confidence)
    return found


def asked_for(query):
    """The words whose confidences are in the query's score."""
    _, operand = query
    if isinstance(operand, list):
        return set().union(*map(asked_for, operand))
    return {operand} if operand in WORDS else set()


def score(query, photo, tags, least):
    """None where the photo does not match."""
    kind, operand = query
    if kind in ("NOT ", "-"):
        return 1 if score(operand, photo, tags, CUT) is None else None
    if isinstance(operand, list):
        parts = [score(part, photo, tags, least) for part in operand]
        if kind == " OR ":
            return max((part for part in parts if part is not None), default=None)
        if None in parts:
            return None
        total, counted = 1, set()
        for part, value in zip(operand, parts, strict=True):
            total = min(total, value) if counted & asked_for(part) else total * value
            counted |= asked_for(part)
        return total
    if kind == "date:":
        return 1 if photo.details.taken.startswith(str(operand)) else None
    if kind == "rating:":
        return 1 if photo.details.rating == operand else None
    confidence = tags.get(operand, 0)
    source = "user:" if confidence == 1 else "machine:"
    return confidence if confidence >= least and kind in ("", "tag:", source) else None


def take(step, shelf, dice):
    name = dice.choice(
        [n for n, id_ in shelf.ids.items() if shelf.storage.photos.many([id_])] or [0]
    )
    # Eighths multiply exactly, so that ties are ties on both sides.
    machine = {tag: dice.randint(1, 7) / 8 for tag in dice.sample(TAGS, 4)}
    if step == "add" or not name:
        details = {"taken": f"{dice.randint(2018, 2020)}-01-01", "rating": dice.randint(0, 2)}
        name = f"{dice.choice(['x', 'x/y', 'z'])}/{len(shelf.ids)}"
        shelf.add(name, *dice.sample(TAGS, dice.randint(0, 2)), machine=machine, **details)
    elif step == "suggest":
        shelf.suggest(name, machine)
    elif step in ("confirm", "reject"):
        getattr(shelf, step)(name, dice.choice([*TAGS, "Pets"]))
    elif step == "remove":
        shelf.remove(name)
    elif step == "publish":
        shelf.publish()
    else:
        shelf.find("")


@given(
    st.integers(0, 999),
    st.lists(STEPS, min_size=4, max_size=16),
    st.lists(st.tuples(QUERIES, st.sampled_from([CUT, 0.25, 0.75])), min_size=8, max_size=8),
)
@settings(max_examples=25)
def test_rankings_and_counts_equal_brute_force(tmp_path_factory, seed, steps, queries):
    shelf, dice = Shelf(tmp_path_factory.mktemp("brute")), random.Random(seed)
    # With a slice of 0 every change of tags counts as large, and is made to the arrays in place.
    with mock.patch.object(live, "SLICE", live.SLICE * (seed % 2)):
        for step in ["add"] * 12 + ["publish"] * (seed % 4 > 0) + steps + ["search"]:
            take(step, shelf, dice)
    searcher, tree, photos = shelf.searcher, shelf.storage.tags.tree(), list(shelf.storage.photos)
    tags = {photo.id: confidences(photo, tree) for photo in photos}

    for query, least in queries:
        scores = {photo.id: score(query, photo, tags[photo.id], least) for photo in photos}
        found = [photo for photo in photos if scores[photo.id] is not None]
        found.sort(key=lambda photo: (scores[photo.id], photo.details.taken), reverse=True)
        results = searcher.search(written(query), min_confidence=least)
        assert results.ids.tolist() == [photo.id for photo in found]
        assert results.scores.tolist() == pytest.approx([scores[photo.id] for photo in found])
        assert results.page(2, 5)[0].tolist() == [photo.id for photo in found[2:5]]

        facets, asked = searcher.facets(results), {tree[tag].name.lower() for tag in results.tags}
        counts = Counter(
            name
            for photo in found
            for name, confidence in tags[photo.id].items()
            if confidence >= CUT and name not in asked
        )
        assert {facet.label.lower(): facet.count for facet in facets["tags"]} == counts
        years = Counter(photo.details.taken[:4] for photo in found)
        assert {facet.label: facet.count for facet in facets["years"]} == years

    for tag, count in searcher.tag_counts().items():
        values = [each.get(tree[tag].name.lower(), 0) for each in tags.values()]
        assert count == (values.count(1), sum(CUT <= value < 1 for value in values))
    for facet in (
        facet for kind in searcher.facets(searcher.search("")).values() for facet in kind
    ):
        assert searcher.search(facet.query).total == facet.count


def test_facets_count_every_tag_of_photos_that_have_many(shelf):
    sizes = [0, 1, 15, 16, 17, 32, 33, 300]
    for size in sizes:
        shelf.add(f"n{size}", *(f"t{number}" for number in range(size)))
        if size == 17:
            shelf.publish()
    for text, least in (("", 0), ("tag:t0", 1), ("tag:t16", 17), ("tag:t32", 33)):
        facets = shelf.searcher.facets(shelf.searcher.search(text), limit=300)["tags"]
        counts = Counter(f"t{n}" for size in sizes if size >= least for n in range(size))
        del counts[text.removeprefix("tag:")]
        assert {facet.label: facet.count for facet in facets} == counts
