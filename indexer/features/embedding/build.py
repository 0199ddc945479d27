"""From a model folder to towers in the cache."""

import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np

from indexer.features.embedding import samples
from indexer.features.embedding.forms import build_tower
from indexer.features.embedding.inputs import Tokens, patches
from indexer.features.embedding.towers import image_tower, text_tower
from indexer.features.embedding.weights import Weights
from indexer.progress import Progress


def build_image(source: Path, folder: Path, size: int, progress: Progress, *, gpu: bool) -> None:
    pictures = patches(samples.pictures(), size)
    progress.start("Preparing the image model", len(pictures), "samples")
    layout = partial(image_tower, weights=Weights(source, "vision"), size=size)
    build_tower(_emptied(folder), layout, pictures, progress, gpu=gpu)


def build_text(source: Path, folder: Path, progress: Progress) -> None:
    progress.start("Preparing the text model", len(samples.PHRASES), "samples")
    weights = Weights(source, "text")
    shutil.copyfile(source / "tokenizer.model", _emptied(folder) / "tokenizer.model")
    np.save(folder / "tokens.npy", weights["embeddings.token_embedding.weight"].astype(np.float16))
    constants = {"dimensions": len(weights["head.bias"])}
    (folder / "constants.json").write_text(json.dumps(constants), "utf-8")
    phrases = Tokens(folder).embed(samples.PHRASES)
    build_tower(folder, partial(text_tower, weights=weights), phrases, progress, gpu=False)


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    return folder
