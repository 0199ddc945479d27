"""What a `Library` returns: photos with their tags, search hits and edits."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, overload

import numpy as np

from indexer.photos.facts import Details, start_of
from indexer.photos.places import place_of
from indexer.photos.tagnames import TagPath
from indexer.storage.photos import StoredPhoto
from indexer.storage.storage import Storage
from indexer.storage.tags import Tag, TagTree

if TYPE_CHECKING:
    from indexer.search.results import Results
    from indexer.search.timeline import Month

TagSource = Literal["user", "machine", "doubtful", "rejected"]
MatchKind = Literal["exact", "appearance"]

_BATCH = 1000


class PhotoTag(NamedTuple):
    """One tag on one photo."""

    id: int
    name: str
    path: TagPath
    """The names of its parents, then its own."""
    source: TagSource
    confidence: float


@dataclass(frozen=True, eq=False)
class Photo:
    """A photo as it was when it was fetched. Two are equal if they have the same id."""

    id: int
    path: Path
    score: float | None = None
    """From 0 to 1 among search hits, else None."""
    match: MatchKind | None = None
    """Among search hits, whether it matches exactly or only looks alike."""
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
        return start_of(self.details.taken) if self.details.taken else None

    @property
    def place(self) -> tuple[str, ...]:
        """Where it was taken, from the country down: by its position, or else its metadata."""
        return place_of(self.details)

    @property
    def raw_path(self) -> Path | None:
        """The RAW half of a RAW+JPEG pair."""
        return Path(self.stored.raw_path) if self.stored.raw_path else None

    @property
    def clip_path(self) -> Path | None:
        """The moving half of a Live Photo."""
        return Path(self.stored.clip_path) if self.stored.clip_path else None

    @property
    def name(self) -> str:
        """The file's name, or the one that it had before Apple Photos took it in."""
        return self.details.original_name or self.path.name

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

    def machine_confidence(self, tag_ids: Collection[int], min_confidence: float) -> float | None:
        """Return the lowest confidence of those of these tags that it has as machine tags."""
        best: dict[int, float] = {}
        for tag_id, confidence in self.stored.machine.items() if tag_ids else ():
            for level in self.tree[tag_id].lineage:
                if level in tag_ids and level not in self.stored.user_tags:
                    best.setdefault(level, confidence)
        return min((each for each in best.values() if each >= min_confidence), default=None)

    def _tag(self, tag_id: int, source: TagSource, confidence: float) -> PhotoTag:
        tag = self.tree[tag_id]
        return PhotoTag(tag.id, tag.name, tag.path, source, confidence)


def fetch_photos(
    storage: Storage,
    ids: Sequence[int] | np.ndarray,
    scores: Sequence[float] | np.ndarray = (),
    min_confidence: float | None = None,
    matches: Sequence[MatchKind] = (),
) -> Iterator[Photo]:
    """Yield those of the photos that exist, in the order given, reading a batch at a time."""
    cut = storage.settings.cut if min_confidence is None else min_confidence
    # Through str, a float32 keeps its few true digits.
    score = {int(id_): float(str(value)) for id_, value in zip(ids, scores, strict=False)}
    match = dict(zip(map(int, ids), matches, strict=False))
    for start in range(0, len(ids), _BATCH):
        batch = storage.photos.many(ids[start : start + _BATCH])
        tree = storage.tags.tree()
        for each in batch:
            found = each.id, Path(each.path), score.get(each.id), match.get(each.id)
            yield Photo(*found, stored=each, tree=tree, min_confidence=cut)


class Hits(Sequence[Photo]):
    """The photos that a search found, best first. They are fetched only as they are read."""

    def __init__(self, storage: Storage, results: "Results") -> None:
        self.results = results
        """How the query was read, and what else could be searched for."""
        self._storage = storage

    @property
    def ids(self) -> list[int]:
        return self.results.ids.tolist()

    @property
    def exact(self) -> "Hits":
        """The hits that have every word as a tag, date, place or text. They come first."""
        return Hits(self._storage, self.results.part(exact=True))

    @property
    def look_alikes(self) -> "Hits":
        """The hits that match only by how they look."""
        return Hits(self._storage, self.results.part(exact=False))

    @property
    def best(self) -> "Hits":
        """The exact matches, or the look-alikes if there are none. Bulk actions take these."""
        return self.exact if 0 < self.results.exact_total < len(self) else self

    @property
    def months(self) -> list["Month"]:
        """Each month and the rank at which it starts, if the hits are in order of time."""
        from indexer.search.timeline import months

        return months(self.results)

    def around(self, photos: Sequence[Photo]) -> "Hits":
        """Return those of the hits that are these photos, or could be in a burst with one."""
        from indexer.search.timeline import with_adjoining_frames

        return Hits(self._storage, with_adjoining_frames(self.results, [p.id for p in photos]))

    def __len__(self) -> int:
        return self.results.total

    def __iter__(self) -> Iterator[Photo]:
        return self._fetch(range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Photo: ...
    @overload
    def __getitem__(self, index: slice) -> list[Photo]: ...
    def __getitem__(self, index: int | slice) -> Photo | list[Photo]:
        ranks = range(len(self))[index]
        if isinstance(ranks, int):
            return self[ranks : ranks + 1][0]
        return list(self._fetch(ranks))

    def __repr__(self) -> str:
        return f"<Hits: {len(self):,} photos>"

    def _fetch(self, ranks: range) -> Iterator[Photo]:
        first, last = sorted((ranks[0], ranks[-1])) if ranks else (0, -1)
        ids, scores = (each[:: ranks.step] for each in self.results.page(first, last + 1))
        exact = self.results.exact_total
        matches: list[MatchKind] = ["exact" if rank < exact else "appearance" for rank in ranks]
        return fetch_photos(self._storage, ids, scores, matches=matches)


class Edit(NamedTuple):
    """A change to photos' tags or to the vocabulary, which `Library.undo` takes back."""

    id: int
    description: str
    tags: list[Tag]
    photo_ids: list[int]
