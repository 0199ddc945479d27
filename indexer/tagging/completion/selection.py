"""Which tags are offered unasked, and which of them each photo stores as its candidates."""

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.completion.settings import CompletionSettings
from indexer.tagging.completion.space import unit
from indexer.tagging.completion.training_set import TrainingSet

MIN_OWN = 0.005
"""The confidence from which one of the owner's tags is worth a place beside the best."""

_MAX_CANDIDATES = 40


def stand_ins(
    data: TrainingSet, spreads: np.ndarray, trust: np.ndarray, synonym: float
) -> np.ndarray:
    """Return (m,) the column that is offered for each tag: mostly its own.

    Of `cat` and `cats` it is the commoner. For a starter word it is the owner's synonym, if any.
    """
    offered, counts, parents = np.arange(data.width), data.counts, data.vocabulary.parents
    first: dict[tuple, int] = {}
    for column in sorted(np.flatnonzero(spreads).tolist(), key=lambda each: -counts[each]):
        name = data.vocabulary.names[column].lower()
        singular = name[:-3] + "y" if name.endswith("ies") else name.removesuffix("s")
        other = first.setdefault((singular, parents is None or parents[column]), column)
        if data.words is None or np.vecdot(*unit(data.words[[column, other]])) > synonym:
            offered[column] = other
    starter = np.flatnonzero(spreads & (counts == 0))
    owners = np.flatnonzero(spreads & (counts > 0) & (trust > 0.5))
    if data.words is not None and len(owners):
        likeness = unit(data.words[starter]) @ unit(data.words[owners]).T
        same = likeness.max(axis=1) > synonym
        offered[starter[same]] = offered[owners[likeness[same].argmax(axis=1)]]
    return offered


def best(confidences: np.ndarray, owners: np.ndarray, settings: CompletionSettings) -> np.ndarray:
    """Return (n, c) which candidates to store. `owners` marks the (c,) columns with examples."""
    kept = confidences >= np.minimum(_nth(confidences, settings.candidates), settings.likely)
    crowded = np.flatnonzero(kept.sum(axis=1) > _MAX_CANDIDATES)
    kept[crowded] &= confidences[crowded] >= _nth(confidences[crowded], _MAX_CANDIDATES)
    own = np.maximum(_nth(confidences[:, owners], settings.candidates), MIN_OWN)
    return (kept | owners & (confidences >= own)) & (confidences > 0)


def would_change(
    stored: csr_array,
    new: np.ndarray,
    columns: np.ndarray,
    owners: np.ndarray,
    settings: CompletionSettings,
) -> np.ndarray:
    """Return (n,) whether (n, c) new values may alter (n, m) candidates, stored best first."""
    rank, own = settings.candidates, stored.copy()
    own.data *= owners[own.indices]
    own.eliminate_zeros()

    def last(kept: csr_array) -> np.ndarray:
        places = np.where(np.diff(kept.indptr) >= rank, kept.indptr[:-1] + rank - 1, -1)
        return np.append(kept.data, 0)[places, None]

    needed = np.minimum(last(stored), settings.likely)
    needed = np.where(owners[columns], np.minimum(needed, np.maximum(last(own), MIN_OWN)), needed)
    old, offered = stored[:, columns].toarray(), new > 0
    new = rounded(new) * offered
    return np.where(old > 0, new != old, offered & (new >= needed)).any(axis=1)


def _nth(values: np.ndarray, rank: int) -> np.ndarray:
    """Return (n, 1) each row's value of that rank from the top, or 0 if the rows are shorter."""
    if values.shape[1] < rank:
        return np.zeros((len(values), 1), values.dtype)
    return np.partition(values, -rank, axis=1)[:, [-rank]]


def rounded(confidences: np.ndarray) -> np.ndarray:
    """Return confidences as they are stored, without the digits that depend on batch sizes."""
    return np.maximum(np.round(confidences, 4), np.float32(1e-4))
