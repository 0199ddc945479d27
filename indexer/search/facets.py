"""The tags, years and folders that would narrow a set of results, with what each would leave."""

import os
from collections import Counter
from typing import NamedTuple

import numpy as np

from indexer.search.documents import TAG_IDS, folder_path
from indexer.search.results import Results
from indexer.search.snapshot import Snapshot
from indexer.search.syntax import folder_query, tag_query, year_query
from indexer.search.tag_names import TagNames


class Facet(NamedTuple):
    label: str
    count: int  # type: ignore[assignment]
    query: str


class Facets(NamedTuple):
    tags: list[Facet]
    years: list[Facet]
    folders: list[Facet]


def tag_counts(snapshot: Snapshot, mask: np.ndarray, min_confidence: float) -> Counter[int]:
    """Return, by tag id, how many rows of the mask have the tag."""
    counts = snapshot.count(TAG_IDS, mask, min_confidence)
    return Counter(dict(zip(snapshot.terms(TAG_IDS).tolist(), counts.tolist(), strict=True)))


def related_tags(results: Results, names: TagNames, level: float, limit: int) -> list[Facet]:
    """Return the commonest tags among the results, apart from those that the query asks for."""
    tag_ids = results.snapshot.terms(TAG_IDS)
    counts = results.snapshot.count(TAG_IDS, results.mask, level)
    return [
        Facet(names.label(tag_id), counts.item(place), names.query(tag_id))
        for place in _largest(counts, limit + len(results.tags))
        if (tag_id := tag_ids.item(place)) in names.paths and tag_id not in results.tags
    ][:limit]


def sources(results: Results, names: TagNames) -> list[Facet]:
    """Return how many results have the query's one tag from the owner, and from tagfill."""
    path = names.paths[results.tags[0]]
    values = results.snapshot.confidences(results.tags)[results.rows]
    values = values[values >= results.min_confidence]
    both = [
        Facet("You", int(np.sum(values == 1)), tag_query(path, "user")),
        Facet("tagfill", int(np.sum(values < 1)), tag_query(path, "machine")),
    ]
    return [facet for facet in both if facet.count]


def years(results: Results) -> list[Facet]:
    """Return every year with results, latest first."""
    counts = np.bincount(results.snapshot.months[results.rows] // 12, minlength=1)
    found = (counts[1:].nonzero()[0][::-1] + 1).tolist()
    return [Facet(str(year), counts.item(year), year_query(year)) for year in found]


def folders(results: Results, limit: int) -> list[Facet]:
    """Return the folders that hold most results. As in the filter, counts include subfolders."""
    terms, counts = results.snapshot.terms("folder"), results.snapshot.count("folder", results.mask)
    facets = []
    for first in _largest(counts, limit):
        path, end = folder_path(terms[first].decode()), terms.searchsorted(terms[first] + b"\xff")
        total = int(counts[first:end].sum())
        facets.append(Facet(os.path.basename(path) or path, total, folder_query(path)))
    return sorted(facets, key=lambda facet: -facet.count)


def _largest(counts: np.ndarray, limit: int) -> list[int]:
    """The positions of the largest counts above 0. The first wins a tie."""
    floor = np.partition(counts, -limit)[-limit] if 0 < limit < len(counts) else 0
    found = np.flatnonzero(counts >= max(floor, 1))
    return found[np.argsort(-counts[found], kind="stable")[:limit]].tolist()
