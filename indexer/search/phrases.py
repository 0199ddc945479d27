"""The direction in the embedding that a word or phrase stands for."""

import re
import threading
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from indexer.completion.words import TextVectors
from indexer.cores import usable_cores
from indexer.photos.tagnames import tidy
from indexer.tagging.appearance import NONSENSE, vagueness
from indexer.tagging.completion.lexicon import AKIN, Lexicon
from indexer.tagging.kinds import Kind

if TYPE_CHECKING:
    from indexer.features.embedding.model import Model
    from indexer.features.embedding.text import TextEncoder

_JAPANESE = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")
_WORDS = {
    "犬": "dog", "椅子": "chair", "空": "sky", "人": "person", "車": "car", "木": "tree",
    "水": "water", "手": "hand",
}  # fmt: skip


class Phrase(NamedTuple):
    direction: np.ndarray
    """(d,) the text's unit vector, less the part that all words share."""
    vagueness: float
    is_name: bool
    """Of a person, pet or place, which no picture can be trusted to show."""


class Phrases:
    """Thread-safe. An everyday word's vector is on disk, so it needs no text model loaded."""

    def __init__(self, model: "Model", lexicon: Lexicon) -> None:
        self.model = model
        self.read = lru_cache(256)(self._read)
        self._lexicon, self._centre = lexicon, lexicon.centre
        self._stored = TextVectors(model, model.cache / "words.npz")
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        self.read(NONSENSE[0])

    def _read(self, text: str) -> Phrase:
        vector, nonsense = self._stored.get(text), None
        if vector is None:
            with self._lock:
                vector, nonsense = self._encoder.encode([tidy(text)])[0], self._nonsense
        direction, kinds = vector - self._centre, self._lexicon.kinds(vector)
        # The text model ignores capitals, which may be all that marks a name such as Fido.
        unfamiliar = text.istitle() and self._lexicon.likeness(direction) < AKIN
        is_name = kinds[Kind.PERSON] + kinds[Kind.PLACE] > 0.7 or (
            unfamiliar and kinds[Kind.SUBJECT] + kinds[Kind.OTHER] < 0.6
        )
        if _JAPANESE.search(text):
            direction = direction - self._japanese
        return Phrase(direction, vagueness(direction, nonsense, kinds[Kind.PERSON]), is_name)

    @cached_property
    def _nonsense(self) -> np.ndarray:
        return self._encoder.encode(NONSENSE).mean(axis=0) - self._centre

    @cached_property
    def _japanese(self) -> np.ndarray:
        """(d,) what the language adds to a word. Left in, it finds photos that look Japanese."""
        with self._lock:
            vectors = self._encoder.encode([*_WORDS]) - self._encoder.encode([*_WORDS.values()])
        return vectors.mean(axis=0)

    @cached_property
    def _encoder(self) -> "TextEncoder":
        from indexer.features.embedding.text import TextEncoder

        return TextEncoder(self.model, threads=min(usable_cores(), 4))
