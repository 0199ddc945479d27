"""Where the weights come from: one pinned revision on Hugging Face, or a folder."""

import hashlib
from pathlib import Path

from indexer.features import download as hub
from indexer.features.download import RemoteFile
from indexer.progress import Progress

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
FILES = {
    "config.json": RemoteFile(
        253, "fe8b5fe6d5734360678fd71c11c21e1ea3364bd8598d34295d9206335973ffd7"
    ),
    "tokenizer.model": RemoteFile(
        4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"
    ),
    "model.safetensors": RemoteFile(
        1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"
    ),
}
IDENTITY = "b1bf2740a2ab"
"""What `identity` gives for that revision, so that a copy of it is known to be the same model."""

WORD_VECTORS = Path(__file__).with_name("words.safetensors")
"""That model's vectors of the fixed word lists. `benchmarks/word_vectors.py` makes the file."""
TUNING = Path(__file__).with_name("tuning.safetensors")
"""That model's tuned numbers for the small image tower. `benchmarks/tuning.py` makes the file."""
RANGES = Path(__file__).with_name("ranges.safetensors")
"""The int8 ranges of its other image towers, measured on real photos by the same script."""


def identity(directory: Path) -> str:
    """Return a short digest of a model folder, from 64 samples of each file."""
    digest = hashlib.sha256()
    for name in FILES:
        size = (directory / name).stat().st_size
        with (directory / name).open("rb") as file:
            for part in range(64):
                file.seek(size * part // 64)
                digest.update(file.read(4096))
    return digest.hexdigest()[:12]


def download(progress: Progress) -> Path:
    """Return the pinned revision's folder, after fetching what it lacks."""
    return hub.download(REPOSITORY, REVISION, FILES, progress)
