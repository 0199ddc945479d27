"""Pictures to unit vectors."""

from collections.abc import Sequence

import numpy as np
import onnxruntime
from PIL import Image

from indexer.features.embedding.model import Model


def patches(image: Image.Image, size: int) -> np.ndarray:
    pixels = np.asarray(image.resize((size, size), Image.Resampling.BILINEAR))
    return pixels.reshape(size // 16, 16, size // 16, 48).swapaxes(1, 2).reshape(-1, 768)


class ImageEncoder:
    def __init__(self, model: Model, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._size = model.size
        self._session = onnxruntime.InferenceSession(
            model.cache / f"image-{model.size}.onnx", options, providers=["CPUExecutionProvider"]
        )

    def encode(self, images: Sequence[Image.Image]) -> np.ndarray:
        return self._session.run(
            None, {"input": np.stack([patches(i, self._size) for i in images])}
        )[0]
