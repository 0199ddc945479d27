"""One- and two-word searches of held-out photos, beside what simpler ways of searching find."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, triu

from indexer.evaluation.search.held_out import HeldOut, lineages
from indexer.evaluation.search.ranking import Ranked
from indexer.evaluation.significance import mean_interval
from indexer.features.groups import EMBEDDING
from indexer.progress import Progress
from indexer.tagging.base import PhotoSet, Vocabulary

DEPTHS = (1, 5, 10, 20, 50)
MOST_PAIRS = 200

Query = tuple[int, ...]
"""The columns of the tags that a relevant photo has all of."""


def choose_queries(tags: csr_array, vocabulary: Vocabulary) -> list[list[Query]]:
    """Every tag that a photo has; and the commonest pairs, bar a tag with its own ancestor."""
    lineage, together = lineages(vocabulary), triu(tags.T @ tags, 1).tocoo()
    order = np.lexsort((together.col, together.row, -together.data))
    pairs = zip(together.row[order].tolist(), together.col[order].tolist(), strict=True)
    unrelated: list[Query] = [
        (a, b) for a, b in pairs if a not in lineage[b] and b not in lineage[a]
    ]
    words: list[Query] = [(column,) for column in np.unique(tags.indices).tolist()]
    return [queries for queries in (words, unrelated[:MOST_PAIRS]) if queries]


def keep_some(tags: csr_array, vocabulary: Vocabulary, share: float) -> csr_array:
    """Each of a photo's deepest tags with that probability, and the ancestors of those kept."""
    links = np.array([(each[-1], c) for each in lineages(vocabulary) for c in each]).T
    ancestors = csr_array((np.ones(links.shape[1], np.float32), tuple(links)), (tags.shape[1],) * 2)
    deepest = csr_array((tags @ ancestors) == 1, dtype=np.float32)
    deepest.sort_indices()
    deepest.data *= np.random.default_rng(0).random(deepest.nnz) < share
    return csr_array((deepest @ ancestors) > 0, dtype=np.float32)


def retrieval(
    search: HeldOut,
    photos: PhotoSet,
    vocabulary: Vocabulary,
    queries: list[Query],
    progress: Progress,
) -> Iterator[dict[str, Any]]:
    """For each way of searching, its means over the queries. `photos` holds the true tags."""
    truth = photos.tags.tocsc()
    relevant = [np.flatnonzero(truth[:, query].sum(axis=1) == len(query)) for query in queries]
    systems = _systems(search, photos, vocabulary)
    progress.start("Searching the held-out photos", len(systems) * len(queries), "searches")
    for system, rank in systems.items():
        lists = []
        for query, wanted in zip(queries, relevant, strict=True):
            lists.append(Ranked.of(rank(query), wanted))
            progress.advance()
        yield {"words": len(queries[0]), "system": system, **_means(lists)}


def _systems(
    search: HeldOut, photos: PhotoSet, vocabulary: Vocabulary
) -> dict[str, Callable[[Query], np.ndarray]]:
    systems: dict[str, Callable[[Query], np.ndarray]] = {
        "tagfill": lambda query: search.find(query, least=0)[0],
        "user-tags": lambda query: search.find(query, source="user")[0],
    }
    if vocabulary.text is not None and EMBEDDING in photos.features:
        cosines = vocabulary.text @ photos.features[EMBEDDING].T
        systems["text-match"] = lambda query: np.argsort(-cosines[list(query)].sum(axis=0))
    rng = np.random.default_rng(1)
    return systems | {"chance": lambda _: rng.permutation(len(photos))}


def _means(lists: Sequence[Ranked]) -> dict[str, Any]:
    average_precisions = np.array([each.average_precision() for each in lists])
    interval = mean_interval(average_precisions)
    return {
        "queries": len(lists),
        "map": float(average_precisions.mean()),
        "map_interval": interval and np.clip(interval, 0, 1).tolist(),
        "ndcg_at_10": float(np.mean([each.ndcg_at(10) for each in lists])),
        **{
            f"precision_at_{depth}": float(np.mean([each.precision_at(depth) for each in lists]))
            for depth in DEPTHS
        },
        "curve": np.mean([each.curve() for each in lists], axis=0).tolist(),
    }
