"""The embedding model: downloaded and built once, then found in the cache."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from indexer.errors import TagfillError
from indexer.progress import Progress

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"


class ModelUnavailable(TagfillError):
    """The model could not be downloaded, read or built."""


@dataclass(frozen=True)
class Model:
    cache: Path
    size: int
    signature: str
    dimensions: int = 768
    logit_scale: float = 112.67
    logit_bias: float = -16.77
    device: str = "CPU, int8"


def prepare(
    directory: Path | None = None, *, fast: bool = False, progress: Progress | None = None
) -> Model:
    cache = platformdirs.user_cache_path("tagfill") / "models" / "0"
    if not (cache / "tokenizer.model").exists():
        import numpy as np
        from huggingface_hub import hf_hub_download
        from safetensors import safe_open

        from indexer.features.embedding import towers

        cache.mkdir(parents=True, exist_ok=True)
        directory = (
            directory
            or Path(hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION)).parent
        )
        weights = safe_open(directory / "model.safetensors", "np")
        for size in 160, 224:
            (cache / f"image-{size}.onnx").write_bytes(towers.image_tower(weights, size, True))
        (cache / "text.onnx").write_bytes(towers.text_tower(weights, False))
        np.save(
            cache / "tokens.npy",
            weights.get_tensor("text_model.embeddings.token_embedding.weight").astype(np.float16),
        )
        shutil.copyfile(directory / "tokenizer.model", cache / "tokenizer.model")
    size = 160 if fast else 224
    return Model(cache, size, f"siglip2-{size}-0")
