"""Everything that a run records about search, under its result's `search` key."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from indexer.evaluation.dataset import Dataset
from indexer.evaluation.methods import fit
from indexer.evaluation.protocols import NothingToMeasure
from indexer.evaluation.search import cut as cuts
from indexer.evaluation.search.finder import OpenSearch
from indexer.evaluation.search.held_out import HeldOut, held_out
from indexer.evaluation.search.ranking import Ranked
from indexer.evaluation.search.retrieval import choose_queries, keep_some, retrieval
from indexer.evaluation.split import shoots_of, split_by_shoot
from indexer.library.learning.advisor import Advisor
from indexer.library.library import Library
from indexer.progress import Progress
from indexer.tagging.base import Tagger
from indexer.tagging.completion.tagger import Completion

KEPT = {"half-tagged": 0.5, "untagged": 0.0}
"""The share of their tags that held-out photos keep, in each state that they are searched in."""
MOST_LISTED = 100
"""Photos of each outcome that are saved for a tag."""


@dataclass(frozen=True)
class SearchReport:
    library: Library
    open_search: OpenSearch
    progress: Progress

    def measure(self, tagger: Tagger, data: Dataset) -> dict[str, Any]:
        """`tagger` is the completion, fitted on the training photos."""
        cut, test = self.library.settings.cut, data.test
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
            found = self._results(untagged, data)
            overview = cuts.at_cut(*found, test.tags.nnz, len(test), cut)
            gain = self._in_library() if data.file is None else self._gain(half_tagged, data)
            tags = list(self._tags(untagged, data))
        ids = None if data.photo_ids is None else data.photo_ids[data.test_rows].tolist()
        return {
            "overview": overview | gain,
            "retrieval": searches,
            "validation": self._validate(data),
            "tags": tags,
            "paths": [data.paths[row] for row in data.test_rows],
            "photo_ids": ids,
        }

    def _held_out(
        self, tagger: Tagger, data: Dataset, kept: float, cut: float
    ) -> AbstractContextManager[HeldOut]:
        assert isinstance(tagger, Completion)
        self.progress.start("Completing the held-out photos")
        given = keep_some(data.test.tags, data.vocabulary, kept)
        photos = replace(data.test, tags=given, rejected=None)
        return held_out(tagger, photos, cut, self.open_search)

    def _results(self, search: HeldOut, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """The score of every machine tag at the cut, and whether its photo truly has it."""
        truth = data.test.tags.tocsc()
        scores, right = [], []
        for column, true in enumerate(np.split(truth.indices, truth.indptr[1:-1])):
            rows, found = search.find([column], source="machine")
            scores.append(found)
            right.append(np.isin(rows, true))
            self.progress.advance(0)
        return np.concatenate(scores), np.concatenate(right)

    def _in_library(self) -> dict[str, int]:
        """What searching the whole library for each of the owner's tags finds, by source."""
        finder = self.open_search(self.library, Advisor(self.library))
        owners = [tag.id for tag in self.library.tags.tree().values() if tag.owners]
        counts = {"user": finder.count("user"), "machine": finder.count("machine")}
        return {source: sum(by.get(tag, 0) for tag in owners) for source, by in counts.items()}

    def _gain(self, search: HeldOut, data: Dataset) -> dict[str, Any]:
        """A benchmark is fully tagged, so its half-tagged test photos stand in for a library."""
        _, right = self._results(search, data)
        return {
            "user": keep_some(data.test.tags, data.vocabulary, KEPT["half-tagged"]).nnz,
            "machine": len(right),
            "machine_right": int(right.sum()),
        }

    def _tags(self, search: HeldOut, data: Dataset) -> Iterator[dict[str, Any]]:
        """A listed photo is its place among the test photos, with its confidence."""
        truth = data.test.tags.tocsc()
        for column, true in enumerate(np.split(truth.indices, truth.indptr[1:-1])):
            if not len(true):
                continue
            rows, scores = search.find([column], least=0)
            found, right = np.isin(rows, search.find([column])[0]), np.isin(rows, true)
            masks = {
                "hits": found & right,
                "false_alarms": found & ~right,
                "misses": ~found & right,
            }
            listed = {name: np.flatnonzero(mask)[:MOST_LISTED] for name, mask in masks.items()}
            yield {
                "word": data.labels[column],
                "ranks": Ranked.of(rows, true).ranks.tolist(),
                **{name: int(mask.sum()) for name, mask in masks.items()},
                "photos": {
                    name: [[int(rows[at]), round(float(scores[at]), 3)] for at in places]
                    for name, places in listed.items()
                },
            }
            self.progress.advance(0)

    def _validate(self, data: Dataset) -> dict[str, Any] | None:
        """From a tagger of its own, on shoots of the training photos. None if those are too few."""
        self.progress.start("Learning again, for the validation photos")
        tagged = np.diff(data.train.tags.indptr) > 0
        tickets = np.random.default_rng(0).random(len(tagged))
        try:
            learnt, held = split_by_shoot(shoots_of(data.train), tagged, tickets)
        except NothingToMeasure:
            return None
        inner = replace(data, train_rows=data.train_rows[learnt], test_rows=data.train_rows[held])
        tagger, _ = fit("tagfill", inner)
        with self._held_out(tagger, inner, KEPT["untagged"], cuts.CUTS[0]) as search:
            found = self._results(search, inner)
        true, photos = inner.test.tags.nnz, len(inner.test)
        return {
            "photos": photos,
            "cuts": [cuts.at_cut(*found, true, photos, cut) for cut in cuts.CUTS],
            "reliability": cuts.reliability(*found),
        }
