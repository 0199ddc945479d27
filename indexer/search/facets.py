"""The tags, years and folders that would narrow a set of results, with what each would leave."""

import os
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from indexer.search.documents import folder_path
from indexer.search.lexicon import Lexicon
from indexer.search.results import Results
from indexer.search.syntax import folder_query, tag_query, year_query
from indexer.search.tag_lists import TagLists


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
    for tag_id in results.tags:
        counts[tag_id : tag_id + 1] = 0
    return [
        Facet(lexicon.label(tag_id), count, lexicon.query(tag_id))
        for tag_id, count in _largest(counts, limit)
        if tag_id in lexicon.paths
    ]


def sources(results: Results, lexicon: Lexicon) -> list[Facet]:
    path = lexicon.paths[results.tags[0]]
    stored = results.snapshot.confidences(results.tags, results.min_confidence)
    values = stored.dense().take(results.rows)
    both = [
        Facet("You", int(np.sum(values == 1)), tag_query(path, "user")),
        Facet("tagfill", int(np.sum(values < 1)), tag_query(path, "machine")),
    ]
    return [facet for facet in both if facet.count]


def years(results: Results) -> list[Facet]:
    """Every year with results, latest first."""
    counts = np.bincount(results.snapshot.years.take(results.rows), minlength=1)
    found = (counts[1:].nonzero()[0][::-1] + 1).tolist()
    return [Facet(str(year), counts.item(year), year_query(year)) for year in found]


def folders(results: Results, limit: int) -> list[Facet]:
    """The folders that hold most results. As in the filter, counts include subfolders."""
    terms, positions, ends = results.snapshot.folders
    counts = np.bincount(positions.take(results.rows), minlength=len(terms))
    facets = []
    for first, count in _largest(counts, limit):
        end = ends.item(first)
        label, query = _folder(terms.item(first))
        facets.append(
            Facet(label, int(counts[first:end].sum()) if end > first + 1 else count, query)
        )
    return sorted(facets, key=lambda facet: -facet.count)


@lru_cache(maxsize=1 << 14)
def _folder(term: bytes) -> tuple[str, str]:
    """A folder's label and query."""
    path = folder_path(term)
    return os.path.basename(path) or path, folder_query(path)


def _largest(counts: np.ndarray, limit: int) -> list[tuple[int, int]]:
    """The positions of the largest counts above 0, with the counts. The first wins a tie."""
    found, size = (counts > 0).nonzero()[0], len(counts)
    keys = found - counts.take(found) * size
    if limit < len(keys):
        keys.partition(limit)
    return [(key % size, -(key // size)) for key in sorted(keys[:limit].tolist())]
