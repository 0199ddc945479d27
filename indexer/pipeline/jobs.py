"""What a worker does with a batch of photos. The same code runs locally and on a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from indexer.features.embedding.variants import Variant
from indexer.features.groups import EMBEDDING
from indexer.photos.errors import UnreadablePhoto
from indexer.photos.facts import Facts
from indexer.photos.scan import ScannedFile

if TYPE_CHECKING:
    import numpy as np
    from PIL import Image

    from indexer.features.embedding.image import ImageEncoder


def read_files(files: Sequence[ScannedFile]) -> list[Facts | UnreadablePhoto]:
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
    frames: "list[Image.Image]"
    """The frames at the model's size, if the caller is to embed them."""


@dataclass(frozen=True)
class Describe:
    """Decodes each photo once, for its thumbnail and for all the groups.

    A video's vectors are the means of its few frames'.
    """

    groups: tuple[str, ...]
    model_directory: Path | None
    variant: Variant | None
    picture_size: int | None = None

    def without_embedding(self, size: int) -> Self:
        """Return a job that gives the frames at this size, in place of their embedding."""
        groups = tuple(group for group in self.groups if group != EMBEDDING)
        return replace(self, groups=groups, picture_size=size)

    def __call__(self, photos: Sequence[tuple[str, int]]) -> list[Description | UnreadablePhoto]:
        """Takes each photo's path and orientation."""
        import numpy as np

        from indexer.features.describe import describe
        from indexer.features.embedding.inputs import squeezed
        from indexer.photos import decode, thumbnails

        encoder = _encoder(self.model_directory, self.variant) if EMBEDDING in self.groups else None
        results: list[Description | UnreadablePhoto] = []
        decoded = []
        for path, orientation in photos:
            try:
                frames = decode.frames(path, orientation=orientation)
            except UnreadablePhoto as error:
                results.append(error)
            else:
                each = [describe(frame, self.groups) for frame in frames]
                vectors = {group: np.mean([v[group] for v in each], axis=0) for group in each[0]}
                size = self.picture_size
                left = [squeezed(frame, size) for frame in frames] if size else []
                results.append(Description(thumbnails.encode(frames[0]), vectors, left))
                decoded.append((frames, vectors))
        if encoder and decoded:
            embeddings = embed(encoder, [frames for frames, _ in decoded])
            for (_, vectors), embedding in zip(decoded, embeddings, strict=True):
                vectors[EMBEDDING] = embedding
        return results


def embed(encoder: "ImageEncoder", photos: "Sequence[Sequence[Image.Image]]") -> "np.ndarray":
    """Return (n, d) unit vectors, given the frames of each of n photos or videos."""
    import numpy as np

    vectors = encoder.encode([frame for frames in photos for frame in frames])
    sums = np.add.reduceat(vectors, np.cumsum([0, *map(len, photos)])[:-1])
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


@lru_cache(maxsize=1)
def _encoder(directory: Path | None, variant: Variant | None) -> "ImageEncoder":
    """Each worker finds the model for itself, because it may be on another machine."""
    from indexer.features.embedding.image import ImageEncoder
    from indexer.features.embedding.model import prepare

    return ImageEncoder(prepare(directory, variant))
