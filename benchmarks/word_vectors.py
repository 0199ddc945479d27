"""Remake the word vectors that come with the package, after a change to the fixed word lists.

    python -m benchmarks.word_vectors

Only the words that the file lacks are embedded. Delete it first to embed them all.
"""

import numpy as np
from safetensors.numpy import save_file

from indexer.completion.words import fixed_words
from indexer.cores import usable_cores
from indexer.features.embedding import source
from indexer.features.embedding.model import prepare
from indexer.features.embedding.text import TextEncoder, shipped_vectors


def main() -> None:
    model, words = prepare(), {word.lower() for word in fixed_words()}
    vectors = shipped_vectors(model) if source.WORD_VECTORS.exists() else {}
    missing = sorted(words - vectors.keys())
    vectors |= zip(missing, TextEncoder(model, usable_cores()).encode(missing), strict=True)
    save_file({word: vectors[word].astype(np.float16) for word in words}, source.WORD_VECTORS)
    print(f"{len(words)} words, {len(missing)} of them new")


if __name__ == "__main__":
    main()
