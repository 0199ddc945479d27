"""Where the weights come from: one pinned revision on Hugging Face, or a folder."""

import hashlib
from pathlib import Path
from typing import Any

from indexer.progress import Progress

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
FILES = {"config.json": 253, "tokenizer.model": 4_241_003, "model.safetensors": 1_500_800_904}
# What `identity` gives for that revision, so that a copy of it is known to be the same model.
IDENTITY = "b1bf2740a2ab"


def identity(directory: Path) -> str:
    """A short digest of a model folder, from 64 samples of each file, in a few milliseconds."""
    digest = hashlib.sha256()
    for name in FILES:
        size = (directory / name).stat().st_size
        with (directory / name).open("rb") as file:
            for part in range(64):
                file.seek(size * part // 64)
                digest.update(file.read(4096))
    return digest.hexdigest()[:12]


def download(progress: Progress) -> Path:
    """The pinned revision's folder in the Hugging Face cache, after fetching what it lacks."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils import tqdm

    class Counter(tqdm):
        def __init__(self, **settings: Any) -> None:
            super().__init__(**settings | {"disable": True})

        def update(self, n: int = 1) -> None:
            progress.advance(n)

    found = {name: try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in FILES}
    if missing := [name for name, path in found.items() if not isinstance(path, str)]:
        size = sum(FILES[name] for name in missing)
        progress.start(f"Downloading the model ({size / 1e9:.1f} GB, once)", size, "bytes")
    for name in missing:
        found[name] = hf_hub_download(
            REPOSITORY, name, revision=REVISION, token=False, tqdm_class=Counter
        )
    return Path(str(found["model.safetensors"])).parent
