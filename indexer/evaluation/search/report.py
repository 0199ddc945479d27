"""Measuring search on held-out photos, for each kind of tag and in all.

Subjects and people are tested on whole shoots, so that no photo of the same moment gives them
away. Places and occasions are meant to spread within a shoot, so they are tested on single photos
whose shoots stay tagged. Every figure is a sum over the same per-tag measures, so the pages agree.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from indexer.evaluation.dataset import Dataset
from indexer.evaluation.results import CutSweep, Outcomes, Overview, SearchFigures, TagOutcomes
from indexer.evaluation.search.cuts import CUTS, MachineTags, at_cut, reliability
from indexer.evaluation.search.held_out import HeldOutLibrary
from indexer.evaluation.search.outcomes import all_outcomes, tag_outcomes
from indexer.evaluation.search.retrieval import JudgedSearch, judge_searches, retrieval_figures
from indexer.progress import Progress
from indexer.search.searcher import Searcher
from indexer.storage.storage import Storage
from indexer.tagging.completion.completer import TagCompleter
from indexer.tagging.kinds import Kind

STATES = {"half-tagged": 0.5, "untagged": 0.0}
"""The states in which held-out photos are searched, and the share of their tags that they keep."""

_WITHIN_SHOOTS = (Kind.PLACE, Kind.OCCASION)


class _TagMeasures(NamedTuple):
    outcomes: TagOutcomes
    suggested: MachineTags
    user: int
    machine: int
    machine_right: int
    """These three are as in `Overview`."""


class SearchReport:
    """Hides the test photos' tags, completes them as indexing does, and searches them."""

    def __init__(self, storage: Storage, data: Dataset, progress: Progress) -> None:
        self._data, self._progress, self._cut = data, progress, storage.settings.cut
        self._completer = TagCompleter()
        self._kinds = self._judged_kinds() if data.file else self._stored_kinds(storage)
        self._counts = {} if data.file else Searcher(storage).tag_counts()
        within = data.within_shoots()
        self._splits = {k: within if k in _WITHIN_SHOOTS else data for k in self._kinds.values()}
        self._tags: dict[int, _TagMeasures] = {}
        self._searches: list[JudgedSearch] = []

    def measure(self) -> tuple[SearchFigures, Outcomes]:
        data, kinds = self._data, [kind for kind in Kind if kind in self._splits]
        for split in dict.fromkeys(self._splits.values()):
            self._test(split, [w for w, kind in self._kinds.items() if self._splits[kind] is split])
        total = replace(self._figures(kinds), kinds={k: self._figures([k]) for k in kinds})
        tags = [self._tags[word].outcomes for word in self._kinds]
        return total, all_outcomes(data, tags, self._test_rows(kinds), self._cut)

    def _stored_kinds(self, storage: Storage) -> dict[int, Kind]:
        """Return the kind that the Tags page shows, for each word that spreads."""
        tags = enumerate(map(storage.tags.get, self._data.columns.tolist()))
        return {word: _completed_as(tag.kind) for word, tag in tags if tag.spreads}

    def _judged_kinds(self) -> dict[int, Kind]:
        """Return the kinds that indexing the data set would store, for each word that spreads."""
        self._progress.start("Finding each tag's kind")
        fitted = self._completer.partial_fit(self._data.source)
        columns = enumerate(self._data.columns)
        kinds = {w: _completed_as(fitted.kinds_[c]) for w, c in columns if fitted.spreads_[c]}
        # Nobody has looked for faces in a data set's photos.
        return {word: kind for word, kind in kinds.items() if kind != Kind.PERSON}

    def _test(self, split: Dataset, words: list[int]) -> None:
        """Measure these words on the split's test photos."""
        completer, progress, listed = self._completer, self._progress, self._test_rows(self._splits)
        progress.start("Learning without the held-out photos' tags")
        held_out = np.setdiff1d(split.source.rows, split.train_rows)
        completer.partial_fit(split.source.hiding(held_out))
        with self._library(split, "half-tagged") as half, self._library(split, "untagged") as bare:
            for state, library in zip(STATES, (half, bare), strict=True):
                self._searches += judge_searches(library, state, split, words, progress)
            suggestions = list(zip(words, bare.suggestions(words), strict=True))
            for word, (rows, confidences) in progress.track("Listing photos", suggestions, "tags"):
                true, ranking = split.test_rows_with([word]), bare.search([word], min_confidence=0)
                outcomes = tag_outcomes(split, word, ranking, bare.search([word])[0], listed)
                self._tags[word] = _TagMeasures(
                    replace(outcomes, kind=self._kinds[word]),
                    MachineTags(confidences, np.isin(rows, true), len(true), len(split.test_rows)),
                    *self._result_counts(word, half, true),
                )

    @contextmanager
    def _library(self, split: Dataset, state: str) -> Iterator[HeldOutLibrary]:
        with TemporaryDirectory(prefix="tagfill-") as folder, closing(Storage(Path(folder))) as new:
            new.settings.cut = self._cut
            yield HeldOutLibrary(new, self._completer, split, STATES[state])

    def _result_counts(self, word: int, half: HeldOutLibrary, true: np.ndarray) -> tuple[int, ...]:
        """Count a word's user results, its machine results, and the right ones among those."""
        if tag_id := self._data.tag_id(word):
            return *self._counts.get(tag_id, (0, 0)), 0
        user, machine = (half.search([word], source)[0] for source in ("user", "machine"))
        return len(user), len(machine), int(np.isin(machine, true).sum())

    def _test_rows(self, kinds: Iterable[Kind]) -> np.ndarray:
        splits = [self._splits[kind] for kind in kinds] or [self._data]
        return np.unique(np.concatenate([split.test_rows for split in splits]))

    def _figures(self, kinds: Sequence[Kind]) -> SearchFigures:
        """Add up the measures of the tags of these kinds."""
        words = {word for word, kind in self._kinds.items() if kind in kinds}
        tags = [self._tags[word] for word in words]
        suggested, right = [t.suggested for t in tags], sum(t.machine_right for t in tags)
        overview = Overview(
            **vars(at_cut(suggested, self._cut)),
            user=sum(tag.user for tag in tags),
            machine=sum(tag.machine for tag in tags),
            machine_right=right if self._data.file else None,
        )
        cuts = [at_cut(suggested, cut) for cut in sorted({*CUTS, self._cut})]
        return SearchFigures(
            overview,
            retrieval_figures(each for each in self._searches if words.issuperset(each.query)),
            CutSweep(len(self._test_rows(kinds)), cuts, reliability(suggested)),
            within_shoots=any(self._splits[kind] is not self._data for kind in kinds),
        )


def _completed_as(kind: str | None) -> Kind:
    """Return the kind that a spreading tag counts under. One of no kind goes by looks."""
    return Kind(kind) if kind and kind != Kind.OTHER else Kind.SUBJECT
