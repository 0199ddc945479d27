"""SigLIP's two towers, as `transformers` computes them, laid out in a `Graph`.

Both are pre-norm transformers with no mask. The image tower pools its tokens by attention from
one learnt probe, and the text tower takes its last token. Neither normalises its result.
"""

import math

import numpy as np
from PIL import Image

from indexer.features.embedding.graph import Graph, Layer
from indexer.features.embedding.inputs import PATCH
from indexer.features.embedding.weights import Weights


def image_tower(graph: Graph, weights: Weights, size: int) -> str:
    """From uint8 patches (batch, patches, 768), as `inputs.patches` cuts them, to vectors."""
    side = size // PATCH
    name, kernel, bias = weights.layer("embeddings.patch_embedding")
    kernel = kernel.transpose(0, 2, 3, 1).reshape(len(kernel), 3 * PATCH**2)
    positions = _resized(weights["embeddings.position_embedding.weight"], side)
    x = graph.input(np.uint8, side**2, kernel.shape[1])
    x = graph.linear(graph.op("Sub", x, 127.5), Layer(name, kernel / 127.5, bias + positions))
    x = transformer(graph, weights, x)
    x = _pool(graph, weights, graph.normalise(x, weights.layer("post_layernorm")))
    hidden = graph.normalise(x, weights.layer("head.layernorm"))
    hidden = _gelu(graph, graph.linear(hidden, weights.layer("head.mlp.fc1")))
    return graph.op("Add", x, graph.linear(hidden, weights.layer("head.mlp.fc2")))


def text_tower(graph: Graph, weights: Weights) -> str:
    """From token embeddings (batch, 64, width) to vectors. The token table stays outside."""
    positions = weights["embeddings.position_embedding.weight"]
    x = graph.op("Add", graph.input(np.float32, *positions.shape), positions)
    x = graph.op("Gather", transformer(graph, weights, x), -1, axis=1)
    x = graph.normalise(x, weights.layer("final_layer_norm"))
    return graph.linear(x, weights.layer("head"))


def transformer(graph: Graph, weights: Weights, x: str) -> str:
    """(batch, tokens, width) to the same shape."""
    for block in range(weights.depth):
        norm1, query, key, value, out, norm2, up, down = (
            weights.layer(f"encoder.layers.{block}.{name}")
            for name in (
                "layer_norm1",
                *(f"self_attn.{part}_proj" for part in ("q", "k", "v", "out")),
                "layer_norm2",
                "mlp.fc1",
                "mlp.fc2",
            )
        )
        scale = (len(query.weight) / weights.heads) ** -0.5
        query = Layer(query.name, query.weight * scale, query.bias * scale)
        hidden = _attend(graph, graph.project(x, [query, key, value], norm1), weights.heads)
        x = graph.op("Add", *graph.project(hidden, [out]), x)
        hidden = _gelu(graph, *graph.project(x, [up], norm2))
        x = graph.op("Add", *graph.project(hidden, [down]), x)
    return x


def _attend(graph: Graph, projections: list[str], heads: int) -> str:
    query, key, value = (
        graph.op("Transpose", graph.op("Reshape", x, [0, 0, heads, -1]), perm=order)
        for x, order in zip(projections, ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]), strict=True)
    )
    attention = graph.op("Softmax", graph.op("MatMul", query, key), axis=-1)
    mixed = graph.op("Transpose", graph.op("MatMul", attention, value), perm=[0, 2, 1, 3])
    return graph.op("Reshape", mixed, [0, 0, -1])


def _gelu(graph: Graph, x: str) -> str:
    return graph.op("Gelu", x, approximate="tanh")


def _pool(graph: Graph, weights: Weights, x: str) -> str:
    """Attention from the probe, (batch, tokens, width) to (batch, width).

    The query is a constant, so it is folded into the key projection, and the value projection
    is applied after the weighted mean: to one token a head instead of to every token.
    """
    probe = weights["head.probe"].ravel()
    split = (3, weights.heads, -1)
    query, key, value = weights["head.attention.in_proj_weight"].reshape(*split, len(probe))
    query_bias, _, value_bias = weights["head.attention.in_proj_bias"].reshape(split)
    query = query @ probe + query_bias
    scorer = np.einsum("hd,hdw->wh", query, key) / math.sqrt(query.shape[1])
    scores = graph.op("Transpose", graph.op("MatMul", x, scorer), perm=[0, 2, 1])
    means = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), x)
    x = graph.op("MatMul", graph.op("Transpose", means, perm=[1, 0, 2]), value.transpose(0, 2, 1))
    x = graph.op("Reshape", graph.op("Transpose", x, perm=[1, 0, 2]), [0, -1])
    x = graph.op("Add", x, value_bias.ravel())
    return graph.linear(x, weights.layer("head.attention.out_proj"))


def _resized(positions: np.ndarray, side: int) -> np.ndarray:
    """The square table of position embeddings, interpolated to `side` × `side`."""
    trained = math.isqrt(len(positions))
    planes = [
        np.asarray(Image.fromarray(plane).resize((side, side), Image.Resampling.BICUBIC))
        for plane in positions.T.reshape(-1, trained, trained)
    ]
    return np.reshape(planes, (-1, side**2)).T
