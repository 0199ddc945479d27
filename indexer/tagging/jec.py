"""Joint equal contribution (Makadia and others, 2008), the baseline of both papers.

Every group counts equally, under the distance that the papers give it, and the five nearest
photos pass on their keywords. A photo with given tags is scored as in the HPM paper's JEC-CPAM,
which combines two counts without saying how. We multiply them:

    score(w) = (photos tagged w among the 30 nearest) × (1 + Σ photos with both w and a given tag)
"""

from typing import Self

import numpy as np

from indexer.tagging.base import PhotoSet, Tagger, Vocabulary
from indexer.tagging.distances import EqualContribution
from indexer.tagging.transfer import NEIGHBOURS, transfer
from indexer.tagging.validation import tagged_sample


class Jec(Tagger):
    def fit(self, photos: PhotoSet, vocabulary: Vocabulary) -> Self:
        tagged = tagged_sample(photos, len(photos))
        self.search_ = EqualContribution(tagged.features)
        self.tags_ = tagged.tags
        return self

    def score(self, photos: PhotoSet) -> np.ndarray:
        neighbours = self.search_.nearest(photos.features, NEIGHBOURS)
        local = neighbours.vote(np.ones(NEIGHBOURS), self.tags_).toarray()
        together = (photos.tags @ (self.tags_.T @ self.tags_)).toarray()
        has_given = photos.tags.sum(axis=1)[:, None] > 0
        return np.where(
            has_given, local * (1 + together), transfer(neighbours, self.tags_).toarray()
        )
