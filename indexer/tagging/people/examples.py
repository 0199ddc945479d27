"""Which face a name means, when it is given to whole photos.

The faces in a person's photos are grouped into looks. The person's own looks are those that never
share a photo, since two faces in one photo are two people, and that together cover the most
photos. So a child at two ages beats the parent who stands beside both. A look is dropped if as
many photos can be covered without it, or if another person has a better claim to it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from indexer.tagging.people.faces import FaceSet
from indexer.tagging.people.grouping import group, totals

_ONE_LOOK = 0.36
"""Low, since faces in photos with the same name are likely to be the same anyway."""
_MAX_LOOKS = 120
_MAX_RECURRING = 40
_MAX_GUESSES = 8
_SHARED = 0.1
"""The share of a look's photos that may show another look too, in a mirror or by mistake."""


@dataclass(frozen=True, eq=False)
class Look:
    """One face, as it appears in some of the photos that have a name."""

    vector: np.ndarray
    faces: np.ndarray
    photos: frozenset[int]
    marked: bool
    claim: float
    """The number of its photos, counting 1/k for a photo in which the name could mean k faces."""


@dataclass(frozen=True)
class Examples:
    """The looks in one person's photos, marked ones first and then the commonest."""

    looks: Sequence[Look]
    photos: int
    """How many of the photos have a face that the name might mean."""

    @classmethod
    def of(cls, faces: FaceSet, rows: np.ndarray, tag: int) -> Self:
        """Group the faces of the photos in `rows`, which have the tag."""
        indices, places = faces.of(rows)
        marks = faces.marked[indices]
        kept = marks == np.where(np.isin(places, places[marks == tag]), tag, 0)
        indices, places, marked = indices[kept], places[kept], marks[kept] == tag
        vectors, shares = faces.vectors[indices], 1 / np.bincount(places)[places]
        labels = group(vectors, places, _ONE_LOOK)
        sums = totals(vectors, labels)
        sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1)
        members = np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])
        looks = [
            Look(
                vector,
                indices[own],
                frozenset(rows[places[own]].tolist()),
                bool(marked[own].any()),
                shares[own].sum(),
            )
            for vector, own in zip(sums, members, strict=False)
        ]
        looks.sort(key=lambda look: (not look.marked, -len(look.photos), -look.claim))
        return cls(looks[:_MAX_LOOKS], len(np.unique(places)))

    @cached_property
    def own(self) -> list[Look]:
        """The looks that are surely the person's."""
        recurring = [look for look in self.looks if not look.marked and len(look.photos) > 1]
        recurring = recurring[:_MAX_RECURRING]
        marked = [look for look in self.looks if look.marked]
        chosen = _cover(marked, recurring)
        while True:
            others = [[each for each in recurring if each is not look] for look in chosen]
            covers = [_cover(marked, without) for without in others]
            most = len(covered(marked + chosen))
            gains = [len(covered(marked + each)) - most for each in covers]
            if max(gains, default=0) <= 0:
                break
            best = int(np.argmax(gains))
            chosen, recurring = covers[best], others[best]
        own = marked + [look for look, gain in zip(chosen, gains, strict=True) if gain < 0]
        # A face that recurs in a few of many photos is a companion's.
        return own if 2 * len(covered(own)) >= self.photos else marked

    @property
    def guesses(self) -> list[Look]:
        """The likeliest looks of the photos that show none of the person's `own`."""
        explained = covered(self.own)
        rest = [look for look in self.looks if look.photos.isdisjoint(explained)]
        return sorted(rest, key=lambda look: -look.claim)[:_MAX_GUESSES]

    @property
    def companions(self) -> list[Look]:
        """The looks that stand beside the person's `own`, and so are other people's."""
        explained = covered(self.own)
        return [look for look in self.looks if look not in self.own and look.photos & explained]


def covered(looks: Sequence[Look]) -> frozenset[int]:
    """Return the photos that show any of the looks."""
    return frozenset().union(*(look.photos for look in looks))


def _cover(marked: Sequence[Look], candidates: Sequence[Look]) -> list[Look]:
    """Take, in their order, the candidates that share no photos with any look taken so far."""
    taken, photos = [], covered(marked)
    for look in candidates:
        if len(look.photos & photos) <= _SHARED * len(look.photos):
            taken.append(look)
            photos |= look.photos
    return taken
