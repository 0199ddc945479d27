"""What a worker does with a batch of photos. The same code runs locally and on a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from indexer.photos.errors import UnreadablePhoto
from indexer.photos.facts import Facts
from indexer.photos.scan import Found

if TYPE_CHECKING:
    import numpy as np

    from indexer.features.embedding.image import ImageEncoder


def read_files(files: Sequence[Found]) -> list[Facts | UnreadablePhoto]:
    from indexer.photos.read import read_facts

    results: list[Facts | UnreadablePhoto] = []
    for found in files:
        try:
            results.append(read_facts(found.path, found.sidecars))
        except UnreadablePhoto as error:
            results.append(error)
    return results


class Description(NamedTuple):
    thumbnail: bytes
    vectors: "dict[str, np.ndarray]"


@dataclass(frozen=True)
class Describe:
    """Decodes each photo once, for its thumbnail and for all the groups."""

    groups: tuple[str, ...]
    model_directory: Path | None
    fast: bool

    def __call__(self, paths: Sequence[str]) -> list[Description | UnreadablePhoto]:
        from indexer.features.describe import describe
        from indexer.features.groups import EMBEDDING
        from indexer.photos import decode, thumbnails

        encoder = _encoder(self.model_directory, self.fast) if EMBEDDING in self.groups else None
        results: list[Description | UnreadablePhoto] = []
        decoded = []
        for path in paths:
            try:
                image = decode.decode(path)
            except UnreadablePhoto as error:
                results.append(error)
            else:
                vectors = describe(image, self.groups)
                results.append(Description(thumbnails.encode(image), vectors))
                decoded.append((image, vectors))
        if encoder and decoded:
            embeddings = encoder.encode([image for image, _ in decoded])
            for (_, vectors), embedding in zip(decoded, embeddings, strict=True):
                vectors[EMBEDDING] = embedding
        return results


@lru_cache(maxsize=1)
def _encoder(directory: Path | None, fast: bool) -> "ImageEncoder":
    """Each worker finds the model for itself, because it may be on another machine."""
    from indexer.features.embedding.image import ImageEncoder
    from indexer.features.embedding.model import prepare

    return ImageEncoder(prepare(directory, fast=fast), threads=1)
