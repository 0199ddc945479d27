"""Held-out photos as a temporary library, so that the real search can be asked about them.

Its photos have no names, folders, captions or dates: any of those could give a hidden tag away.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from indexer.evaluation.dataset import Dataset
from indexer.evaluation.search.cuts import CUTS
from indexer.photos.facts import Details, Facts
from indexer.photos.scan import ScannedFile
from indexer.photos.tagnames import TagPath
from indexer.search.searcher import Searcher
from indexer.search.syntax import LONGEST_QUERY, tag_query
from indexer.storage.files import PhotoFiles, Reading
from indexer.storage.recording import PhotoRecorder
from indexer.storage.storage import Storage
from indexer.tagging.completion.completer import TagCompleter

ScoredRows = tuple[np.ndarray, np.ndarray]
"""Rows of the data set and their scores, best first."""


def sample_tags(data: Dataset, share: float) -> csr_array:
    """Keep each of the test photos' deepest tags with that probability, and its ancestors."""
    tags = data.photos.tags[data.test_rows]
    links = np.array([(each[0], word) for each in data.lineages for word in each]).T
    ancestors = csr_array((np.ones(links.shape[1], np.float32), tuple(links)), (tags.shape[1],) * 2)
    deepest = csr_array((tags @ ancestors) == 1, dtype=np.float32)
    deepest.sort_indices()
    deepest.data *= np.random.default_rng(0).random(deepest.nnz) < share
    return csr_array((deepest @ ancestors) > 0, dtype=np.float32)


class HeldOutLibrary:
    """Fills an empty storage with the test photos, a `share` of their tags, and machine tags."""

    def __init__(
        self, storage: Storage, completer: TagCompleter, data: Dataset, share: float
    ) -> None:
        # Search breaks ties by id, and a benchmark's rows are often sorted by subject.
        order = np.random.default_rng(0).permutation(len(data.test_rows))
        self._rows, kept = data.test_rows[order], sample_tags(data, share)[order]
        shape = len(order), data.source.width
        given = csr_array((kept.data, data.columns[kept.indices], kept.indptr), shape)
        suggested = completer.suggest(self._rows, given=given)
        scores = completer.predict_proba(self._rows, data.columns, given=given)

        paths = {c: data.tag_path(c) for c in np.union1d(data.columns, suggested.indices).tolist()}
        by_path, tag_ids = storage.tags.ensure(paths.values()), np.zeros(shape[1], int)
        tag_ids[list(paths)] = [by_path[path] for path in paths.values()]
        self._paths = [paths[column] for column in data.columns.tolist()]
        PhotoRecorder(storage).store(list(_entries(kept, self._paths)))
        self._ids = storage.photos.fingerprints()[0]
        storage.suggestions.replace(
            (photo_id, tag_ids[suggested.indices[start:stop]], suggested.data[start:stop])
            for photo_id, (start, stop) in zip(self._ids, pairwise(suggested.indptr), strict=True)
        )
        self._scores = dict(zip(tag_ids[data.columns].tolist(), scores.T, strict=True))
        self._settings, self._searcher = storage.settings, Searcher(storage, self._ranking)

    def _ranking(self, tag_id: int) -> tuple[np.ndarray, np.ndarray]:
        """Return every photo's id and confidence in a tag, for searches below the cut."""
        return self._ids, self._scores.get(tag_id, np.zeros(len(self._ids), np.float32))

    def search(
        self,
        words: Sequence[int],
        source: Literal["user", "machine"] | None = None,
        min_confidence: float | None = None,
    ) -> ScoredRows:
        """Return what the search box finds for all these tags."""
        text = " ".join(tag_query(self._paths[word], source) for word in words)
        if len(text) > LONGEST_QUERY:  # The search box refuses it, so it finds nothing.
            return self._rows[:0], np.empty(0, np.float32)
        results = self._searcher.search(text, min_confidence=min_confidence)
        return self._rows[np.searchsorted(self._ids, results.ids)], results.scores

    def suggestions(self, words: Sequence[int]) -> list[ScoredRows]:
        """Return each tag's machine results at the lowest of the cuts that are measured."""
        cut = self._settings.cut
        self._settings.cut = min(cut, CUTS[0])
        found = [self.search([word], "machine") for word in words]
        self._settings.cut = cut
        return found


def _entries(given: csr_array, paths: list[TagPath]) -> Iterator[PhotoFiles]:
    for number, columns in enumerate(np.split(given.indices, given.indptr[1:-1]), 1):
        keywords = {"file": tuple(paths[column] for column in columns)}
        facts = Facts(number, Details("JPEG", 1, 1), keywords)
        yield PhotoFiles(Reading(ScannedFile(f"{number}.jpg", (), ""), facts))
