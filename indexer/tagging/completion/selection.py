"""Which tags are offered unasked, and which of them each photo stores as its candidates."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from indexer.tagging.completion.space import Space, unit
from indexer.tagging.completion.stamps import digest
from indexer.tagging.completion.training_set import TrainingSet, coarse, spaced

_BEST, LIKELY, _MAX_CANDIDATES = 10, 0.2, 40
"""A photo stores its best few candidates, as many of the owner's tags, and all that are likely."""
_MIN_OWN = 0.005
"""The confidence from which one of the owner's tags is worth a place beside the best."""
_SYNONYM = 0.7
"""The cosine of two words' centred vectors from which they mean the same."""
_MATCH, _RIVAL, _BIAS = 18, 17, -7.2
_OWN_VOCABULARY = 50
"""So many subjects of the owner's halve the odds of every starter word."""


class StarterWords:
    """How sure a starter word may be. Nobody asked for it, so it must be safe and right.

        log-odds = 18 (c + top) − 17 (best − c) − 7.2

    c is the cosine of the photo and the word's centred vector, `top` the mean of the word's best
    few in the library, and `best` the photo's best over all starter words. So near words compete,
    and a beluga is not also a dolphin. The figures were fitted to 140 model-labelled tags, and
    then lowered so that a word counts only if it is right four times in five.
    """

    def __init__(self, space: Space, subjects: np.ndarray) -> None:
        data, self._lexicon = space.data, space.data.lexicon
        self._columns = np.array(sorted(data.starter if data.words is not None else ()), int)
        odds = 1 / (1 + coarse(np.sum(subjects & (data.counts > 0))) // 8 * 8 / _OWN_VOCABULARY)
        self.stamp = digest(data.name_stamps[self._columns].sum(), odds)
        if data.words is not None and len(self._columns):
            self._words = unit(data.words[self._columns])
            cosines = np.sort(self._words @ space.vectors[spaced(space.sample, 6_000)].T)
            top = cosines[:, -min(5, cosines.shape[1] // 40 + 1) :].mean(axis=1)
            self._bias = _MATCH * top + np.float32(_BIAS + np.log(odds))

    def limits(self, vectors: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return (n, c) the highest confidences of some starter words on photos."""
        cosines, places = vectors @ self._words.T, np.searchsorted(self._columns, columns)
        best, cosines = cosines.max(axis=1, keepdims=True), cosines[:, places]
        limits = expit(_MATCH * cosines - _RIVAL * (best - cosines) + self._bias[places])
        if lexicon := self._lexicon:  # No animal's word may land on a person.
            animals = lexicon.names_animals(self._words[places])
            limits[np.ix_(lexicon.shows_people(vectors), animals)] = 0
        return limits


def stand_ins(data: TrainingSet, subjects: np.ndarray, trust: np.ndarray) -> csr_array:
    """Return (m, m) ones, in each tag's row at the column that is offered for it: mostly its own.

    Of `cat` and `cats` it is the commoner. For a starter word it is the owner's synonym, if any.
    """
    offered, counts, parents = np.arange(data.width), data.counts, data.vocabulary.parents
    first: dict[tuple, int] = {}
    for column in sorted(np.flatnonzero(subjects).tolist(), key=lambda each: -counts[each]):
        name = data.vocabulary.names[column].lower()
        singular = name[:-3] + "y" if name.endswith("ies") else name.removesuffix("s")
        other = first.setdefault((singular, parents is None or parents[column]), column)
        if data.words is None or np.vecdot(*unit(data.words[[column, other]])) > _SYNONYM:
            offered[column] = other
    starter = np.flatnonzero(subjects & (counts == 0))
    owners = np.flatnonzero(subjects & (counts > 0) & (trust > 0.5))
    if data.words is not None and len(owners):
        likeness = unit(data.words[starter]) @ unit(data.words[owners]).T
        same = likeness.max(axis=1) > _SYNONYM
        offered[starter[same]] = offered[owners[likeness[same].argmax(axis=1)]]
    return csr_array((np.ones(data.width), (range(data.width), offered)), (data.width,) * 2)


def best(confidences: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """Return (n, c) which candidates to store. `taught` marks the (c,) columns with examples."""
    kept = confidences >= _needed(confidences, confidences[:, taught], taught)
    return kept & (confidences > 0)


def would_change(
    stored: csr_array, new: np.ndarray, columns: np.ndarray, taught: np.ndarray
) -> np.ndarray:
    """Return (n,) whether (n, c) new confidences may alter the (n, m) stored candidates."""
    places = np.arange(stored.nnz) - stored.indptr[:-1].repeat(np.diff(stored.indptr))
    values, own = (
        csr_array((each, places, stored.indptr), (len(new), places.max(initial=0) + 1)).toarray()
        for each in (stored.data, stored.data * taught[stored.indices])
    )
    old, offered, new = stored[:, columns].toarray(), new > 0, rounded(new) * (new > 0)
    enters = offered & (new >= _needed(values, own, taught[columns]))
    return np.where(old > 0, new != old, enters).any(axis=1)


def rounded(confidences: np.ndarray) -> np.ndarray:
    """Return confidences as they are stored, without the digits that depend on batch sizes."""
    return np.maximum(np.round(confidences, 4), np.float32(1e-4))


def _needed(every: np.ndarray, own: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """Return (n, c) the confidence at which each tag is stored, among a photo's others."""
    needed = np.clip(LIKELY, _nth(every, _MAX_CANDIDATES), _nth(every, _BEST), dtype=np.float32)
    return np.where(taught, np.minimum(needed, np.maximum(_nth(own, _BEST), _MIN_OWN)), needed)


def _nth(values: np.ndarray, rank: int) -> np.ndarray:
    """Return (n, 1) each row's value of that rank from the top, or 0 if the rows are shorter."""
    if values.shape[1] < rank:
        return np.zeros((len(values), 1), values.dtype)
    return np.partition(values, -rank, axis=1)[:, [-rank]]
