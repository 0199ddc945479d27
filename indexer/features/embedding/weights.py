"""One tower's weights, read from a Hugging Face model folder."""

import json
from pathlib import Path

import numpy as np
from safetensors import safe_open

from indexer.features.embedding.graph import Layer


class Weights:
    """`tower` is "vision" or "text". Tensors are read one at a time, as they are asked for."""

    def __init__(self, directory: Path, tower: str) -> None:
        config = json.loads((directory / "config.json").read_bytes())[f"{tower}_config"]
        self.depth: int = config.get("num_hidden_layers", 12)
        self.heads: int = config.get("num_attention_heads", 12)
        self._file = safe_open(directory / "model.safetensors", "numpy")
        self._prefix = f"{tower}_model."

    def __getitem__(self, name: str) -> np.ndarray:
        return self._file.get_tensor(self._prefix + name).astype(np.float32, copy=False)

    def layer(self, name: str) -> Layer:
        return Layer(name, self[f"{name}.weight"], self[f"{name}.bias"])
