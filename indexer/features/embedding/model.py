"""The embedding model: downloaded and built once, then found in the cache with no heavy import."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from indexer.features import runtime
from indexer.features.embedding import source
from indexer.features.embedding.tower import ModelUnavailable, Tower
from indexer.locking import sole_holder
from indexer.progress import Progress

__all__ = ["Model", "ModelUnavailable", "cached", "prepare"]

SIZE, FAST_SIZE = 224, 144
# Raise this when the graphs change, so that they are built again.
FORMAT = 1
ADVICE = (
    f"Copy {', '.join(source.FILES)} from https://huggingface.co/{source.REPOSITORY} into a folder "
    "and pass `--model DIR`, or pass `--features classic`, which needs no model."
)


@dataclass(frozen=True)
class Model:
    """The built towers. Vectors are comparable if the signatures are equal, on any device."""

    cache: Path
    image: Tower
    text: Tower
    identity: str
    size: int
    dimensions: int

    @property
    def signature(self) -> str:
        return f"siglip2-{self.identity}-{self.size}"

    @property
    def fast(self) -> bool:
        return self.size == FAST_SIZE

    @property
    def device(self) -> str:
        return f"{'GPU' if self.on_gpu else 'CPU'} ({self.image.precision})"

    @property
    def on_gpu(self) -> bool:
        return self.image.gpu


def cached(directory: Path | None = None, *, fast: bool = False) -> Model | None:
    """Return the model if it is ready to use. Nothing is downloaded or built."""
    identity, size = _identity(directory), FAST_SIZE if fast else SIZE
    cache = _cache(identity)
    image, text = map(Tower.find, _folders(cache, size))
    if image is None or text is None:
        return None
    try:
        dimensions = json.loads((text.folder / "constants.json").read_bytes())["dimensions"]
    except ValueError as error:
        text.invalidate(error)
        return None
    return Model(cache, image, text, identity, size, dimensions)


def prepare(
    directory: Path | None = None, *, fast: bool = False, progress: Progress | None = None
) -> Model:
    """Return the model in `directory`, or else the pinned one, downloaded and built if need be."""
    while (model := cached(directory, fast=fast)) is None:
        try:
            _build(directory, FAST_SIZE if fast else SIZE, progress or Progress())
        except ModelUnavailable:
            raise
        except Exception as error:  # Bad weights, a full disk and onnxruntime raise all kinds.
            origin = directory or source.REPOSITORY
            raise ModelUnavailable(
                f"The model {origin} could not be prepared: {error}. {ADVICE}"
            ) from error
    return model


def _build(directory: Path | None, size: int, progress: Progress) -> None:
    cache = _cache(_identity(directory))
    cache.mkdir(parents=True, exist_ok=True)
    with sole_holder(cache / "lock", progress, "preparing the model"):
        weights = directory or _download(progress)
        from indexer.features.embedding import build

        image, text = _folders(cache, size)
        if Tower.find(text) is None:
            build.build_text(weights, text, progress)
        if Tower.find(image) is None:
            build.build_image(weights, image, size, progress)


def _download(progress: Progress) -> Path:
    try:
        return source.download(progress)
    except Exception as error:  # The hub's and its HTTP client's exceptions share no base.
        raise ModelUnavailable(
            f"The model could not be downloaded: {str(error).rstrip('.')}. {ADVICE}"
        ) from error


def _identity(directory: Path | None) -> str:
    try:
        return source.identity(directory) if directory else source.IDENTITY
    except OSError as error:
        raise ModelUnavailable(
            f"Cannot read {error.filename}: {error.strerror}. {ADVICE}"
        ) from error


def _cache(identity: str) -> Path:
    root = os.environ.get("TAGFILL_CACHE") or platformdirs.user_cache_dir("tagfill", False)
    return Path(root, "models", f"{identity}-{FORMAT}")


def _folders(cache: Path, size: int) -> tuple[Path, Path]:
    """Return the image and text towers' folders. Unlike machines may share one cache."""
    return cache / runtime.processor() / f"image-{size}", cache / runtime.processor() / "text"
