"""Merge the patches of a picture that have come to mean the same, so later blocks have fewer.

This is token merging (Bolya et al., 2023), done once instead of in every block, and without its
split of the tokens in two. A token's novelty is its distance to the nearest token before it, so
one of any group of look-alikes is novel. The most novel are kept, and every token is averaged
into the nearest of those. Adding the log of a merged token's size to its attention scores makes
it count as that many tokens.
"""

import numpy as np

from indexer.features.embedding.graph import Graph

# Above any squared distance that matters between normalised tokens, and within float16's range.
FAR = 2e4


def merge(graph: Graph, x: str, features: str, tokens: int, keep: int) -> tuple[str, str]:
    """Merge `x` (batch, tokens, width) by the distances between its `features`, of that shape.

    Returns (batch, keep, width), and the log of each token's size, (batch, 1, keep).
    """
    op = graph.op
    # Centred, the squares are small enough for 16-bit floats to keep their differences.
    features = op("Sub", features, op("ReduceMean", features, [1]))
    products = op("MatMul", features, _flip(graph, features))
    squares = op("ReduceSum", op("Mul", features, features), [2])
    distances = op("Add", op("Add", op("Mul", products, -2.0), squares), _flip(graph, squares))

    earlier_only = op("Add", distances, np.triu(np.full((tokens, tokens), FAR)))
    kept = graph.largest(op("ReduceMin", earlier_only, [2]), keep, axis=1)
    itself_first = op("Sub", distances, FAR * np.eye(tokens))
    nearest = op("ArgMin", op("GatherND", itself_first, kept, batch_dims=1), axis=1)
    members = graph.cast(op("Equal", nearest, np.arange(keep)[:, None]), graph.dtype)
    sizes = op("ReduceSum", members, [2])
    return op("Div", op("MatMul", members, x), sizes), _flip(graph, op("Log", sizes))


def _flip(graph: Graph, x: str) -> str:
    return graph.op("Transpose", x, perm=[0, 2, 1])
