"""How sure a starter word may be. Nobody asked for it, so it must be safe and right.

    log-odds = 18 (c + top) − 17 (best − c) − 7.2

c is the cosine of the photo and the word's centred vector, `top` the mean of the word's best few
in the library, and `best` the photo's best over all starter words. So near words compete, and a
beluga is not also a dolphin. The figures were fitted to 140 model-labelled tags, and then lowered
so that a word counts only if it is right four times in five.
"""

import numpy as np
from scipy.special import expit

from indexer.tagging.completion.space import Space, unit
from indexer.tagging.completion.stamps import digest
from indexer.tagging.completion.training_set import TrainingSet, spaced

_MATCH, _RIVAL, _BIAS = 18, 17, -7.2
_SAMPLE = 6_000


class StarterWords:
    """`share` multiplies the odds of every word."""

    def __init__(self, data: TrainingSet, space: Space, share: float) -> None:
        self.columns = np.array(sorted(data.starter if data.words is not None else ()), int)
        self.stamp = digest(data.name_stamps[self.columns].sum(), share)
        self._lexicon = data.lexicon
        if data.words is not None and len(self.columns):
            self._words = unit(data.words[self.columns])
            cosines = np.sort(self._words @ space.vectors[spaced(space.sample, _SAMPLE)].T)
            top = cosines[:, -min(5, cosines.shape[1] // 40 + 1) :].mean(axis=1)
            self._bias = _MATCH * top + np.float32(_BIAS + np.log(share))

    def limits(self, vectors: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return (n, c) the highest confidences of some starter words on photos."""
        cosines, places = vectors @ self._words.T, np.searchsorted(self.columns, columns)
        best, cosines = cosines.max(axis=1, keepdims=True), cosines[:, places]
        limits = expit(_MATCH * cosines - _RIVAL * (best - cosines) + self._bias[places])
        if lexicon := self._lexicon:  # No animal's word may land on a person.
            limits[
                np.ix_(lexicon.shows_people(vectors), lexicon.names_animals(self._words[places]))
            ] = 0
        return limits
