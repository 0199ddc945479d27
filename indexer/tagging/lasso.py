"""Penalised least squares with non-negative weights (the group-sparsity paper's equations 1 to 3).

    minimise (1/n) ‖X w − y‖² + λ Σ ‖w_G‖₂   over w ≥ 0

The paper's four problems differ only in the groups G: its feature groups (the group lasso), one
group for each weight (L1), one group of all weights (L2), or λ = 0 (least squares). We solve them
by accelerated proximal gradient (FISTA, restarted when it overshoots) on XᵀX, so that a step
costs the same however many pairs there are.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.linalg import get_blas_funcs


def _norms(values: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    return np.sqrt(np.add.reduceat(values**2, np.cumsum(sizes) - sizes))


def emptying_penalty(moment: np.ndarray, sizes: Sequence[int]) -> float:
    """Return the least λ at which every weight is zero."""
    return float(_norms(2 * np.maximum(moment, 0), sizes).max())


def group_lasso(
    gram: np.ndarray,
    moment: np.ndarray,
    sizes: Sequence[int],
    penalty: float,
    *,
    tolerance: float = 1e-3,
    iterations: int = 300,
) -> np.ndarray:
    """Return (p,) weights for `gram` = XᵀX/n, `moment` = Xᵀy/n and consecutive group `sizes`.

    It stops once a step moves the weights by less than `tolerance` of their length.
    """
    weights = ahead = np.zeros_like(moment)
    # A step's cost is reading the matrix, and a symmetric product reads only half.
    times_gram = partial(get_blas_funcs("symv", [gram]), 1, gram.T)
    step = 1 / (2 * _largest_eigenvalue(times_gram, len(gram)))
    age = 0
    for _ in range(iterations):
        moved = np.maximum(ahead - 2 * step * (times_gram(ahead) - moment), 0)
        norms = _norms(moved, sizes)
        shrunk = np.maximum(norms - step * penalty, 0)
        moved *= np.repeat(np.divide(shrunk, norms, out=shrunk, where=norms > 0), sizes)
        change = moved - weights
        age = 0 if (ahead - moved) @ change > 0 else age + 1
        weights, ahead = moved, moved + age / (age + 3) * change
        if age and np.linalg.norm(change) <= tolerance * np.linalg.norm(weights):
            break
    return weights


def _largest_eigenvalue(multiply: Callable[[np.ndarray], np.ndarray], size: int) -> float:
    """Return an estimate by power iteration, rounded up because that approaches from below."""
    vector = np.random.default_rng(0).random(size)
    for _ in range(20):
        vector = multiply(vector)
        length = max(float(np.linalg.norm(vector)), 1e-12)
        vector /= length
    return 1.1 * length
