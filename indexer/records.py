"""What a `Library` returns: photos with their tags, search hits and edits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, overload

import numpy as np

from indexer.photos.facts import Details
from indexer.photos.tagnames import TagPath
from indexer.storage.photos import Photo as StoredPhoto
from indexer.storage.storage import Storage
from indexer.storage.tags import Tag, TagTree

if TYPE_CHECKING:
    from indexer.search.results import Results

Source = Literal["user", "machine", "doubtful", "rejected"]

_BATCH = 1000


class PhotoTag(NamedTuple):
    """One tag on one photo."""

    id: int
    name: str
    path: TagPath
    """The names of its parents, then its own."""
    source: Source
    confidence: float


@dataclass(frozen=True, eq=False)
class Photo:
    """A photo as it was when it was fetched. Two are equal if they have the same id."""

    id: int
    path: Path
    score: float | None = None
    """From 0 to 1 among search hits, else None."""
    stored: StoredPhoto = field(kw_only=True, repr=False)
    tree: TagTree = field(kw_only=True, repr=False)
    min_confidence: float = field(kw_only=True, repr=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Photo) and other.id == self.id

    def __hash__(self) -> int:
        return self.id

    @property
    def details(self) -> Details:
        """Size, title, caption, rating, camera, position and the like."""
        return self.stored.details

    @property
    def taken(self) -> datetime | None:
        """The capture time, in the local time of where it was taken."""
        return datetime.fromisoformat(self.details.taken) if self.details.taken else None

    @property
    def raw_path(self) -> Path | None:
        """The RAW half of a RAW+JPEG pair."""
        return Path(self.stored.raw_path) if self.stored.raw_path else None

    @property
    def offline(self) -> bool:
        return self.stored.offline

    @property
    def version(self) -> int:
        """A number that changes when the picture does."""
        return self.stored.fingerprint

    @cached_property
    def tags(self) -> list[PhotoTag]:
        """The owner's tags, then the machine's, best first. Each level of a path is a tag."""
        tags = {tag_id: self._tag(tag_id, "user", 1.0) for tag_id in self.stored.user_tags}
        for tag_id, confidence in self.stored.machine.items():
            if confidence >= self.min_confidence:
                for level in reversed(self.tree[tag_id].lineage):
                    tags.setdefault(level, self._tag(level, "machine", confidence))
        return list(tags.values())

    @property
    def doubtful_tags(self) -> list[PhotoTag]:
        """The machine's candidates that are not confident enough to count, best first."""
        counted = {tag.id for tag in self.tags}
        candidates = self.stored.machine.items()
        return [self._tag(id_, "doubtful", sure) for id_, sure in candidates if id_ not in counted]

    @property
    def rejected_tags(self) -> list[PhotoTag]:
        return [self._tag(tag_id, "rejected", 0.0) for tag_id in self.stored.rejected]

    def _tag(self, tag_id: int, source: Source, confidence: float) -> PhotoTag:
        tag = self.tree[tag_id]
        return PhotoTag(tag.id, tag.name, tag.path, source, confidence)


def fetch_photos(
    storage: Storage,
    ids: Sequence[int] | np.ndarray,
    scores: Sequence[float] | np.ndarray = (),
    min_confidence: float | None = None,
) -> Iterator[Photo]:
    """Yield those of the photos that exist, in the order given, reading a batch at a time."""
    cut = storage.settings.cut if min_confidence is None else min_confidence
    # Through str, a float32 keeps its few true digits.
    score = {int(id_): float(str(value)) for id_, value in zip(ids, scores, strict=False)}
    for start in range(0, len(ids), _BATCH):
        batch = storage.photos.many(ids[start : start + _BATCH])
        tree = storage.tags.tree()
        for each in batch:
            path = Path(each.path)
            yield Photo(
                each.id, path, score.get(each.id), stored=each, tree=tree, min_confidence=cut
            )


class Hits(Sequence[Photo]):
    """The photos that a search found, best first. They are fetched only as they are read."""

    def __init__(self, storage: Storage, results: "Results") -> None:
        self.results = results
        """How the query was read, and what else could be searched for."""
        self._storage = storage

    @property
    def ids(self) -> list[int]:
        return self.results.ids.tolist()

    def __len__(self) -> int:
        return self.results.total

    def __iter__(self) -> Iterator[Photo]:
        return fetch_photos(self._storage, self.results.ids, self.results.scores)

    @overload
    def __getitem__(self, index: int) -> Photo: ...
    @overload
    def __getitem__(self, index: slice) -> list[Photo]: ...
    def __getitem__(self, index: int | slice) -> Photo | list[Photo]:
        ranks = range(len(self))[index]
        if isinstance(ranks, int):
            return self[ranks : ranks + 1][0]
        if not ranks:
            return []
        first, last = sorted((ranks[0], ranks[-1]))
        ids, scores = self.results.page(first, last + 1)
        return list(fetch_photos(self._storage, ids[:: ranks.step], scores[:: ranks.step]))

    def __repr__(self) -> str:
        return f"<Hits: {len(self):,} photos>"


class Edit(NamedTuple):
    """A change to photos' tags or to the vocabulary, which `Library.undo` takes back."""

    id: int
    description: str
    tags: list[Tag]
    photo_ids: list[int]
