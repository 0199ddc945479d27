"""Joint equal contribution (Makadia and others, 2008), the baseline of both papers.

Every group counts equally, under the distance that the papers give it, and the five nearest
photos pass on their keywords. A photo with given tags is scored as in the HPM paper's JEC-CPAM,
which combines local frequency and co-occurrence without saying how. We multiply them:

    score(w) = (photos tagged w among the 30 nearest) × Σ Jaccard(w, u)   over the given tags u
"""

from typing import Self

import numpy as np

from indexer.tagging.base import PhotoSet, Tagger, Vocabulary
from indexer.tagging.correlation import cooccurrence, jaccard
from indexer.tagging.distances import EqualContribution
from indexer.tagging.transfer import NEIGHBOURS, transfer
from indexer.tagging.validation import tagged_sample


class Jec(Tagger):
    def fit(self, photos: PhotoSet, vocabulary: Vocabulary) -> Self:
        tagged = tagged_sample(photos, len(photos))
        self.search_ = EqualContribution(tagged.features)
        self.tags_ = tagged.tags
        self.correlation_ = jaccard(cooccurrence(tagged.tags))
        return self

    def score(self, photos: PhotoSet) -> np.ndarray:
        neighbours = self.search_.nearest(photos.features, NEIGHBOURS)
        local = neighbours.vote(np.ones(NEIGHBOURS), self.tags_).toarray()
        together = photos.tags @ self.correlation_ + 1e-3
        alone = transfer(neighbours, self.tags_).toarray()
        return np.where(photos.tags.sum(axis=1)[:, None] > 0, local * together, alone)
