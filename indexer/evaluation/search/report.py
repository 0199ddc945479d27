"""What a result under Given 0 records for the dashboard, beyond the papers' figures."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from indexer.completion.advisor import Advisor
from indexer.evaluation.copies import without_copies
from indexer.evaluation.dataset import Dataset
from indexer.evaluation.methods import fit
from indexer.evaluation.protocols import NothingToMeasure
from indexer.evaluation.search import cut as cuts
from indexer.evaluation.search import outcomes
from indexer.evaluation.search.finder import OpenSearch
from indexer.evaluation.search.held_out import HeldOut, held_out
from indexer.evaluation.search.retrieval import choose_queries, keep_some, retrieval
from indexer.evaluation.split import split
from indexer.progress import Progress
from indexer.storage.storage import Storage
from indexer.tagging.base import Tagger
from indexer.tagging.completion.tagger import Completion

KEPT = {"half-tagged": 0.5, "untagged": 0.0}
"""The share of their tags that held-out photos keep, in each state that they are searched in."""


@dataclass(frozen=True)
class SearchReport:
    storage: Storage
    open_search: OpenSearch
    progress: Progress

    def measure(self, tagger: Tagger, data: Dataset) -> dict[str, Any]:
        """For a fitted tagger, its `outcomes`; and `search`, if it is the one that search uses."""
        if not isinstance(tagger, Completion):
            return {"outcomes": outcomes.of_annotation(tagger, data, self.progress)}
        cut, test = self.storage.settings.cut, data.test
        queries = choose_queries(test.tags, data.vocabulary)
        with (
            self._held_out(tagger, data, KEPT["half-tagged"], cut) as half_tagged,
            self._held_out(tagger, data, KEPT["untagged"], cut) as untagged,
        ):
            searches = [
                {"photos": state, **row}
                for state, search in zip(KEPT, (half_tagged, untagged), strict=True)
                for some in queries
                for row in retrieval(search, test, data.vocabulary, some, self.progress)
            ]
            found = _machine_results(untagged, data)
            overview = cuts.at_cut(*found, test.tags.nnz, len(test), cut)
            overview |= _gain_on(half_tagged, data) if data.file else self._gain_in_library()
            by_tag = outcomes.of_search(untagged, data, cut, self.progress)
        search = {"overview": overview, "retrieval": searches, "validation": self._validate(data)}
        return {"search": search, "outcomes": by_tag}

    def _held_out(
        self, tagger: Completion, data: Dataset, kept: float, cut: float
    ) -> AbstractContextManager[HeldOut]:
        self.progress.start("Completing the held-out photos")
        given = keep_some(data.test.tags, data.vocabulary, kept)
        photos = replace(data.test, tags=given, rejected=None)
        return held_out(tagger, photos, cut, self.open_search)

    def _gain_in_library(self) -> dict[str, int]:
        """What searching the whole library for each of the owner's tags finds, by source."""
        finder = self.open_search(self.storage, Advisor(self.storage))
        owners = [tag.id for tag in self.storage.tags.tree().values() if tag.owners]
        counts = {"user": finder.count("user"), "machine": finder.count("machine")}
        return {source: sum(by.get(tag, 0) for tag in owners) for source, by in counts.items()}

    def _validate(self, data: Dataset) -> dict[str, Any] | None:
        """From a tagger of its own, on shoots of the training photos. None if those are too few."""
        self.progress.start("Learning again, for the validation photos")
        try:
            learnt, held = split(data.train)
        except NothingToMeasure:
            return None
        inner = replace(data, train_rows=data.train_rows[learnt], test_rows=data.train_rows[held])
        tagger, _ = fit("tagfill", without_copies(inner))
        assert isinstance(tagger, Completion)
        with self._held_out(tagger, inner, KEPT["untagged"], cuts.CUTS[0]) as search:
            found = _machine_results(search, inner)
        true, photos = inner.test.tags.nnz, len(inner.test)
        return {
            "photos": photos,
            "cuts": [cuts.at_cut(*found, true, photos, cut) for cut in cuts.CUTS],
            "reliability": cuts.reliability(*found),
        }


def _gain_on(search: HeldOut, data: Dataset) -> dict[str, Any]:
    """A benchmark has no library to search, so its half-tagged test photos stand in."""
    _, right = _machine_results(search, data)
    return {
        "user": keep_some(data.test.tags, data.vocabulary, KEPT["half-tagged"]).nnz,
        "machine": len(right),
        "machine_right": int(right.sum()),
    }


def _machine_results(search: HeldOut, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The score of every machine tag at the cut, and whether its photo truly has it."""
    truth = data.test.tags.tocsc()
    scores, right = [], []
    # For validation, this leaves out the words that only held-out photos have.
    for column in np.union1d(data.train.tags.indices, data.test.tags.indices).tolist():
        rows, found = search.find([column], source="machine")
        scores.append(found)
        right.append(np.isin(rows, truth[:, [column]].indices))
    return np.concatenate(scores), np.concatenate(right)
