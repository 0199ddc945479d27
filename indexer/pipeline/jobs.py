"""What a worker does with a batch of photos. The same code runs locally and on a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from indexer.features.groups import EMBEDDING
from indexer.photos.errors import UnreadablePhoto
from indexer.photos.facts import Facts
from indexer.photos.scan import Found

if TYPE_CHECKING:
    import numpy as np
    from PIL import Image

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
    picture: "Image.Image | None"
    """As the model takes it, if the embedding was left to whoever asked."""


@dataclass(frozen=True)
class Describe:
    """Decodes each photo once, for its thumbnail and for all the groups."""

    groups: tuple[str, ...]
    model_directory: Path | None
    fast: bool
    picture_size: int | None = None

    def leaving_the_embedding(self, size: int) -> Self:
        """The same job, but it returns each picture at this size in place of its embedding."""
        groups = tuple(group for group in self.groups if group != EMBEDDING)
        return replace(self, groups=groups, picture_size=size)

    def __call__(self, photos: Sequence[tuple[str, int]]) -> list[Description | UnreadablePhoto]:
        """Takes each photo's path and orientation."""
        from indexer.features.describe import describe
        from indexer.features.embedding.inputs import squeezed
        from indexer.photos import decode, thumbnails

        encoder = _encoder(self.model_directory, self.fast) if EMBEDDING in self.groups else None
        results: list[Description | UnreadablePhoto] = []
        decoded = []
        for path, orientation in photos:
            try:
                image = decode.decode(path, orientation=orientation)
            except UnreadablePhoto as error:
                results.append(error)
            else:
                vectors = describe(image, self.groups)
                picture = squeezed(image, self.picture_size) if self.picture_size else None
                results.append(Description(thumbnails.encode(image), vectors, picture))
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

    return ImageEncoder(prepare(directory, fast=fast))
