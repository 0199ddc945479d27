"""Learning the distance's weights from tags: the training half of the group-sparsity paper.

Each round mines pairs under the present weights ("E") and regresses on them ("M"). A pair's row
of X holds its squared differences, and y is −1 for a similar pair and +1 for a dissimilar one.

We depart from the paper twice. Each anchor photo has its own intercept, because only the order
of its neighbours matters: otherwise the weights are spent on telling crowded parts of the
feature space from empty ones. And the columns of X are standardised, so that the penalty weighs
on every group alike.
"""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.base import PhotoSet
from indexer.tagging.lasso import emptying_penalty, group_lasso
from indexer.tagging.metric import Features, Weights, equal_weights, project
from indexer.tagging.neighbours import nearest
from indexer.tagging.pairs import Pairs, Rule, mine_pairs
from indexer.tagging.validation import hold_out, tagged_sample

Regulariser = Literal["group", "l1", "l2", "none"]

SAMPLE = 5_000
PENALTIES = (0.3, 0.1, 0.03)
"""The values of λ that validation chooses from, as shares of the λ that prunes everything."""

_MIN_PAIRS = 100


class Regression:
    """The least-squares problem of some pairs, ready to be solved under any penalty."""

    def __init__(self, features: Features, pairs: Pairs) -> None:
        self.equal = equal_weights(features)
        points = project(features, self.equal)
        _, starts, counts = np.unique(pairs.anchors, return_index=True, return_counts=True)
        x = np.empty((len(pairs.anchors), points.shape[1]), np.float32)
        y = np.where(pairs.similar, -1, 1).astype(np.float32)
        for rows in map(slice, starts, starts + counts):
            squares = (points[pairs.partners[rows]] - points[pairs.anchors[rows.start]]) ** 2
            x[rows] = squares - squares.mean(axis=0)
            y[rows] -= y[rows].mean()

        self.gram = x.T @ x
        deviation = np.sqrt(self.gram.diagonal() / len(y))
        # The addition keeps bins that are nearly always empty from being blown up.
        self.scale = deviation + 0.1 * deviation.mean() + 1e-12
        self.gram /= self.scale * len(y)
        self.gram /= self.scale[:, None]
        self.moment = y @ x / len(y) / self.scale

    def solve(self, penalty: float, regulariser: Regulariser = "group") -> Weights:
        """Return the weights at a share `penalty` of the λ that prunes all, or else equal ones."""
        lengths = [len(values) for values in self.equal.values()]
        sizes = {"group": lengths, "l1": [1] * sum(lengths)}.get(regulariser, [sum(lengths)])
        strength = 0 if regulariser == "none" else penalty * emptying_penalty(self.moment, sizes)
        solution = group_lasso(self.gram, self.moment, sizes, strength) / self.scale
        parts = zip(self.equal, np.split(solution, np.cumsum(lengths)[:-1]), strict=True)
        return {g: part * self.equal[g] for g, part in parts if part.any()} or self.equal


def learn_weights(
    photos: PhotoSet, rule: Rule = "near", regulariser: Regulariser = "group"
) -> Weights:
    """Return weights from at most `SAMPLE` tagged photos, or equal ones with too few pairs.

    The first round only has to find better pairs. The second chooses λ on held-out photos.
    """
    photos = tagged_sample(photos, SAMPLE)
    weights = equal_weights(photos.features)
    kept, held = hold_out(len(photos))
    learners = photos.take(kept)
    for penalties in PENALTIES[1:2], PENALTIES if regulariser != "none" else [0]:
        pairs = mine_pairs(project(learners.features, weights), learners.tags, rule)
        if len(pairs.anchors) < _MIN_PAIRS:
            break
        regression = Regression(learners.features, pairs)
        solutions = [regression.solve(penalty, regulariser) for penalty in penalties]
        weights = max(solutions, key=lambda solution: _agreement(photos, held, solution))
    return weights


def _agreement(photos: PhotoSet, held: np.ndarray, weights: Weights) -> float:
    """Return how far held-out photos' five neighbours share their tags: steadier than F1."""
    points = project(photos.features, weights)
    neighbours = nearest(points[held], points, 5, apart=(held, np.arange(len(photos))))
    unit = csr_array(photos.tags / np.sqrt(photos.tags.sum(axis=1))[:, None])
    return float((neighbours.vote(np.ones(5), unit) * unit[held]).sum())
