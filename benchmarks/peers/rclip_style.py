"""A stand-in for rclip: full decode with Pillow, then float32 ViT-B/32 at 256 px, in batches of 8.

It leaves out rclip's file hashes and database.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.peers import clip, pool

SIZE, BATCH = 256, 8


def index(model: Path, _output: Path, files: list[Path]) -> np.ndarray:
    run = clip.load(model)
    batches = (files[start : start + BATCH] for start in range(0, len(files), BATCH))
    return np.concatenate(
        [run(np.stack([clip.preprocess(Image.open(f), SIZE) for f in batch])) for batch in batches]
    )


if __name__ == "__main__":
    pool.main(index)
