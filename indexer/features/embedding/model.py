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
from indexer.features.embedding.tower import ModelUnavailable, Tower
from indexer.features.embedding.variants import FULL, MERGED, SMALL, Variant
from indexer.locking import sole_holder
from indexer.progress import Progress

__all__ = ["Model", "ModelUnavailable", "cached", "chosen_variant", "prepare"]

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
    variant: Variant
    dimensions: int

    @property
    def signature(self) -> str:
        return f"siglip2-{self.identity}-{_versioned(self.variant)}"

    @property
    def on_gpu(self) -> bool:
        return self.image.gpu


def chosen_variant(fast: bool | None, signature: str | None) -> Variant | None:
    """Return the tower for a library's setting and its stored vectors, or None for the default."""
    if fast is not None:
        return SMALL if fast else FULL
    # The default never trades stored vectors for less accurate ones.
    return FULL if signature and signature.endswith(f"-{FULL.name}") else None


def cached(directory: Path | None = None, variant: Variant | None = None) -> Model | None:
    """Return the model if it is ready to use. Nothing is downloaded or built."""
    identity = _identity(directory)
    variant = variant or _default_variant(identity)
    image, text = Tower.find(_image_folder(identity, variant)), Tower.find(_text_folder(identity))
    if image is None or text is None:
        return None
    try:
        dimensions = json.loads((text.folder / "constants.json").read_bytes())["dimensions"]
    except ValueError as error:
        text.invalidate(error)
        return None
    return Model(_cache(identity), image, text, identity, variant, dimensions)


def prepare(
    directory: Path | None = None, variant: Variant | None = None, progress: Progress | None = None
) -> Model:
    """Return the model in `directory`, or else the pinned one, downloaded and built if need be."""
    while (model := cached(directory, variant)) is None:
        try:
            _build(directory, variant, progress or Progress())
        except ModelUnavailable:
            raise
        except Exception as error:  # Bad weights, a full disk and onnxruntime raise all kinds.
            origin = directory or source.REPOSITORY
            raise ModelUnavailable(
                f"The model {origin} could not be prepared: {error}. {ADVICE}"
            ) from error
    return model


def _default_variant(identity: str) -> Variant:
    """Return the full tower for a GPU, and for weights on which merging has not been measured."""
    if identity != source.IDENTITY:
        return FULL
    if not runtime.has_cuda():
        return MERGED
    # Whether the GPU can be used is known once the full tower has been built for it.
    full = Tower.find(_image_folder(identity, FULL))
    return MERGED if full and not full.gpu else FULL


def _build(directory: Path | None, variant: Variant | None, progress: Progress) -> None:
    identity = _identity(directory)
    _cache(identity).mkdir(parents=True, exist_ok=True)
    with sole_holder(_cache(identity) / "lock", progress, "preparing the model"):
        weights = directory or _download(progress)
        from indexer.features.embedding import build

        variant = variant or _default_variant(identity)
        if Tower.find(folder := _text_folder(identity)) is None:
            build.build_text(weights, folder, progress)
        if Tower.find(folder := _image_folder(identity, variant)) is None:
            shipped = source.TUNING if variant == SMALL else source.RANGES
            tuning = shipped if identity == source.IDENTITY else None
            build.build_image(weights, folder, variant, tuning, progress)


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
def _versioned(variant: Variant) -> str:
    """Return a name for the image tower, which changes if the small one is tuned again."""
    tuning = f"-{zlib.crc32(source.TUNING.read_bytes()):08x}" if variant == SMALL else ""
    return variant.name + tuning


def _cache(identity: str) -> Path:
    root = os.environ.get("TAGFILL_CACHE") or platformdirs.user_cache_dir("tagfill", False)
    return Path(root, "models", f"{identity}-{FORMAT}")


def _text_folder(identity: str) -> Path:
    # Each kind of processor has its own towers, because unlike machines may share a cache.
    return _cache(identity) / runtime.processor() / "text"


def _image_folder(identity: str, variant: Variant) -> Path:
    return _text_folder(identity).with_name(f"image-{_versioned(variant)}")
