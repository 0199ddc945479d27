"""Words to unit vectors."""

from collections.abc import Sequence

import numpy as np

from indexer.features.embedding.inputs import Tokens
from indexer.features.embedding.model import Model
from indexer.features.embedding.samples import PHRASES

BATCH = 8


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
            raise model.text.condemn(error) from error

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Texts in any language to unit float32 vectors, (texts, dimensions)."""
        vectors = np.empty((len(texts), self._dimensions), np.float32)
        for start in range(0, len(texts), BATCH):
            batch = slice(start, start + BATCH)
            vectors[batch] = self._run(self._tokens.embed(texts[batch]))
        return vectors
