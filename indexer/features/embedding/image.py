"""Pictures to unit vectors."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from indexer.features.embedding.inputs import BATCH, patches
from indexer.features.embedding.model import Model


class ImageEncoder:
    """Thread-safe. A picture's vector does not depend on the others in its batch."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._run = model.image.load(threads=1)

    def encode(self, images: Sequence[Image.Image]) -> np.ndarray:
        """Upright RGB images of any size to unit float32 vectors, (images, dimensions)."""
        vectors = np.empty((len(images), self._model.dimensions), np.float32)
        for start in range(0, len(images), BATCH):
            batch = patches(images[start : start + BATCH], self._model.variant.size)
            filled = np.resize(batch, (BATCH, *batch.shape[1:]))
            vectors[start : start + BATCH] = self._run(filled)[: len(batch)]
        return vectors
