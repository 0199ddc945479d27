"""What says that a photo matches a word: stored tags, the advisor's doubts, and its looks.

Each gives the rows whose confidence is at least the one asked for.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from indexer.search.documents import LEAST_MACHINE, MOST_MACHINE, tag_term
from indexer.search.lexicon import Lexicon
from indexer.search.likeness import Ranking
from indexer.search.results import CERTAIN
from indexer.search.scores import Scores
from indexer.search.snapshot import Snapshot

_WELL_TAUGHT = 10
"""Examples, from which a tag that spreads is a better guide than the looks of a sentence."""


@dataclass
class Evidence:
    snapshot: Snapshot
    lexicon: Lexicon
    cut: float
    tail: Callable[[int], Ranking]
    looks: Callable[[str], Ranking | None]
    is_name: Callable[[str], bool]

    def of_tags(self, tags: Sequence[int], least: float) -> Scores:
        """Under the cut, a photo that stores no confidence in a tag gets the model's."""
        if least >= max(self.cut, LEAST_MACHINE):
            return self.snapshot.confidences(tags, least)
        return self.snapshot.nothing().best([self._with_tail(tag, least) for tag in tags])

    def of_looks(self, text: str, least: float) -> Scores | None:
        """None if no photo's looks can be judged."""
        if (ranking := self.looks(text)) is None:
            return None
        scores = Scores.from_dense(self.snapshot.by_row(*ranking, 0), least)
        named = [tag for name in {text, *text.split()} for tag in self.lexicon.twins(name)]
        return scores.without(self.rejecting(named))

    def is_thin(self, tag_id: int) -> bool:
        """Whether most of the photos that show the tag may well lack it."""
        examples = self.snapshot.living(self.snapshot.confidences([tag_id], 1)).rows
        return len(examples) < _WELL_TAUGHT or not self.lexicon.tree[tag_id].spreads

    def can_be_seen(self, tag_id: int) -> bool:
        """Whether a photo's looks may stand in for the tag, as for `white` but not for Anna."""
        tag = self.lexicon.tree[tag_id]
        return not (tag.person or tag.override is False or self.is_name(tag.name))

    def rejecting(self, tags: Sequence[int]) -> np.ndarray:
        """The rows on which one of the tags, or a parent of it, is rejected."""
        lineage = {each for tag in tags for each in self.lexicon.tree[tag].lineage}
        return self.snapshot.rows_with("rejected", *map(tag_term, lineage))

    def lift(
        self, scores: Scores, rows: np.ndarray, floor: float, unless: Sequence[int] = ()
    ) -> Scores:
        """With these rows matching at `floor` or more, `unless` they reject one of some tags."""
        if not len(rows):
            return scores
        return scores.best([self.snapshot.alike(rows, floor).without(self.rejecting(unless))])

    def _with_tail(self, tag: int, least: float) -> Scores:
        if self.lexicon.tree[tag].override is False:
            return self.snapshot.confidences([tag], least)
        stored = self.snapshot.confidences([tag], 0).dense()
        advised = self.snapshot.by_row(*self.tail(tag), 0)
        values = np.where(np.isnan(stored), np.minimum(advised, MOST_MACHINE), stored)
        # The advisor also knows which of the owner's own photos show the tag most clearly.
        values = np.where((stored == 1) & (advised > CERTAIN), advised, values)
        return Scores.from_dense(values, least).without(self.rejecting([tag]))
