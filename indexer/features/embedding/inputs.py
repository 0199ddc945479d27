"""What the towers are fed: pictures as patches, and words as token embeddings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from indexer.features.embedding.variants import FULL

# The image graph takes exactly this many pictures: fixed shapes let a runtime fuse more.
BATCH = 4
PATCH = 16
TOKENS = 64


def squeezed(image: Image.Image, size: int) -> Image.Image:
    # The model was trained on bilinear resizing. A smaller picture gains from a sharper filter.
    resampling = Image.Resampling.BICUBIC if size < FULL.size else Image.Resampling.BILINEAR
    return image.resize((size, size), resampling)


def patches(images: Sequence[Image.Image], size: int) -> np.ndarray:
    """RGB images squeezed to `size` × `size` and cut up, as uint8 (images, patches, 768)."""
    side = size // PATCH
    pixels = np.array([squeezed(image, size) for image in images])
    rows = pixels.reshape(-1, side, PATCH, side, 3 * PATCH)
    return rows.swapaxes(2, 3).reshape(-1, side**2, 3 * PATCH**2)


class Tokens:
    """The tokenizer and its table of embeddings, which is memory-mapped: few rows are ever read."""

    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._tokenizer = SentencePieceProcessor(
            model_proto=(folder / "tokenizer.model").read_bytes()
        )
        self._table = np.load(folder / "tokens.npy", mmap_mode="r")

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Lower case, cut to fit, ended and padded, as float32 (texts, 64, width)."""
        ids = np.full((len(texts), TOKENS), self._tokenizer.pad_id())
        for row, text in zip(ids, texts, strict=True):
            # A name from a file or a command line can hold surrogates, which UTF-8 cannot.
            pieces = self._tokenizer.encode(text.lower().encode(errors="replace"))[: TOKENS - 1]
            row[: len(pieces) + 1] = [*pieces, self._tokenizer.eos_id()]
        return self._table[ids].astype(np.float32)
