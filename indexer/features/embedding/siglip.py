"""SigLIP's two towers, as `transformers` computes them, laid out in a `Graph`.

Both are pre-norm transformers with no mask. The image tower pools its tokens by attention from
one learnt probe, and the text tower takes its last token. Neither normalises its result.
"""

import json
import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import safe_open

from indexer.features.embedding.graph import Graph, Layer
from indexer.features.embedding.inputs import BATCH, PATCH
from indexer.features.embedding.merge import merge
from indexer.features.embedding.variants import Variant

POSITIONS = "embeddings.position_embedding.weight"


class Weights:
    """The weights of the "vision" or "text" tower in a model folder, read as they are needed.

    A tensor in `tuning` replaces the one of its name, and `NAME.up @ NAME.down` is added to NAME.
    """

    def __init__(
        self, directory: Path, tower: str, tuning: Mapping[str, np.ndarray] | None = None
    ) -> None:
        config = json.loads((directory / "config.json").read_bytes())[f"{tower}_config"]
        self.depth: int = config.get("num_hidden_layers", 12)
        self.heads: int = config.get("num_attention_heads", 12)
        self._file = safe_open(directory / "model.safetensors", "numpy")
        self._prefix = f"{tower}_model."
        self._tuning = {name: x.astype(np.float32) for name, x in (tuning or {}).items()}

    def __getitem__(self, name: str) -> np.ndarray:
        if name in self._tuning:
            return self._tuning[name]
        tensor = self._file.get_tensor(self._prefix + name).astype(np.float32, copy=False)
        if (up := self._tuning.get(f"{name}.up")) is None:
            return tensor
        return tensor + (up @ self._tuning[f"{name}.down"]).reshape(tensor.shape)

    def layer(self, name: str) -> Layer:
        return Layer(name, self[f"{name}.weight"], self[f"{name}.bias"])


def image_tower(graph: Graph, weights: Weights, variant: Variant) -> str:
    """From uint8 patches (BATCH, patches, 768), as `inputs.patches` cuts them, to vectors."""
    side, merges = variant.size // PATCH, dict(variant.merges)
    name, kernel, bias = weights.layer("embeddings.patch_embedding")
    kernel = kernel.transpose(0, 2, 3, 1).reshape(len(kernel), 3 * PATCH**2)
    positions = _thinned(weights[POSITIONS], side)
    x = graph.input(np.uint8, BATCH, side**2, kernel.shape[1])
    x = graph.linear(graph.op("Sub", x, 127.5), Layer(name, kernel / 127.5, bias + positions))
    sizes = None
    for block in range(weights.depth):
        x, attention = _attention(graph, weights, x, block, sizes)
        if block in merges:
            features = graph.normalise(x, weights.layer(f"encoder.layers.{block}.layer_norm2"))
            over_heads = graph.op("ReduceMean", attention, [1], keepdims=0)
            received = graph.op("ReduceMean", over_heads, [1])
            x, sizes = merge(graph, x, sizes, features, received, merges[block])
        x = _mlp(graph, weights, x, block)
    x = _pool(graph, weights, graph.normalise(x, weights.layer("post_layernorm")), sizes)
    hidden = graph.normalise(x, weights.layer("head.layernorm"))
    hidden = _gelu(graph, graph.linear(hidden, weights.layer("head.mlp.fc1")))
    return graph.op("Add", x, graph.linear(hidden, weights.layer("head.mlp.fc2")))


def text_tower(graph: Graph, weights: Weights) -> str:
    """From token embeddings (batch, 64, width) to vectors. The token table stays outside."""
    positions = weights[POSITIONS]
    x = graph.op("Add", graph.input(np.float32, "batch", *positions.shape), positions)
    x = graph.op("Gather", transformer(graph, weights, x), -1, axis=1)
    x = graph.normalise(x, weights.layer("final_layer_norm"))
    return graph.linear(x, weights.layer("head"))


def transformer(graph: Graph, weights: Weights, x: str) -> str:
    """Apply every block to (batch, tokens, width)."""
    for block in range(weights.depth):
        x = _mlp(graph, weights, _attention(graph, weights, x, block, None)[0], block)
    return x


def _attention(
    graph: Graph, weights: Weights, x: str, block: int, sizes: str | None
) -> tuple[str, str]:
    """Return the new `x`, and the attention (batch, heads, tokens, tokens)."""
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
    if sizes:
        scores = graph.op("Add", scores, graph.op("Unsqueeze", graph.op("Log", sizes), [1]))
    attention = graph.op("Softmax", scores, axis=-1)
    mixed = graph.op("MatMul", attention, value)
    mixed = graph.op("Reshape", graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])
    return graph.op("Add", *graph.project(mixed, [out]), x), attention


def _mlp(graph: Graph, weights: Weights, x: str, block: int) -> str:
    norm, up, down = (
        weights.layer(f"encoder.layers.{block}.{name}")
        for name in ("layer_norm2", "mlp.fc1", "mlp.fc2")
    )
    hidden = _gelu(graph, *graph.project(x, [up], norm))
    return graph.op("Add", *graph.project(hidden, [down]), x)


def _gelu(graph: Graph, x: str) -> str:
    return graph.op("Gelu", x, approximate="tanh")


def _pool(graph: Graph, weights: Weights, x: str, sizes: str | None) -> str:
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
    if sizes:
        scores = graph.op("Add", scores, graph.op("Log", sizes))
    means = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), x)
    x = graph.op("MatMul", graph.op("Transpose", means, perm=[1, 0, 2]), value.transpose(0, 2, 1))
    x = graph.op("Reshape", graph.op("Transpose", x, perm=[1, 0, 2]), [0, -1])
    x = graph.op("Add", x, value_bias.ravel())
    return graph.linear(x, weights.layer("head.attention.out_proj"))


def _thinned(positions: np.ndarray, side: int) -> np.ndarray:
    """Return `side` × `side` evenly spread entries of a square table of position embeddings."""
    trained = math.isqrt(len(positions))
    kept = np.linspace(0, trained - 1, side).round().astype(int)
    return positions[(kept[:, None] * trained + kept).ravel()]
