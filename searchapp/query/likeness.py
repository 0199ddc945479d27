"""Finding photos by how they look: like a phrase, like another photo, or like an upload."""

import threading
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from indexer.errors import TagfillError
from indexer.features.groups import EMBEDDING
from indexer.library.library import Library

if TYPE_CHECKING:
    from PIL.Image import Image

    from indexer.features.embedding.image import ImageEncoder
    from indexer.features.embedding.text import TextEncoder

Ranking = tuple[np.ndarray, np.ndarray]
"""Photo ids, and a confidence for each."""


class Likeness:
    """Thread-safe. Loads each half of the model when first needed, and never downloads it."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._loading = threading.Lock()
        self._text_encoder: TextEncoder | None = None
        self._image_encoder: ImageEncoder | None = None
        self._text_vector = lru_cache(256)(self._encode_text)

    def to_text(self, text: str, ids: np.ndarray) -> Ranking | None:
        """The confidence that each photo shows the text, or None without the embedding."""
        from indexer.tagging.appearance import confidence

        ids = ids[self._library.features.has(EMBEDDING, ids)]
        if not len(ids) or not self.load_text_encoder():
            return None
        cosines = self._library.features.array(EMBEDDING) @ self._text_vector(text.lower())
        return ids, confidence(cosines[ids])

    def to_photo(self, photo_id: int, ids: np.ndarray) -> Ranking:
        self._library.photos.get(photo_id)
        group = self._group()
        if not self._library.features.has(group, np.array([photo_id]))[0]:
            raise TagfillError("This photo has not been looked at yet. Try again after indexing.")
        vector = self._library.features.array(group)[photo_id]
        return self._cosines(group, vector, ids[ids != photo_id])

    def to_image(self, image: "Image", ids: np.ndarray) -> Ranking:
        group = self._group()
        if group != EMBEDDING:
            from indexer.features.describe import describe

            return self._cosines(group, describe(image, [group])[group], ids)
        with self._loading:
            if self._image_encoder is None:
                from indexer.features.embedding.image import ImageEncoder

                if (model := self._library.model(download=False)) is None:
                    raise TagfillError("The model is not here yet. Try again after indexing.")
                self._image_encoder = ImageEncoder(model)
        return self._cosines(group, self._image_encoder.encode([image])[0], ids)

    def load_text_encoder(self) -> bool:
        """Whether there is one."""
        with self._loading:
            if self._text_encoder is None and (model := self._library.model(download=False)):
                from indexer.features.embedding.text import TextEncoder

                self._text_encoder = TextEncoder(model)
            return self._text_encoder is not None and EMBEDDING in self._library.groups()

    def between(self, couples: list[tuple[int, int]]) -> np.ndarray:
        """The cosine of each pair of photos, NaN where one has no features yet."""
        group, pairs = self._group(), np.array(couples).T
        known = self._library.features.has(group, pairs.ravel()).reshape(pairs.shape).all(axis=0)
        ours, theirs = self._library.features.array(group)[pairs[:, known]]
        cosines = np.full(len(couples), np.nan)
        cosines[known] = np.vecdot(ours, theirs) / _lengths(ours) / _lengths(theirs)
        return cosines

    def _encode_text(self, text: str) -> np.ndarray:
        assert self._text_encoder is not None
        return self._text_encoder.encode([text.encode(errors="replace").decode()])[0]

    def _group(self) -> str:
        groups = self._library.groups()
        return next(group for group in (EMBEDDING, "cpam", groups[0]) if group in groups)

    def _cosines(self, group: str, vector: np.ndarray, ids: np.ndarray) -> Ranking:
        ids = ids[self._library.features.has(group, ids)]
        if not len(ids):
            return ids, np.empty(0, np.float32)
        vectors = self._library.features.array(group)
        cosines = vectors @ (vector / _lengths(vector))
        if group != EMBEDDING:
            cosines /= _lengths(vectors)
        return ids, np.clip(cosines[ids], 0, 1)


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(np.vecdot(vectors, vectors), 1e-12))
