"""CLIP's ViT-B/32 image tower in float32, as rclip and Immich run it on onnxruntime.

The weights are random: the time depends on the architecture alone.
"""

import os
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from indexer.features.embedding.tower import Run

WIDTH, PATCH = 768, 32


def write_model(file: Path, size: int) -> None:
    """An ONNX graph from (batch, 3, size, size) to (batch, 512)."""
    from indexer.features.embedding.graph import Graph, Layer
    from indexer.features.embedding.siglip import Weights, transformer

    rng = np.random.default_rng(0)

    def random(*shape: int) -> np.ndarray:
        return 0.02 * rng.standard_normal(shape, np.float32)

    class RandomWeights(Weights):
        def __init__(self) -> None:
            self.depth = self.heads = 12

        def layer(self, name: str) -> Layer:
            if "norm" in name:
                return Layer(name, 1 + random(WIDTH), random(WIDTH))
            shapes = {"fc1": (4 * WIDTH, WIDTH), "fc2": (WIDTH, 4 * WIDTH)}
            weight = random(*shapes.get(name[-3:], (WIDTH, WIDTH)))
            return Layer(name, weight, random(len(weight)))

    graph, weights = Graph(), RandomWeights()
    x = graph.input(np.float32, "batch", 3, size, size)
    x = graph.op("Conv", x, random(WIDTH, 3, PATCH, PATCH), strides=[PATCH, PATCH])
    x = graph.op("Transpose", graph.op("Reshape", x, [0, WIDTH, -1]), perm=[0, 2, 1])
    class_token_first = graph.op("Pad", x, [0, 1, 0, 0, 0, 0])
    x = graph.op("Add", class_token_first, random((size // PATCH) ** 2 + 1, WIDTH))
    x = transformer(graph, weights, graph.normalise(x, weights.layer("pre_norm")))
    x = graph.normalise(graph.op("Gather", x, 0, axis=1), weights.layer("post_norm"))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(graph.serialise(graph.op("MatMul", x, random(WIDTH, 512))))


def load(file: Path) -> Run:
    """On one thread, with every optimisation that onnxruntime has."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    return lambda batch: session.run(None, {"input": batch})[0]


def preprocess(image: Image.Image, size: int) -> np.ndarray:
    """As both programs do: the short edge to `size`, bicubic, then the central square."""
    scaled = ImageOps.cover(image, (size, size), Image.Resampling.BICUBIC)
    left, top = (scaled.width - size) // 2, (scaled.height - size) // 2
    square = scaled.crop((left, top, left + size, top + size)).convert("RGB")
    return (np.asarray(square, np.float32).transpose(2, 0, 1) / 255 - 0.45) / 0.27
