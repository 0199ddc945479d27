"""Sorting the held-out photos into each tag's hits, false alarms and misses."""

from collections.abc import Sequence

import numpy as np

from indexer.evaluation.dataset import Dataset
from indexer.evaluation.metrics import Ranked
from indexer.evaluation.protocols import trials
from indexer.evaluation.results import Outcome, Outcomes, TagOutcomes
from indexer.evaluation.search.held_out import ScoredRows
from indexer.progress import Progress
from indexer.tagging.base import Tagger
from indexer.tagging.validation import ANNOTATION_LENGTH

MAX_LISTED = 100
"""Photos of each outcome that are saved for a tag."""


def tag_outcomes(
    data: Dataset, word: int, ranking: ScoredRows, given: np.ndarray, listed: np.ndarray
) -> TagOutcomes:
    """Compare a method's ranking for a tag, and the rows that it was `given` to, with the truth.

    `listed` holds the sorted rows of `Outcomes.paths`.
    """
    (rows, scores), true = ranking, data.test_rows_with([word])
    found, right = np.isin(rows, given), np.isin(rows, true)
    masks: dict[Outcome, np.ndarray] = {
        "hits": found & right,
        "false_alarms": found & ~right,
        "misses": ~found & right,
    }
    hits, indices = int(masks["hits"].sum()), np.searchsorted(listed, rows)
    return TagOutcomes(
        data.words[word],
        data.tag_id(word),
        data.examples[word],
        hits=hits,
        false_alarms=len(given) - hits,
        misses=len(true) - hits,
        ranks=Ranked.of(rows, true).ranks.tolist(),
        photos={
            outcome: [
                (int(indices[at]), round(float(scores[at]), 3))
                for at in np.flatnonzero(mask)[:MAX_LISTED]
            ]
            for outcome, mask in masks.items()
        },
    )


def all_outcomes(
    data: Dataset, tags: Sequence[TagOutcomes], listed: np.ndarray, cut: float | None = None
) -> Outcomes:
    """Gather the tags that have any outcome, those with only false alarms last."""
    measured = {tag.word for tag in tags}
    absent = [tag for tag in tags if tag.false_alarms and not tag.test_photos]
    return Outcomes(
        cut,
        [tag for tag in tags if tag.test_photos] + absent,
        [data.paths[row] for row in listed],
        None if data.file else listed.tolist(),
        not_completed=[name for name in data.words if name not in measured],
    )


def annotation_outcomes(tagger: Tagger, data: Dataset, progress: Progress) -> Outcomes:
    """Return the outcomes of a method without a cut, which gives each photo five tags."""
    (trial,) = trials(tagger, data.test, given=0)
    annotated, scores = trial.annotation(ANNOTATION_LENGTH).tocsc(), trial.retrieval_scores
    rows, tags = data.test_rows, []
    for word in progress.track("Listing each tag's photos", range(len(data.words)), "tags"):
        order = np.argsort(-scores[:, word], kind="stable")
        found = rows[annotated[:, [word]].indices]
        tags.append(tag_outcomes(data, word, (rows[order], scores[order, word]), found, rows))
    return all_outcomes(data, tags, rows)
