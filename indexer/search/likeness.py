"""Finding photos by how they look: like a phrase, like another photo, or like an upload."""

import threading
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from indexer.errors import TagfillError
from indexer.features.groups import EMBEDDING
from indexer.storage.storage import Storage
from indexer.tagging.appearance import confidence

if TYPE_CHECKING:
    from PIL.Image import Image

    from indexer.features.embedding.image import ImageEncoder
    from indexer.features.embedding.model import Model
    from indexer.search.phrases import Phrases

Ranking = tuple[np.ndarray, np.ndarray]
"""Photo ids, and a confidence for each."""


class Likeness:
    """Thread-safe. Loads each half of the model when first needed, and never downloads it."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._loading = threading.Lock()
        self._phrases: Phrases | None = None
        self._image_encoders = lru_cache(1)(_image_encoder)
        # Kept for the next pages of a search, while the library's `state` stays the same.
        self._text_cosines = lru_cache(4)(self._compare)
        self._mapped: tuple[tuple, np.ndarray] | None = None

    def phrases(self) -> "Phrases | None":
        """Return the text model: None without the embedding, or until indexing has fetched it."""
        model = None
        with suppress(TagfillError):  # The folder given with `--model` may have gone.
            model = self._storage.model(download=False)
        if model is None:
            return None
        from indexer.completion.words import saved_lexicon
        from indexer.search.phrases import Phrases

        with self._loading:
            if self._phrases is None or self._phrases.model != model:
                lexicon = saved_lexicon(model)
                self._phrases = Phrases(model, lexicon) if lexicon else None
            return self._phrases

    def to_text(self, text: str, ids: np.ndarray) -> Ranking | None:
        """Return the confidence that each photo shows the text, or None if none can be judged."""
        ids = ids[self._storage.features.has(EMBEDDING, ids)]
        if not len(ids) or (phrases := self.phrases()) is None:
            return None
        state = self._storage.revision(), self._storage.features.version(EMBEDDING), len(ids)
        cosines = self._text_cosines(phrases, text, state)
        return ids, confidence(cosines[ids], phrases.read(text).vagueness)

    def is_name(self, word: str) -> bool:
        """Return whether the text model, if there is one, takes the word for a name."""
        return (phrases := self.phrases()) is not None and phrases.read(word).is_name

    def to_photo(self, photo_id: int, ids: np.ndarray) -> Ranking:
        self._storage.photos.get(photo_id)
        group = self._group()
        if not self._storage.features.has(group, np.array([photo_id]))[0]:
            raise TagfillError("This photo has not been looked at yet. Try again after indexing.")
        vector = self._storage.features.array(group)[photo_id]
        return self._cosines(group, vector, ids[ids != photo_id])

    def to_image(self, image: "Image", ids: np.ndarray) -> Ranking:
        group = self._group()
        if group != EMBEDDING:
            from indexer.features.describe import describe

            return self._cosines(group, describe(image, [group])[group], ids)
        if (model := self._storage.model(download=False)) is None:
            raise TagfillError("The embedding model is not here yet. Try again after indexing.")
        with self._loading:
            vector = self._image_encoders(model).encode([image])[0]
        return self._cosines(group, vector, ids)

    def between(self, couples: list[tuple[int, int]]) -> np.ndarray:
        """Return the cosine of each pair of photos, NaN where one has no features yet."""
        group, pairs = self._group(), np.array(couples).T
        known = self._storage.features.has(group, pairs.ravel()).reshape(pairs.shape).all(axis=0)
        ours, theirs = self._storage.features.array(group)[pairs[:, known]]
        cosines = np.full(len(couples), np.nan)
        cosines[known] = np.vecdot(ours, theirs) / _lengths(ours) / _lengths(theirs)
        return cosines

    def _compare(self, phrases: "Phrases", text: str, state: object) -> np.ndarray:
        # Not `@`: BLAS's threads would spin afterwards, and starve those of the text model.
        return np.vecdot(self._vectors(EMBEDDING), phrases.read(text).direction)

    def _vectors(self, group: str) -> np.ndarray:
        """Return a group's mapped vectors, which are kept because mapping them again is slow."""
        features, mapped = self._storage.features, self._mapped
        vectors = features.array(group)
        key = group, features.version(group), vectors.shape
        if mapped is None or mapped[0] != key:
            mapped = self._mapped = key, vectors
        return mapped[1]

    def _group(self) -> str:
        groups = self._storage.groups()
        return next(group for group in (EMBEDDING, "cpam", groups[0]) if group in groups)

    def _cosines(self, group: str, vector: np.ndarray, ids: np.ndarray) -> Ranking:
        ids = ids[self._storage.features.has(group, ids)]
        if not len(ids):
            return ids, np.empty(0, np.float32)
        vectors = self._vectors(group)
        cosines = vectors @ (vector / _lengths(vector))
        if group != EMBEDDING:
            cosines /= _lengths(vectors)
        return ids, np.clip(cosines[ids], 0, 1)


def _image_encoder(model: "Model") -> "ImageEncoder":
    from indexer.features.embedding.image import ImageEncoder

    return ImageEncoder(model)


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(np.vecdot(vectors, vectors), 1e-12))
