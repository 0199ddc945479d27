"""The direction in the embedding that a word or phrase stands for."""

import os
import threading
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from indexer.library.learning.words import TextVectors
from indexer.photos.tagnames import tidy

if TYPE_CHECKING:
    from indexer.features.embedding.model import Model
    from indexer.features.embedding.text import TextEncoder


class Phrases:
    """Thread-safe. An everyday word's vector is on disk, so it needs no text model loaded."""

    def __init__(self, model: "Model", centre: np.ndarray) -> None:
        self.model = model
        self.direction = lru_cache(256)(self._direction)
        self._centre = centre
        self._everyday = TextVectors(model, model.cache / "words.npz")
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        with self._lock:
            self._encoder.encode(["photo"])

    def _direction(self, text: str) -> np.ndarray:
        """(d,) the text's unit vector, less the part that all words share."""
        if (vector := self._everyday.get(text)) is None:
            with self._lock:
                vector = self._encoder.encode([tidy(text)])[0]
        return vector - self._centre

    @cached_property
    def _encoder(self) -> "TextEncoder":
        from indexer.features.embedding.text import TextEncoder

        return TextEncoder(self.model, threads=min(os.cpu_count() or 1, 4))
