"""The text match alone: the cosine of a photo's embedding and a tag's. It learns nothing."""

from typing import Self

import numpy as np

from indexer.tagging.base import PhotoSet, Tagger, Vocabulary
from indexer.tagging.metric import EMBEDDING


class ZeroShot(Tagger):
    def fit(self, photos: PhotoSet, vocabulary: Vocabulary) -> Self:
        if vocabulary.text is None:
            raise ValueError("Zero-shot tagging needs the text embeddings of the vocabulary.")
        self.text_ = vocabulary.text
        return self

    def score(self, photos: PhotoSet) -> np.ndarray:
        return photos.features[EMBEDDING] @ self.text_.T
