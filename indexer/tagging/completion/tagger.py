"""`TagCompleter` behind the interface that the papers' taggers share."""

from typing import Self

import numpy as np

from indexer.tagging.base import PhotoSet, Tagger, Vocabulary
from indexer.tagging.completion.completer import TagCompleter
from indexer.tagging.completion.lexicon import Lexicon
from indexer.tagging.completion.training_set import TrainingSet


class Completion(Tagger):
    """Scores are confidences. Without a `lexicon`, a word says nothing of its tag's kind."""

    def __init__(self, lexicon: Lexicon | None = None) -> None:
        self.lexicon = lexicon

    def fit(self, photos: PhotoSet, vocabulary: Vocabulary) -> Self:
        # A word that no photo has yet is matched by its text, as a search for it would be.
        words = frozenset(range(len(vocabulary.names)) if vocabulary.text is not None else ())
        data = TrainingSet(photos, np.arange(len(photos)), vocabulary, self.lexicon, starter=words)
        self.completer_ = TagCompleter().fit(data)
        return self

    def score(self, photos: PhotoSet) -> np.ndarray:
        return self.completer_.predict_proba(photos)
