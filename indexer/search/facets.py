"""The ways to narrow a set of results, each with how many photos it leaves."""

import calendar
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from indexer.search import filters
from indexer.search.documents import TAG_IDS, folder_path, term_place
from indexer.search.parser import Clause
from indexer.search.place_names import place_names
from indexer.search.results import Results
from indexer.search.segment import MONTH_SLOTS
from indexer.search.snapshot import Snapshot
from indexer.search.syntax import folder_query, place_query, quote, tag_query
from indexer.search.tag_names import TagNames

_CAMERAS = 6


class Facet(NamedTuple):
    label: str
    count: int  # type: ignore[assignment]
    query: str
    """A clause to add to the search."""


class FacetCounter:
    """Works out the facets of one set of results. Each list is best first."""

    def __init__(
        self, results: Results, names: TagNames, cut: float, find: Callable[[str], np.ndarray]
    ) -> None:
        """`find` returns the mask of rows that a clause matches."""
        self._results, self._snapshot = results, results.snapshot
        self._names, self._cut, self._find = names, cut, find

    def all(self, limit: int) -> dict[str, list[Facet]]:
        """Return up to `limit` of each kind, and every year or month."""
        people, tags = self._tags(limit)
        folders = ((folder_path(term), count) for term, count in self._branches("folder", limit))
        facets = {
            "sources": list(self._sources()),
            "people": people,
            "tags": tags,
            "places": [self._place(*branch) for branch in self._branches("place", limit)],
            **self._dates(),
            "folders": [Facet(os.path.basename(p) or p, n, folder_query(p)) for p, n in folders],
            "cameras": [self._camera(name) for name in self._commonest("camera", _CAMERAS)],
        }
        return {kind: [facet for facet in each if facet.count] for kind, each in facets.items()}

    def _counted(self, label: str, mask: np.ndarray, query: str) -> Facet:
        return Facet(label, int(np.count_nonzero(mask & self._results.mask)), query)

    def _camera(self, name: str) -> Facet:
        """Count what the filter finds: for `EOS 5D`, the `EOS 5D Mark II` too."""
        mask = filters.equipment(self._snapshot, Clause("camera", name))
        return self._counted(name, mask, f"camera:{quote(name)}")

    def _place(self, term: str, count: int) -> Facet:
        """Return a place's facet. A country's name may find a namesake too, so it is recounted."""
        place, snapshot = term_place(term), self._snapshot
        if len(place) == 1 and (
            len(snapshot.terms("place_text")) or place_names(snapshot).at(place[0]) != [term]
        ):
            mask = filters.place(snapshot, Clause("place", place[0]))
            return self._counted(place[0], mask, place_query(place))
        return Facet(place[-1], count, place_query(place))

    def _sources(self) -> Iterator[Facet]:
        """Split the results for one tag, in however many spellings, by who gave it."""
        paths = [self._names.tree[tag].path for tag in self._results.tags]
        if paths and set(self._results.tags) <= set(self._names.variants(paths[0][-1])):
            for label, source in (("You", "user"), ("tagfill", "machine")):
                either = " OR ".join(tag_query(path, source) for path in paths)
                query = f"({either})" if len(paths) > 1 else either
                yield self._counted(label, self._find(query), query)

    def _tags(self, limit: int) -> tuple[list[Facet], list[Facet]]:
        """Return people and other tags, apart from those that the query asks for."""
        tag_ids, names = self._snapshot.terms(TAG_IDS), self._names
        counts = self._snapshot.count(TAG_IDS, self._results.mask, self._cut)
        counts[np.isin(tag_ids, self._results.tags)] = 0
        is_person = np.isin(tag_ids, names.people)

        def facets(wanted: np.ndarray) -> list[Facet]:
            return [
                Facet(names.label(tag), counts.item(place), tag_query(names.paths[tag], "has"))
                for place in _largest(counts * wanted, limit)
                if (tag := tag_ids.item(place)) in names.paths
            ]

        return facets(is_person), facets(~is_person)

    def _dates(self) -> dict[str, list[Facet]]:
        """Return the years, latest first, and the months if there is only one year."""
        counts = np.bincount(self._snapshot.months[self._results.rows])
        calendars = np.pad(counts, (0, -len(counts) % MONTH_SLOTS)).reshape(-1, MONTH_SLOTS)
        by_year = calendars.sum(axis=1)
        years = (by_year[1:].nonzero()[0][::-1] + 1).tolist()
        by_month = calendars[years[0], 1:].tolist() if len(years) == 1 else []
        return {
            "years": [Facet(str(year), by_year.item(year), f"date:{year:04}") for year in years],
            "months": [
                Facet(calendar.month_name[month], count, f"date:{years[0]:04}-{month:02}")
                for month, count in enumerate(by_month, 1)
            ],
        }

    def _commonest(self, field: str, limit: int) -> list[str]:
        terms, counts = self._snapshot.terms(field), self._snapshot.count(field, self._results.mask)
        return [terms[place].decode() for place in _largest(counts, limit)]

    def _branches(self, field: str, limit: int) -> list[tuple[str, int]]:
        """Return a hierarchy's commonest terms, less parents with just their child's photos."""
        counts = self._snapshot.count(field, self._results.mask)
        terms, counts = self._snapshot.terms(field)[counts > 0], counts[counts > 0]
        if len(terms):
            counts[:-1][np.strings.startswith(terms[1:], terms[:-1]) & (np.diff(counts) == 0)] = 0
        return [(terms[place].decode(), counts.item(place)) for place in _largest(counts, limit)]


class TagCount(NamedTuple):
    user: int
    machine: int
    """At the cut."""


def tag_counts(snapshot: Snapshot, names: TagNames, cut: float) -> dict[int, TagCount]:
    """Return, by tag id, how many photos have the tag, itself or through a child."""
    user, both = (snapshot.count(TAG_IDS, snapshot.alive, level) for level in (1, cut))
    counts = map(TagCount._make, zip(user.tolist(), (both - user).tolist(), strict=True))
    found = dict(zip(snapshot.terms(TAG_IDS).tolist(), counts, strict=True))
    return {tag_id: found.get(tag_id) or TagCount(0, 0) for tag_id in names.tree}


def _largest(counts: np.ndarray, limit: int) -> list[int]:
    """Return the positions of the largest counts above 0. The first wins a tie."""
    floor = np.partition(counts, -limit)[-limit] if 0 < limit < len(counts) else 0
    found = np.flatnonzero(counts >= max(floor, 1))
    return found[np.argsort(-counts[found], kind="stable")[:limit]].tolist()
