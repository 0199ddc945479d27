"""Each tag's hits, false alarms and misses among held-out photos with all their tags hidden."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from indexer.evaluation.dataset import Dataset
from indexer.evaluation.protocols import trials
from indexer.evaluation.search.held_out import HeldOut
from indexer.evaluation.search.ranking import Ranked
from indexer.progress import Progress
from indexer.tagging.base import Tagger
from indexer.tagging.validation import ANNOTATION_LENGTH

MOST_LISTED = 100
"""Photos of each outcome that are saved for a tag."""


class _Tagged(NamedTuple):
    rows: np.ndarray
    """All the test photos, likeliest first."""
    scores: np.ndarray
    found: np.ndarray
    """The rows of those that the method gave the tag."""


def of_search(search: HeldOut, data: Dataset, cut: float, progress: Progress) -> dict[str, Any]:
    """A photo is given the tags by which a search at the cut finds it."""

    def tagged(column: int) -> _Tagged:
        return _Tagged(*search.find([column], least=0), search.find([column])[0])

    return {"cut": cut, **_outcomes(tagged, data, progress)}


def of_annotation(tagger: Tagger, data: Dataset, progress: Progress) -> dict[str, Any]:
    """A method that has no cut gives each photo five tags, as in the papers."""
    (trial,) = trials(tagger, data.test, given=0)
    annotated, scores = trial.annotation(ANNOTATION_LENGTH).tocsc(), trial.retrieval_scores

    def tagged(column: int) -> _Tagged:
        rows = np.argsort(-scores[:, column], kind="stable")
        return _Tagged(rows, scores[rows, column], annotated[:, [column]].indices)

    return {"cut": None, **_outcomes(tagged, data, progress)}


def _outcomes(
    tagged: Callable[[int], _Tagged], data: Dataset, progress: Progress
) -> dict[str, Any]:
    truth, columns = data.test.tags.tocsc(), np.unique(data.test.tags.indices).tolist()
    progress.start("Listing each tag's photos", len(columns), "tags")
    tags = []
    for column in columns:
        true = truth[:, [column]].indices
        tags.append({"word": data.labels[column], **_sorted_out(tagged(column), true)})
        progress.advance()
    return {
        "tags": tags,
        "paths": [data.paths[row] for row in data.test_rows],
        "photo_ids": None if data.photo_ids is None else data.photo_ids[data.test_rows].tolist(),
    }


def _sorted_out(tagged: _Tagged, true: np.ndarray) -> dict[str, Any]:
    """A listed photo is its place among the test photos, with its score."""
    rows, scores = tagged.rows, tagged.scores
    found, right = np.isin(rows, tagged.found), np.isin(rows, true)
    masks = {"hits": found & right, "false_alarms": found & ~right, "misses": ~found & right}
    listed = {name: np.flatnonzero(mask)[:MOST_LISTED] for name, mask in masks.items()}
    return {
        "ranks": Ranked.of(rows, true).ranks.tolist(),
        **{name: int(mask.sum()) for name, mask in masks.items()},
        "photos": {
            name: [[int(rows[at]), round(float(scores[at]), 3)] for at in places]
            for name, places in listed.items()
        },
    }
