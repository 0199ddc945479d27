"""Words to unit vectors."""

from collections.abc import Sequence

import numpy as np
import onnxruntime
import sentencepiece

from indexer.features.embedding.model import Model


class TextEncoder:
    def __init__(self, model: Model, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(
            model.cache / "text.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = sentencepiece.SentencePieceProcessor(
            model_file=str(model.cache / "tokenizer.model")
        )
        self._table = np.load(model.cache / "tokens.npy", mmap_mode="r")

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        vectors = np.zeros((len(texts), 768), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            ids = [*self._tokenizer.encode(text.lower())[:63], 1]
            tokens = self._table[ids + [0] * (64 - len(ids))].astype(np.float32)
            vector[:] = self._session.run(None, {"input": tokens[None]})[0][0]
        return vectors
