"""Searches for tags, written and run as the search box would, for evaluation to measure."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from indexer.photos.tagnames import TagPath
from indexer.search.searcher import Searcher
from indexer.search.syntax import LONGEST_QUERY, tag_query
from indexer.storage.storage import Storage

if TYPE_CHECKING:
    from indexer.completion.advisor import Advisor


class TagSearch:
    """An `indexer.evaluation.search.finder.Finder`."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher

    @classmethod
    def open(cls, storage: Storage, advisor: "Advisor") -> Self:
        return cls(Searcher(storage, advisor))

    def find(
        self,
        tags: Sequence[TagPath],
        least: float | None = None,
        source: Literal["user", "machine"] | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        text = " ".join(tag_query(path, source) for path in tags)
        if len(text) > LONGEST_QUERY:  # The search box refuses it, so it finds nothing.
            return np.empty(0, np.int64), np.empty(0, np.float32)
        results = self._searcher.search(text, min_confidence=least)
        return results.ids, results.scores

    def count(self, source: Literal["user", "machine"]) -> dict[int, int]:
        return {tag: getattr(count, source) for tag, count in self._searcher.tag_counts().items()}
