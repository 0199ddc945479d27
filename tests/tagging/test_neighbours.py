import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from indexer.tagging import neighbours
from indexer.tagging.neighbours import Search, nearest


def clustered(count):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(60, 24))
    return (centres[np.arange(count) % 60] + rng.normal(0, 0.4, (count, 24))).astype(np.float32)


@settings(max_examples=60)
@given(st.integers(0, 12), st.integers(0, 12), st.integers(1, 15), st.integers(1, 4))
def test_the_exact_search_equals_brute_force(n, p, k, shoots):
    rng = np.random.default_rng([n, p, k])
    queries, points = rng.normal(size=(n, 3)), rng.normal(size=(p, 3)).astype(np.float32)
    mine, theirs = rng.integers(shoots, size=n), rng.integers(shoots, size=p)
    found = nearest(queries, points, k, apart=(mine, theirs))
    for query, distances in enumerate(cdist(queries, points, "sqeuclidean")):
        allowed = [row for row in distances.argsort() if theirs[row] != mine[query]][:k]
        missing = k - len(allowed)
        assert found.rows[query].tolist() == allowed + [-1] * missing
        expected = [*distances[allowed], *[np.inf] * missing]
        assert found.distances[query] == pytest.approx(expected, abs=1e-4)


def test_blocks_do_not_change_the_result(monkeypatch):
    points = clustered(300)
    whole = nearest(points[:50] + 0.1, points, 5)
    monkeypatch.setattr(neighbours, "_BLOCK_VALUES", 2_000)
    assert np.array_equal(nearest(points[:50] + 0.1, points, 5).rows, whole.rows)


@pytest.mark.parametrize("shoots", [4_000, 60], ids=["each photo", "whole clusters"])
def test_the_approximate_search_finds_nearly_the_same_neighbours_of_other_shoots(shoots):
    points, labels = clustered(4_000), np.arange(4_000) % shoots
    exact, rough = (
        Search(points, labels, approximate=approximate).nearest(points[:200], 10, labels[:200])
        for approximate in (False, True)
    )
    assert (rough.rows >= 0).all()
    assert (labels[rough.rows] != labels[:200, None]).all()
    same = exact.rows == rough.rows
    assert same.mean() > 0.95
    assert rough.distances[same] == pytest.approx(exact.distances[same], abs=1e-3)


def test_the_approximate_search_takes_a_count_that_numpy_worked_out():
    points = clustered(4_000)
    found = Search(points, approximate=True).nearest(points[:5], np.int64(3))
    assert found.rows[:, 0].tolist() == [0, 1, 2, 3, 4]
