"""The Given T protocols of the HPM paper. Given 0 is the group-sparsity paper's protocol too.

T of each test photo's tags are shown to the tagger, which adds 5 − T more. The given tags leave
both the prediction and the truth.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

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


class Trial(NamedTuple):
    """One draw of given tags for n test photos, and what a tagger made of it. All are (n, m)."""

    given: csr_array
    truth: csr_array
    scores: np.ndarray
    retrieval_scores: np.ndarray


def measurable(test: PhotoSet, given: int) -> bool:
    return bool((np.diff(test.tags.indptr) > given).any())


def trials(tagger: Tagger, test: PhotoSet, given: int) -> Iterator[Trial]:
    """Ten seeded trials of a fitted tagger; one where no tag is given, as all would be alike."""
    if not measurable(test, given):
        raise NothingToMeasure(f"Given {given} needs test photos with {given + 1} or more tags.")
    ranks_alike = type(tagger).retrieval_score is Tagger.retrieval_score
    for seed in range(TRIALS if given else 1):
        shown = draw_given(test.tags, given, seed)
        photos = replace(test, tags=shown, rejected=None)
        scores = tagger.score(photos)
        ranking = scores if ranks_alike else tagger.retrieval_score(photos)
        yield Trial(shown, test.tags - shown, scores, ranking)


def judge(made: Iterable[Trial], length: int) -> WordScores:
    """Each word's figures when every photo gets `length` more tags."""
    rows = [
        (
            *precision_recall(annotate(trial.scores, trial.given, length), trial.truth),
            average_precision(trial.retrieval_scores, trial.truth, trial.given),
        )
        for trial in made
    ]
    return WordScores(*map(np.array, zip(*rows, strict=True)))


def measure(tagger: Tagger, test: PhotoSet, given: int = 0) -> WordScores:
    """Each word's figures under the protocol Given `given`."""
    return judge(trials(tagger, test, given), ANNOTATION_LENGTH - given)
