"""What says that a photo matches a word: stored tags, the advisor's doubts, and its looks.

Each gives every row a confidence from 0 to 1, or NaN where that is under the least asked for.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from indexer.library.search.documents import LEAST_MACHINE, MOST_MACHINE, tag_term
from indexer.library.search.snapshot import Snapshot
from searchapp.query.lexicon import Lexicon
from searchapp.query.likeness import Ranking
from searchapp.query.results import CERTAIN


@dataclass
class Evidence:
    snapshot: Snapshot
    lexicon: Lexicon
    cut: float
    tail: Callable[[int], Ranking]
    looks: Callable[[str], Ranking | None]

    def of_tags(self, tags: Sequence[int], least: float) -> np.ndarray:
        """Under the cut, a photo that stores no confidence in a tag gets the model's."""
        if least >= max(self.cut, LEAST_MACHINE):
            return self.snapshot.confidences(tags, least)
        best = self.nothing()
        for tag in tags:
            stored = self.snapshot.confidences([tag], 0)
            if self.lexicon.tree[tag].override is False:
                best = np.fmax(best, stored)
                continue
            advised = self.snapshot.by_row(*self.tail(tag), 0)
            scores = np.where(np.isnan(stored), np.minimum(advised, MOST_MACHINE), stored)
            # The advisor also knows which of the owner's own photos show the tag most clearly.
            scores = np.where((stored == 1) & (advised > CERTAIN), advised, scores)
            scores[self.rejecting([tag])] = np.nan
            best = np.fmax(best, scores)
        best[best < least] = np.nan
        return best

    def of_looks(self, text: str, least: float) -> np.ndarray | None:
        """None if no photo's looks can be judged."""
        if (ranking := self.looks(text)) is None:
            return None
        scores = self.snapshot.by_row(*ranking, 0)
        scores[scores < least] = np.nan
        named = [tag for name in {text, *text.split()} for tag in self.lexicon.twins(name)]
        scores[self.rejecting(named)] = np.nan
        return scores

    def rejecting(self, tags: Sequence[int]) -> np.ndarray:
        """The rows on which one of the tags, or a parent of it, is rejected."""
        lineage = {each for tag in tags for each in self.lexicon.tree[tag].lineage}
        return self.snapshot.rows_with("rejected", *map(tag_term, lineage))

    def nothing(self) -> np.ndarray:
        return np.full(len(self.snapshot.alive), np.nan, np.float32)

    def lift(
        self, scores: np.ndarray, rows: np.ndarray, floor: float, unless: Sequence[int] = ()
    ) -> None:
        """Make these rows match with `floor` or more, `unless` they reject one of some tags."""
        if unless:
            rows = rows[~self.snapshot.mask(self.rejecting(unless))[rows]]
        scores[rows] = np.fmax(scores[rows], np.float32(floor))
