"""The embedding model: downloaded and built once, then found in the cache with no heavy import."""

import json
import os
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import platformdirs

from indexer.features import runtime
from indexer.features.embedding import source
from indexer.features.embedding.source import FAST_SIZE, FULL_SIZE
from indexer.features.embedding.tower import ModelUnavailable, Tower
from indexer.locking import sole_holder
from indexer.progress import Progress

__all__ = ["Model", "ModelUnavailable", "cached", "is_full_size", "prepare"]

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
    fast: bool
    dimensions: int

    @property
    def size(self) -> int:
        return FAST_SIZE if self.fast else FULL_SIZE

    @property
    def signature(self) -> str:
        return f"siglip2-{self.identity}-{_variant(self.fast)}"

    @property
    def on_gpu(self) -> bool:
        return self.image.gpu


def cached(directory: Path | None = None, *, fast: bool | None = None) -> Model | None:
    """Return the model if it is ready to use. Nothing is downloaded or built.

    Unless `fast` says which, the image tower is the small one if that is tuned for these weights
    and there is no GPU to run the full-size one.
    """
    identity = _identity(directory)
    fast = _fast_by_default(identity) if fast is None else fast
    image, text = Tower.find(_image_folder(identity, fast)), Tower.find(_text_folder(identity))
    if image is None or text is None:
        return None
    try:
        dimensions = json.loads((text.folder / "constants.json").read_bytes())["dimensions"]
    except ValueError as error:
        text.invalidate(error)
        return None
    return Model(_cache(identity), image, text, identity, fast, dimensions)


def prepare(
    directory: Path | None = None, *, fast: bool | None = None, progress: Progress | None = None
) -> Model:
    """Return the model in `directory`, or else the pinned one, downloaded and built if need be."""
    while (model := cached(directory, fast=fast)) is None:
        try:
            _build(directory, fast, progress or Progress())
        except ModelUnavailable:
            raise
        except Exception as error:  # Bad weights, a full disk and onnxruntime raise all kinds.
            origin = directory or source.REPOSITORY
            raise ModelUnavailable(
                f"The model {origin} could not be prepared: {error}. {ADVICE}"
            ) from error
    return model


def is_full_size(signature: str) -> bool:
    return signature.endswith(f"-{FULL_SIZE}")


def _fast_by_default(identity: str) -> bool:
    if identity != source.IDENTITY:
        return False
    if not runtime.has_cuda():
        return True
    # Whether the GPU can be used is known once the full-size tower has been built for it.
    full = Tower.find(_image_folder(identity, fast=False))
    return full is not None and not full.gpu


def _build(directory: Path | None, fast: bool | None, progress: Progress) -> None:
    identity = _identity(directory)
    _cache(identity).mkdir(parents=True, exist_ok=True)
    with sole_holder(_cache(identity) / "lock", progress, "preparing the model"):
        weights = directory or _download(progress)
        from indexer.features.embedding import build

        fast = _fast_by_default(identity) if fast is None else fast
        if Tower.find(folder := _text_folder(identity)) is None:
            build.build_text(weights, folder, progress)
        if Tower.find(folder := _image_folder(identity, fast)) is None:
            tuning = source.TUNING if fast and identity == source.IDENTITY else None
            build.build_image(weights, folder, FAST_SIZE if fast else FULL_SIZE, tuning, progress)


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


@cache
def _variant(fast: bool) -> str:
    """Return a name for the image tower, which changes if the small one is tuned again."""
    return f"{FAST_SIZE}-{zlib.crc32(source.TUNING.read_bytes()):08x}" if fast else str(FULL_SIZE)


def _cache(identity: str) -> Path:
    root = os.environ.get("TAGFILL_CACHE") or platformdirs.user_cache_dir("tagfill", False)
    return Path(root, "models", f"{identity}-{FORMAT}")


def _text_folder(identity: str) -> Path:
    # Each kind of processor has its own towers, because unlike machines may share a cache.
    return _cache(identity) / runtime.processor() / "text"


def _image_folder(identity: str, fast: bool) -> Path:
    return _text_folder(identity).with_name(f"image-{_variant(fast)}")
