"""Merge the patches of a picture that have come to mean the same, so later blocks have fewer.

This is token merging (Bolya et al., 2023) in a few large steps, and without its split of the
tokens in two. A token's importance is the attention that it receives, and its novelty is that
times its squared distance to the nearest more important token. The most novel are kept, and every
token is averaged into the nearest of those. Adding the log of a merged token's size to its
attention scores makes it count as that many tokens.
"""

import numpy as np

from indexer.features.embedding.graph import Graph
from indexer.features.embedding.inputs import BATCH

# Above any squared distance that matters between normalised tokens, and within float16's range.
FAR = 2e4


def merge(
    graph: Graph, x: str, sizes: str | None, features: str, importance: str, keep: int
) -> tuple[str, str]:
    """Merge `x` (batch, tokens, width) by the distances between its `features`, of that shape.

    `importance` and `sizes` are (batch, 1, tokens); no sizes means that none is merged yet.
    Returns `x` and its sizes for `keep` tokens.
    """
    op = graph.op
    # Centred, the squares are small enough for 16-bit floats to keep their differences.
    features = op("Sub", features, op("ReduceMean", features, [1]))
    products = op("MatMul", features, _flip(graph, features))
    squares = op("ReduceSum", op("Mul", features, features), [2])
    distances = op("Add", op("Add", op("Mul", products, -2.0), squares), _flip(graph, squares))

    own = _flip(graph, importance)
    to_greater = op("Where", op("Greater", importance, own), distances, FAR)
    kept = graph.largest(op("Mul", op("ReduceMin", to_greater, [2]), own), keep, axis=1)
    nearest = op("ArgMin", op("GatherND", distances, kept, batch_dims=1), axis=1)
    # A kept token leads its own group even if another is just like it, so no group is empty.
    numbers = np.broadcast_to(np.arange(keep), (BATCH, 1, keep))
    nearest = op("ScatterElements", nearest, _flip(graph, kept), numbers, axis=2)
    members = graph.cast(op("Equal", nearest, np.arange(keep)[:, None]), graph.dtype)
    members = op("Mul", members, sizes) if sizes else members
    sizes = op("ReduceSum", members, [2])
    return op("MatMul", op("Div", members, sizes), x), _flip(graph, sizes)


def _flip(graph: Graph, x: str) -> str:
    return graph.op("Transpose", x, perm=[0, 2, 1])
