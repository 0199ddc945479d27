"""Words to unit vectors."""

from collections.abc import Sequence

import numpy as np
from safetensors.numpy import load_file

from indexer.features.embedding import source
from indexer.features.embedding.inputs import Tokens
from indexer.features.embedding.model import Model
from indexer.features.embedding.samples import PHRASES

BATCH = 8


def shipped_vectors(model: Model) -> dict[str, np.ndarray]:
    """Return the unit vectors of the lower-case words that come with the package, if they fit."""
    if model.identity != source.IDENTITY:
        return {}
    vectors = load_file(source.WORD_VECTORS)
    return {word: vector.astype(np.float32) for word, vector in vectors.items()}


class TextEncoder:
    """Thread-safe. A text's vector does not depend on the others in its batch."""

    def __init__(self, model: Model, threads: int = 1) -> None:
        self._dimensions = model.dimensions
        self._run = model.text.load(threads)
        try:
            self._tokens = Tokens(model.text.folder)
            with np.load(model.text.answers) as known:
                expected = known["inputs"]
            if not np.array_equal(self._tokens.embed(PHRASES[: len(expected)]), expected):
                raise ValueError("its tokenizer or token table has changed")
        except (OSError, RuntimeError, ValueError) as error:
            raise model.text.invalidate(error) from error

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Texts in any language to unit float32 vectors, (texts, dimensions)."""
        vectors = np.empty((len(texts), self._dimensions), np.float32)
        for start in range(0, len(texts), BATCH):
            batch = slice(start, start + BATCH)
            vectors[batch] = self._run(self._tokens.embed(texts[batch]))
        return vectors
