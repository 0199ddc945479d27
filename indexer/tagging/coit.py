"""Collaborative image tagging (the HPM paper's algorithms 1 and 2), from given tags alone.

    f(w)      = 1 + 1 / (photos tagged w)
    sim(p, q) = Σ v(w, p) v(w, q) f(w)
    score(w)  = Σ v(w, q) f(w)      over the 30 photos q most similar to p

With NMF, the training photos' v is replaced by its low-rank approximation. A photo that shares
nothing with p is no neighbour, so with no given tags nothing is suggested.
"""

from typing import Self

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.base import PhotoSet, Tagger, Vocabulary
from indexer.tagging.neighbours import blocks, smallest
from indexer.tagging.nmf import factorise

NEIGHBOURS = 30


class Coit(Tagger):
    """`rank` is NMF's, or None for the lightweight algorithm."""

    def __init__(self, rank: int | None = None) -> None:
        self.rank = rank

    def fit(self, photos: PhotoSet, vocabulary: Vocabulary) -> Self:
        self.tags_ = photos.tags
        self.rarity_ = 1 + 1 / np.maximum(photos.tags.sum(axis=0), 1)
        self.factors_ = None if self.rank is None else factorise(photos.tags, self.rank)
        return self

    def score(self, photos: PhotoSet) -> np.ndarray:
        scores = np.zeros(photos.tags.shape, np.float32)
        for block in blocks(len(photos), max(self.tags_.shape)):
            given = photos.tags[block].toarray() * self.rarity_
            if self.factors_ is None:
                scores[block] = self._gather(given, self.tags_)
            else:
                mixes, topics = self.factors_
                scores[block] = self._gather(given @ topics.T, mixes) @ topics
        return scores * self.rarity_

    @staticmethod
    def _gather(queries: np.ndarray, profiles: np.ndarray | csr_array) -> np.ndarray:
        """Return the sum of the profiles most similar to each query."""
        similarity = queries @ profiles.T
        neighbours = smallest(np.where(similarity > 0, -similarity, np.inf), NEIGHBOURS)
        return csr_array(neighbours.vote(np.ones(NEIGHBOURS), profiles)).toarray()
