"""Logistic regression that starts from what is already believed.

    minimise Σᵢ wᵢ · loss(yᵢ, offsetᵢ + aᵢ·β) + ½‖β‖²

scikit-learn's has neither offsets nor bounds. Callers scale the columns of a by how far they let
each coefficient move.
"""

import numpy as np


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -80)))


def adjust(
    design: np.ndarray,
    answers: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray | float = 1.0,
    lower: np.ndarray | float = -np.inf,
) -> np.ndarray:
    """(p,) β, no less than `lower`, for an (n, p) design and (n,) answers of 0 and 1."""
    from scipy.optimize import Bounds, minimize  # Slow to load.

    def objective(beta: np.ndarray) -> tuple[float, np.ndarray]:
        logits = offsets + design @ beta
        loss = np.sum(weights * (np.logaddexp(0, logits) - answers * logits))
        return loss + beta @ beta / 2, (weights * (sigmoid(logits) - answers)) @ design + beta

    start = np.zeros(design.shape[1])
    return minimize(objective, start, jac=True, method="L-BFGS-B", bounds=Bounds(lower, np.inf)).x
