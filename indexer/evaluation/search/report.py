"""Measuring search on held-out photos, for each kind of tag and in all.

Every page's figures are sums over the same per-tag measurements, so the pages agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.evaluation.dataset import Dataset
from indexer.evaluation.results import CutSweep, Outcomes, Overview, SearchFigures, TagOutcomes
from indexer.evaluation.search.cuts import CUTS, MachineTags, at_cut, reliability
from indexer.evaluation.search.held_out import held_out_library, keep_some
from indexer.evaluation.search.outcomes import Prediction, all_outcomes, tag_outcomes
from indexer.evaluation.search.retrieval import JudgedSearch, judge_searches, retrieval_figures
from indexer.progress import Progress
from indexer.search.searcher import Searcher
from indexer.storage.storage import Storage
from indexer.tagging.completion.tagger import Completion

STATES = ("half-tagged", "untagged")
"""The held-out photos are searched with half of their tags hidden, and with all."""


@dataclass(frozen=True)
class _TagMeasures:
    outcomes: TagOutcomes
    suggested: MachineTags
    user: int
    machine: int
    machine_right: int | None
    """These three are as in `Overview`."""


def measure_search(
    storage: Storage, tagger: Completion, data: Dataset, progress: Progress
) -> tuple[SearchFigures, Outcomes]:
    """Search the test photos as completed by a tagger that was fitted on the training photos."""
    cut, columns = storage.settings.cut, list(range(len(data.words)))
    counts = {} if data.file else Searcher(storage).tag_counts()
    tags = []
    progress.start("Completing the held-out photos")
    with (
        held_out_library(tagger, data, keep_some(data, 0.5), cut) as half_tagged,
        held_out_library(tagger, data, keep_some(data, 0), cut) as untagged,
    ):
        searches = [
            search
            for state, library in zip(STATES, (half_tagged, untagged), strict=True)
            for search in judge_searches(library, state, data, columns, progress)
        ]
        progress.start("Listing each tag's photos", len(columns), "tags")
        for column, (rows, confidences) in zip(columns, untagged.suggestions(columns), strict=True):
            true = data.test_rows_with([column])
            ranking = untagged.search([column], min_confidence=0)
            prediction = Prediction(*ranking, untagged.search([column])[0])
            outcomes = tag_outcomes(data, column, prediction, data.test_rows)
            suggested = MachineTags(confidences, np.isin(rows, true), len(true), len(data.test))
            if tag_id := data.tag_id(column):
                tags.append(_TagMeasures(outcomes, suggested, *counts.get(tag_id, (0, 0)), None))
            else:
                user, machine = (half_tagged.search([column], s)[0] for s in ("user", "machine"))
                right = int(np.isin(machine, true).sum())
                tags.append(_TagMeasures(outcomes, suggested, len(user), len(machine), right))
            progress.advance()
    by_tag = all_outcomes(data, [tag.outcomes for tag in tags], data.test_rows, cut)
    return _figures(tags, searches, cut, len(data.test)), by_tag


def _figures(
    tags: Sequence[_TagMeasures], searches: Sequence[JudgedSearch], cut: float, photos: int
) -> SearchFigures:
    suggested = [tag.suggested for tag in tags]
    right = [tag.machine_right for tag in tags if tag.machine_right is not None]
    overview = Overview(
        **vars(at_cut(suggested, cut)),
        user=sum(tag.user for tag in tags),
        machine=sum(tag.machine for tag in tags),
        machine_right=sum(right) if right else None,
    )
    cuts = [at_cut(suggested, each) for each in sorted({*CUTS, cut})]
    sweep = CutSweep(photos, cuts, reliability(suggested))
    return SearchFigures(overview, retrieval_figures(searches), sweep)
