"""The tags, years and folders that would narrow a set of results, with what each would leave."""

import os
from typing import NamedTuple

import numpy as np

from indexer.library.search.documents import folder_path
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


def tag_label(lexicon: Lexicon, tag_id: int) -> str:
    """A tag's name, with its parent's where another tag has the same."""
    path = lexicon.paths[tag_id]
    namesake = len(path) > 1 and len(lexicon.spelt(path[-1])) > 1
    return f"{path[-1]} ({path[-2]})" if namesake else path[-1]


def related_tags(results: Results, lexicon: Lexicon, least: float, limit: int) -> list[Facet]:
    """The commonest tags among the results, apart from those that the query asks for."""
    counts = results.snapshot.count_tags(results.matched, least, lexicon.size)
    counts[[tag_id for tag_id in results.tags if tag_id < lexicon.size]] = 0
    return [
        Facet(tag_label(lexicon, tag_id), int(counts[tag_id]), tag_query(lexicon.paths[tag_id]))
        for tag_id in _largest(counts, limit)
        if tag_id in lexicon.paths
    ]


def years(results: Results, limit: int) -> list[Facet]:
    """The years with most results, latest first."""
    counts = np.bincount(results.snapshot.years.take(results.rows), minlength=1)
    counts[0] = 0
    found = sorted(_largest(counts, limit), reverse=True)
    return [Facet(str(year), int(counts[year]), year_query(year)) for year in found]


def folders(results: Results, limit: int) -> list[Facet]:
    """The folders that hold most results. As in the filter, counts include subfolders."""
    terms, positions = results.snapshot.folders
    counts = np.bincount(positions.take(results.rows), minlength=len(terms))
    facets = []
    for position in _largest(counts, limit):
        path = folder_path(terms[position])
        beneath = slice(position, terms.searchsorted(terms[position] + b"\xff"))
        count = int(counts[beneath].sum())
        facets.append(Facet(os.path.basename(path) or path, count, folder_query(path)))
    return sorted(facets, key=lambda facet: -facet.count)


def _largest(counts: np.ndarray, limit: int) -> list[int]:
    floor = np.partition(counts, -limit)[-limit] if 0 < limit < len(counts) else 0
    found = np.flatnonzero(counts >= max(floor, 1))
    return found[np.argsort(-counts[found], kind="stable")[:limit]].tolist()
