"""SigLIP's two towers as ONNX graphs."""

from typing import Any

import numpy as np
import onnx
from PIL import Image

from indexer.features.embedding.graph import Graph

f32 = np.float32


def linear(g: Graph, x: str, w: np.ndarray, b: np.ndarray, int8: bool) -> str:
    if not int8:
        return g.op("Add", g.op("MatMul", x, w.T), b)
    scale = np.abs(w).max(1) / 127
    peak = g.op("ReduceMax", g.op("Abs", x), [-1])
    q = g.op("QuantizeLinear", g.op("Div", x, peak), f32(1 / 127), np.uint8(128))
    wq = np.rint(w.T / scale).astype(np.int8)
    y = g.op("MatMulIntegerToFloat", q, wq, f32(1 / 127), scale, np.uint8(128))
    return g.op("Add", g.op("Mul", y, peak), b)


def encoder(g: Graph, x: str, get: Any, int8: bool) -> str:
    for i in range(12):
        p = f"encoder.layers.{i}."
        h = g.op("LayerNormalization", x, *get(p + "layer_norm1"), epsilon=1e-6)
        qkv = [linear(g, h, *get(f"{p}self_attn.{n}_proj"), int8) for n in "qkv"]
        h = g.op("MultiHeadAttention", *qkv, num_heads=12)
        x = g.op("Add", x, linear(g, h, *get(p + "self_attn.out_proj"), int8))
        h = g.op("LayerNormalization", x, *get(p + "layer_norm2"), epsilon=1e-6)
        h = g.op("FastGelu", linear(g, h, *get(p + "mlp.fc1"), int8))
        x = g.op("Add", x, linear(g, h, *get(p + "mlp.fc2"), int8))
    return x


def image_tower(weights: Any, size: int, int8: bool) -> bytes:
    def one(n: str) -> np.ndarray:
        return weights.get_tensor("vision_model." + n)

    def get(n: str) -> tuple[np.ndarray, np.ndarray]:
        return one(n + ".weight"), one(n + ".bias")

    g, side = Graph(), size // 16
    w, b = get("embeddings.patch_embedding")
    w = w.transpose(0, 2, 3, 1).reshape(768, -1)
    table = one("embeddings.position_embedding.weight").T.reshape(768, 14, 14)
    planes = [Image.fromarray(p).resize((side, side), Image.Resampling.BICUBIC) for p in table]
    table = np.stack([np.asarray(p) for p in planes]).reshape(768, -1).T
    x = g.op("Cast", "input", to=onnx.TensorProto.FLOAT)
    x = linear(g, g.op("Sub", x, f32(127.5)), w / 127.5, b + table, False)
    x = encoder(g, x, get, int8)
    x = g.op("LayerNormalization", x, *get("post_layernorm"), epsilon=1e-6)
    wq, wk, wv = one("head.attention.in_proj_weight").reshape(3, 12, 64, 768)
    bq, _, bv = one("head.attention.in_proj_bias").reshape(3, 12, 64)
    q = wq @ one("head.probe").ravel() + bq
    a = g.op("Softmax", g.op("MatMul", x, np.einsum("hd,hdc->ch", q, wk) / 8), axis=1)
    x = g.op("MatMul", g.op("Transpose", a, perm=[0, 2, 1]), x)
    x = g.op("MatMul", g.op("Transpose", x, perm=[1, 0, 2]), wv.transpose(0, 2, 1))
    x = g.op("Reshape", g.op("Transpose", x, perm=[1, 0, 2]), [-1, 768])
    x = linear(g, g.op("Add", x, bv.ravel()), *get("head.attention.out_proj"), False)
    h = g.op("LayerNormalization", x, *get("head.layernorm"), epsilon=1e-6)
    h = g.op("FastGelu", linear(g, h, *get("head.mlp.fc1"), False))
    x = g.op("Add", x, linear(g, h, *get("head.mlp.fc2"), False))
    return g.finish(onnx.TensorProto.UINT8, ["n", side**2, 768], g.op("LpNormalization", x))


def text_tower(weights: Any, int8: bool) -> bytes:
    def get(n: str) -> tuple[np.ndarray, np.ndarray]:
        n = "text_model." + n
        return weights.get_tensor(n + ".weight"), weights.get_tensor(n + ".bias")

    g = Graph()
    x = g.op("Add", "input", weights.get_tensor("text_model.embeddings.position_embedding.weight"))
    x = g.op("Gather", encoder(g, x, get, int8), -1, axis=1)
    x = g.op("LayerNormalization", x, *get("final_layer_norm"), epsilon=1e-6)
    x = linear(g, x, *get("head"), False)
    return g.finish(onnx.TensorProto.FLOAT, ["n", 64, 768], g.op("LpNormalization", x))
