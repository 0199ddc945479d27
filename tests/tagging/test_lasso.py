import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls

from indexer.tagging.lasso import emptying_penalty, group_lasso

SIZES = [3, 1, 4, 2, 5]
GROUPS = np.split(np.arange(sum(SIZES)), np.cumsum(SIZES)[:-1])


def problem(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(80, 15)) + rng.normal(size=(80, 1))
    y = x @ (rng.normal(0.5, 1, 15) * np.repeat([1, 0, 1, 0, 0.2], SIZES)) + rng.normal(size=80)
    return x, y, x.T @ x / 80, x.T @ y / 80


def solve(gram, moment, penalty, sizes=SIZES):
    return group_lasso(gram, moment, sizes, penalty, tolerance=1e-11, iterations=10_000)


def test_it_agrees_with_skglm(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # Compiling takes far longer than solving.
    from skglm import GroupLasso

    for seed, share in (0, 0.02), (1, 0.2), (2, 0.6):
        x, y, gram, moment = problem(seed)
        penalty = share * emptying_penalty(moment, SIZES)
        # skglm halves the squared error.
        theirs = GroupLasso(SIZES, penalty / 2, fit_intercept=False, positive=True, tol=1e-10)
        assert solve(gram, moment, penalty) == pytest.approx(theirs.fit(x, y).coef_, abs=1e-6)


@settings(max_examples=40)
@given(st.integers(0, 10_000), st.floats(0.001, 1.2))
def test_its_solution_meets_the_optimality_conditions(seed, share):
    _, _, gram, moment = problem(seed)
    penalty = share * emptying_penalty(moment, SIZES)
    weights = solve(gram, moment, penalty)
    pull = 2 * (moment - gram @ weights)
    assert weights.min() >= 0
    for group in GROUPS:
        upward = np.maximum(pull[group], 0)
        if length := np.linalg.norm(weights[group]):
            balance = np.where(weights[group] > 0, pull[group], upward)
            assert balance == pytest.approx(penalty * weights[group] / length, abs=1e-6)
        else:
            assert np.linalg.norm(upward) <= penalty + 1e-6


def test_without_a_penalty_it_is_non_negative_least_squares():
    x, y, gram, moment = problem(3)
    assert solve(gram, moment, 0) == pytest.approx(nnls(x, y)[0], abs=1e-6)


def test_the_emptying_penalty_is_the_least_that_prunes_everything():
    _, _, gram, moment = problem(4)
    penalty = emptying_penalty(moment, SIZES)
    assert not solve(gram, moment, 1.001 * penalty).any()
    assert solve(gram, moment, 0.999 * penalty).any()


def test_the_default_tolerance_stops_near_the_solution():
    _, _, gram, moment = problem(5)
    exact = solve(gram, moment, 0.3)
    assert np.linalg.norm(group_lasso(gram, moment, SIZES, 0.3) - exact) < 0.03 * np.linalg.norm(
        exact
    )
