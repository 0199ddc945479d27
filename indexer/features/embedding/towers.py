"""SigLIP's two towers, as `transformers` computes them, laid out in a `Graph`.

Both are pre-norm transformers with no mask. The image tower pools its tokens by attention from
one learnt probe, and the text tower takes its last token. Neither normalises its result.
"""

import math

import numpy as np

from indexer.features.embedding.graph import Graph, Layer
from indexer.features.embedding.inputs import BATCH, PATCH
from indexer.features.embedding.merge import merge
from indexer.features.embedding.weights import Weights

# For the time it saves, merging costs least fidelity here, between attention and MLP.
MERGE_BLOCK = 6


def image_tower(graph: Graph, weights: Weights, size: int) -> str:
    """From uint8 patches (BATCH, patches, 768), as `inputs.patches` cuts them, to vectors."""
    side = size // PATCH
    name, kernel, bias = weights.layer("embeddings.patch_embedding")
    kernel = kernel.transpose(0, 2, 3, 1).reshape(len(kernel), 3 * PATCH**2)
    positions = _thinned(weights["embeddings.position_embedding.weight"], side)
    x = graph.input(np.uint8, BATCH, side**2, kernel.shape[1])
    x = graph.linear(graph.op("Sub", x, 127.5), Layer(name, kernel / 127.5, bias + positions))
    blocks, log_sizes = range(weights.depth), None
    # Merging costs some fidelity, so it is only for pictures that were shrunk for speed.
    shrunk = side**2 < len(weights["embeddings.position_embedding.weight"])
    if shrunk and not graph.exact and MERGE_BLOCK + 1 in blocks:
        x = transformer(graph, weights, x, blocks[:MERGE_BLOCK])
        x = _attention(graph, weights, x, MERGE_BLOCK, None)
        # Tokens that the next attention could hardly tell apart lose least by being merged.
        following = f"encoder.layers.{MERGE_BLOCK + 1}"
        keys = graph.normalise(x, weights.layer(f"{following}.layer_norm1"))
        keys = graph.linear(keys, weights.layer(f"{following}.self_attn.k_proj"))
        # Three fifths are kept, rounded down to whole vector registers of 16.
        x, log_sizes = merge(graph, x, keys, side**2, side**2 * 3 // 5 // 16 * 16)
        x, blocks = _mlp(graph, weights, x, MERGE_BLOCK), blocks[MERGE_BLOCK + 1 :]
    x = transformer(graph, weights, x, blocks, log_sizes)
    x = _pool(graph, weights, graph.normalise(x, weights.layer("post_layernorm")), log_sizes)
    hidden = graph.normalise(x, weights.layer("head.layernorm"))
    hidden = _gelu(graph, graph.linear(hidden, weights.layer("head.mlp.fc1")))
    return graph.op("Add", x, graph.linear(hidden, weights.layer("head.mlp.fc2")))


def text_tower(graph: Graph, weights: Weights) -> str:
    """From token embeddings (batch, 64, width) to vectors. The token table stays outside."""
    positions = weights["embeddings.position_embedding.weight"]
    x = graph.op("Add", graph.input(np.float32, "batch", *positions.shape), positions)
    x = graph.op("Gather", transformer(graph, weights, x, range(weights.depth)), -1, axis=1)
    x = graph.normalise(x, weights.layer("final_layer_norm"))
    return graph.linear(x, weights.layer("head"))


def transformer(
    graph: Graph, weights: Weights, x: str, blocks: range, log_sizes: str | None = None
) -> str:
    """(batch, tokens, width) to the same shape. `log_sizes` are those of merged tokens."""
    for block in blocks:
        x = _mlp(graph, weights, _attention(graph, weights, x, block, log_sizes), block)
    return x


def _attention(graph: Graph, weights: Weights, x: str, block: int, log_sizes: str | None) -> str:
    norm = weights.layer(f"encoder.layers.{block}.layer_norm1")
    q, k, v, out = (
        weights.layer(f"encoder.layers.{block}.self_attn.{part}_proj")
        for part in ("q", "k", "v", "out")
    )
    scale = (len(q.weight) / weights.heads) ** -0.5
    projections = graph.project(x, [Layer(q.name, q.weight * scale, q.bias * scale), k, v], norm)
    split = [0, 0, weights.heads, -1]
    query, key, value = (
        graph.op("Transpose", graph.op("Reshape", part, split), perm=[0, 2, 1, 3])
        for part in projections
    )
    scores = graph.op("MatMul", query, graph.op("Transpose", key, perm=[0, 1, 3, 2]))
    if log_sizes:
        scores = graph.op("Add", scores, graph.op("Unsqueeze", log_sizes, [1]))
    mixed = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), value)
    mixed = graph.op("Reshape", graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])
    return graph.op("Add", *graph.project(mixed, [out]), x)


def _mlp(graph: Graph, weights: Weights, x: str, block: int) -> str:
    norm, up, down = (
        weights.layer(f"encoder.layers.{block}.{name}")
        for name in ("layer_norm2", "mlp.fc1", "mlp.fc2")
    )
    hidden = _gelu(graph, *graph.project(x, [up], norm))
    return graph.op("Add", *graph.project(hidden, [down]), x)


def _gelu(graph: Graph, x: str) -> str:
    return graph.op("Gelu", x, approximate="tanh")


def _pool(graph: Graph, weights: Weights, x: str, log_sizes: str | None) -> str:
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
    if log_sizes:
        scores = graph.op("Add", scores, log_sizes)
    means = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), x)
    x = graph.op("MatMul", graph.op("Transpose", means, perm=[1, 0, 2]), value.transpose(0, 2, 1))
    x = graph.op("Reshape", graph.op("Transpose", x, perm=[1, 0, 2]), [0, -1])
    x = graph.op("Add", x, value_bias.ravel())
    return graph.linear(x, weights.layer("head.attention.out_proj"))


def _thinned(positions: np.ndarray, side: int) -> np.ndarray:
    """`side` × `side` evenly spread entries of the square table of position embeddings.

    The model has never seen a blend of two, and finds photos less well with an interpolated table.
    """
    trained = math.isqrt(len(positions))
    kept = np.linspace(0, trained - 1, side).round().astype(int)
    return positions[(kept[:, None] * trained + kept).ravel()]
