"""The tags, years and folders that would narrow a set of results, with what each would leave."""

import os
from typing import NamedTuple

import numpy as np

from indexer.library.search.documents import folder_path
from indexer.library.search.tag_lists import TagLists
from searchapp.query.lexicon import Lexicon
from searchapp.query.results import Results
from searchapp.query.syntax import folder_query, tag_query, year_query


class Facet(NamedTuple):
    label: str
    count: int  # type: ignore[assignment]
    query: str


class Facets(NamedTuple):
    tags: list[Facet]
    years: list[Facet]
    folders: list[Facet]


def related_tags(results: Results, lexicon: Lexicon, lists: TagLists, limit: int) -> list[Facet]:
    """The commonest tags among the results, apart from those that the query asks for."""
    counts = lists.count(results.snapshot, results.rows, lexicon.size)
    counts[[tag_id for tag_id in results.tags if tag_id < lexicon.size]] = 0
    return [
        Facet(lexicon.label(tag_id), count, lexicon.query(tag_id))
        for tag_id, count in _largest(counts, limit)
        if tag_id in lexicon.paths
    ]


def sources(results: Results, lexicon: Lexicon) -> list[Facet]:
    path = lexicon.paths[results.tags[0]]
    stored = results.snapshot.confidences(results.tags, results.min_confidence).take(results.rows)
    both = [
        Facet("You", int(np.sum(stored == 1)), tag_query(path, "user")),
        Facet("tagfill", int(np.sum(stored < 1)), tag_query(path, "machine")),
    ]
    return [facet for facet in both if facet.count]


def years(results: Results, limit: int) -> list[Facet]:
    """The years with most results, latest first."""
    counts = np.bincount(results.snapshot.years.take(results.rows), minlength=1)
    counts[0] = 0
    found = sorted(_largest(counts, limit), reverse=True)
    return [Facet(str(year), count, year_query(year)) for year, count in found]


def folders(results: Results, limit: int) -> list[Facet]:
    """The folders that hold most results. As in the filter, counts include subfolders."""
    terms, positions = results.snapshot.folders
    counts = np.bincount(positions.take(results.rows), minlength=len(terms))
    firsts = [position for position, _ in _largest(counts, limit)]
    chosen = terms[firsts].tolist()
    # Subfolders follow their folder, up to where its closing separator becomes the next byte.
    ends = np.array([term[:-1] + bytes([term[-1] + 1]) for term in chosen], terms.dtype)
    lasts = terms.searchsorted(ends).tolist()
    facets = [
        _folder(term, int(counts[first:last].sum()))
        for term, first, last in zip(chosen, firsts, lasts, strict=True)
    ]
    return sorted(facets, key=lambda facet: -facet.count)


def _folder(term: bytes, count: int) -> Facet:
    path = folder_path(term)
    return Facet(os.path.basename(path) or path, count, folder_query(path))


def _largest(counts: np.ndarray, limit: int) -> list[tuple[int, int]]:
    """The positions of the largest counts above 0, with the counts. The first wins a tie."""
    found = (counts > 0).nonzero()[0]
    keys = found - counts.take(found) * len(counts)
    best = np.sort(np.partition(keys, limit)[:limit] if limit < len(keys) else keys)
    return [(key % len(counts), -(key // len(counts))) for key in best.tolist()]
