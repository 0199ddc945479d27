"""The group-sparsity tagger (Zhang and others, 2010): learn weights, prune, transfer keywords."""

from typing import Self

import numpy as np

from indexer.tagging.base import PhotoSet, Tagger, Vocabulary
from indexer.tagging.metric import Weights, project
from indexer.tagging.neighbours import nearest
from indexer.tagging.pairs import Rule
from indexer.tagging.transfer import NEIGHBOURS, transfer
from indexer.tagging.validation import tagged_sample
from indexer.tagging.weighting import Regulariser, learn_weights


class GroupSparse(Tagger):
    """Other regularisers and pair rules give the paper's baselines.

    With `weights` nothing is learnt, so that weights from one set of photos can serve another.
    """

    def __init__(
        self,
        rule: Rule = "near",
        regulariser: Regulariser = "group",
        weights: Weights | None = None,
    ) -> None:
        self.rule = rule
        self.regulariser = regulariser
        self.weights = weights

    def fit(self, photos: PhotoSet, vocabulary: Vocabulary) -> Self:
        tagged = tagged_sample(photos, len(photos))
        self.weights_ = self.weights or learn_weights(tagged, self.rule, self.regulariser)
        self.points_ = project(tagged.features, self.weights_)
        self.tags_ = tagged.tags
        return self

    def score(self, photos: PhotoSet) -> np.ndarray:
        neighbours = nearest(project(photos.features, self.weights_), self.points_, NEIGHBOURS)
        return transfer(neighbours, self.tags_).toarray()
