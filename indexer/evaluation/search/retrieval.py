"""One- and two-word searches of held-out photos, beside what simpler ways of searching find."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import triu

from indexer.evaluation.dataset import Dataset
from indexer.evaluation.metrics import Ranked
from indexer.evaluation.results import RetrievalFigures
from indexer.evaluation.search.held_out import HeldOutLibrary
from indexer.evaluation.significance import mean_interval
from indexer.features.groups import EMBEDDING
from indexer.progress import Progress

DEPTHS = (1, 5, 10, 20, 50)
MAX_PAIRS = 200

TagQuery = tuple[int, ...]
"""The words that a relevant photo has all of."""


class JudgedSearch(NamedTuple):
    """How one `system` ranked the held-out photos, in one `state`, for one query."""

    state: str
    system: str
    query: TagQuery
    ranked: Ranked


def choose_queries(data: Dataset, words: Sequence[int]) -> list[TagQuery]:
    """Return those of the tags that a test photo has, and their commonest unrelated pairs."""
    tags = data.photos.tags[data.test_rows][:, words]
    lineage, together = data.lineages, triu(tags.T @ tags, 1).tocoo()
    order = np.lexsort((together.col, together.row, -together.data))
    pairs = [(words[together.row[at]], words[together.col[at]]) for at in order]
    unrelated = [(a, b) for a, b in pairs if a not in lineage[b] and b not in lineage[a]]
    return [*((words[at],) for at in np.unique(tags.indices)), *unrelated[:MAX_PAIRS]]


def judge_searches(
    library: HeldOutLibrary, state: str, data: Dataset, words: Sequence[int], progress: Progress
) -> Iterator[JudgedSearch]:
    """Run the queries for these tags through every system."""
    queries, systems = choose_queries(data, words), _systems(library, data)
    for query in progress.track("Searching the held-out photos", queries, "searches"):
        relevant = data.test_rows_with(query)
        for system, rank in systems.items():
            yield JudgedSearch(state, system, query, Ranked.of(rank(query), relevant))


def retrieval_figures(searches: Iterable[JudgedSearch]) -> list[RetrievalFigures]:
    """Return the means for each state of the photos, length of query and system."""
    grouped = defaultdict(list)
    for search in searches:
        grouped[search.state, len(search.query), search.system].append(search.ranked)
    return [_means(*key, rankings) for key, rankings in grouped.items()]


def _systems(library: HeldOutLibrary, data: Dataset) -> dict[str, Callable[[TagQuery], np.ndarray]]:
    """Return the ways of searching, each of which gives rows, best first."""
    systems: dict[str, Callable[[TagQuery], np.ndarray]] = {
        "tagfill": lambda query: library.search(query, min_confidence=0)[0],
        "user-tags": lambda query: library.search(query, source="user")[0],
    }
    rows, text = data.test_rows, data.vocabulary.text
    if text is not None and EMBEDDING in data.test.features:
        cosines = text @ data.test.features[EMBEDDING].T
        systems["text-match"] = lambda query: rows[np.argsort(-cosines[list(query)].sum(axis=0))]
    rng = np.random.default_rng(1)
    return systems | {"chance": lambda _: rng.permutation(rows)}


def _means(state: str, words: int, system: str, rankings: list[Ranked]) -> RetrievalFigures:
    average_precisions = np.array([each.average_precision() for each in rankings])
    interval = mean_interval(average_precisions)
    return RetrievalFigures(
        state,
        words,
        system,
        queries=len(rankings),
        map=float(average_precisions.mean()),
        map_interval=interval and (max(interval[0], 0), min(interval[1], 1)),
        ndcg_at_10=float(np.mean([each.ndcg_at(10) for each in rankings])),
        curve=np.mean([each.curve() for each in rankings], axis=0).tolist(),
        **{
            f"precision_at_{depth}": float(np.mean([each.precision_at(depth) for each in rankings]))
            for depth in DEPTHS
        },
    )
