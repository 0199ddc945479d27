"""The Given T protocols of the HPM paper. Given 0 is the group-sparsity paper's protocol too.

T of each test photo's tags are shown to the tagger, which adds 5 − T more. The given tags leave
both the prediction and the truth.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from indexer.errors import TagfillError
from indexer.evaluation.metrics import WordScores, average_precision
from indexer.tagging.base import PhotoSet, Tagger
from indexer.tagging.validation import ANNOTATION_LENGTH, annotate, draw_given, precision_recall

GIVEN = (0, 1, 2)
TRIALS = 10


class NothingToMeasure(TagfillError):
    """The photos have too few tags for what was asked. The text says what is needed."""


@dataclass(frozen=True)
class Trial:
    """One draw of given tags for n test photos, and what a tagger made of it. All are (n, m)."""

    given: csr_array
    truth: csr_array
    scores: np.ndarray
    retrieval_scores: np.ndarray

    def annotation(self, length: int) -> csr_array:
        return annotate(self.scores, self.given, length)

    def judge(self, length: int) -> WordScores:
        """Return each word's figures when every photo gets `length` more tags."""
        precision, recall = precision_recall(self.annotation(length), self.truth)
        return WordScores(precision[None], recall[None], self._average_precision[None])

    @cached_property
    def _average_precision(self) -> np.ndarray:
        return average_precision(self.retrieval_scores, self.truth, self.given)


def measurable(tags: csr_array, protocols: Sequence[int] = GIVEN) -> list[int]:
    """Return the protocols under which some test photo has a tag left to find."""
    most = np.diff(tags.indptr).max(initial=0)
    return [given for given in protocols if given < most]


def trials(tagger: Tagger, test: PhotoSet, given: int) -> Iterator[Trial]:
    """Yield ten seeded trials of a fitted tagger, or just one if no tag is given."""
    if not measurable(test.tags, [given]):
        raise NothingToMeasure(f"Given {given} needs test photos with {given + 1} or more tags.")
    for seed in range(TRIALS if given else 1):
        shown = draw_given(test.tags, given, seed)
        scores = tagger.score(replace(test, tags=shown, rejected=None))
        yield Trial(shown, test.tags - shown, scores, tagger.for_retrieval(scores))


def measure(tagger: Tagger, test: PhotoSet, given: int = 0) -> WordScores:
    """Return each word's figures under the protocol Given `given`."""
    length = ANNOTATION_LENGTH - given
    return WordScores.stacked(trial.judge(length) for trial in trials(tagger, test, given))
