"""The places that a library has photos of: looking them up by name, and listing them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from indexer.photos.places import Place, other_names
from indexer.search.documents import term_place
from indexer.search.snapshot import Snapshot
from indexer.search.words import words

_TOWN = 3
"""The length of a town's path."""
_CITY = re.compile(" (city|市|시)$")


class PlaceNames:
    """Looks up the terms of the index's `place` field. Names match whole, never by one word."""

    def __init__(self, terms: Iterable[bytes]) -> None:
        self._places = {term.decode(): term_place(term.decode()) for term in terms}
        self._by_name = self._index(lambda place: place[-1:])

    def named(self, name: str, *, translate: bool = True) -> list[str]:
        """Return the places with this name, or else those that have it in another language."""
        key = _key(name)
        return self._by_name.get(key) or (self._translated.get(key, []) if translate else [])

    def at(self, written: str) -> list[str]:
        """Return the places written as `Paris`, `Paris, France` or `France|Paris`."""
        if "|" in written and f"{written}|" in self._places:
            return [f"{written}|"]
        name, *around = written.split("|")[::-1] if "|" in written else written.split(",")
        areas = [tuple(self.named(area)) for area in around]
        return [term for term in self.named(name) if all(map(term.startswith, areas))]

    def starting(self, prefix: str) -> list[str]:
        key = _key(prefix)
        return [t for name, terms in self._by_name.items() if name.startswith(key) for t in terms]

    @cached_property
    def _translated(self) -> dict[str, list[str]]:
        return self._index(other_names)

    def _index(self, names: Callable[[Place], Iterable[str]]) -> dict[str, list[str]]:
        index = defaultdict(list)
        for term, place in self._places.items():
            keys = set(map(_key, names(place)))
            for key in (keys | {_CITY.sub("", key) for key in keys}) - {""}:
                index[key].append(term)
        return index


def place_names(snapshot: Snapshot) -> PlaceNames:
    """Return the names of the snapshot's places, which outlast edits that add no place."""
    terms = snapshot.terms("place")
    return _names_of(terms.tobytes(), terms.dtype)


@lru_cache(2)
def _names_of(terms: bytes, dtype: np.dtype) -> PlaceNames:
    return PlaceNames(np.frombuffer(terms, dtype).tolist())


@dataclass(frozen=True)
class PlaceCount:
    place: Place
    photos: int
    snapshot: Snapshot = field(repr=False, compare=False)

    def sample(self, count: int) -> list[int]:
        """Return the ids of a few of its photos, spread over time, newest first."""
        rows = self.snapshot.rows_with("place", "|".join((*self.place, "")))
        ids = self.snapshot.ids[rows[np.argsort(-self.snapshot.taken[rows])]]
        return ids[:: max(len(ids) // count, 1)][:count].tolist()


class Places(NamedTuple):
    """Each list has those with most photos first."""

    areas: list[PlaceCount]
    """Countries, or the regions of the one that was asked for."""
    towns: list[PlaceCount]
    """With the places that are known only as far as their region or country."""


def list_places(snapshot: Snapshot, within: str = "") -> Places:
    """Return the places that have photos, everywhere or within one such as `Italy|Tuscany`."""
    counts = snapshot.count("place", snapshot.alive).tolist()
    terms = zip(map(bytes.decode, snapshot.terms("place").tolist()), counts, strict=True)
    start = f"{within}|" if within else ""
    found = [
        PlaceCount(term_place(term), n, snapshot)
        for term, n in terms
        if n and term.startswith(start)
    ]
    found.sort(key=lambda each: -each.photos)
    parents, depth = {each.place[:-1] for each in found}, start.count("|") + 1
    return Places(
        [each for each in found if len(each.place) == depth < _TOWN and each.place in parents],
        [
            each
            for each in found
            if len(each.place) == _TOWN or (len(each.place) < _TOWN and each.place not in parents)
        ],
    )


def _key(name: str) -> str:
    return " ".join(words(name))
