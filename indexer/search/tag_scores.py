"""Scoring photos by their tags: stored confidences, variants, and live ones under the cut."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from indexer.search.likeness import Ranking
from indexer.search.results import CERTAIN
from indexer.search.snapshot import Snapshot, only, scored
from indexer.search.tag_names import TagNames
from indexer.storage.tag_pairs import MAX_MACHINE, MIN_MACHINE

OWNERS_VARIANT = (CERTAIN + MAX_MACHINE) / 2
"""For `flower`, the user tag `flowers` ranks between the user tag `flower` and the machine's."""


@dataclass(frozen=True)
class TagScorer:
    """Each method returns scores, from the confidence `level` up where it takes one."""

    snapshot: Snapshot
    names: TagNames
    cut: float
    live_ranking: Callable[[int], Ranking]
    """Returns every photo's confidence in a tag, even those too faint to be stored."""
    unstored: list[np.ndarray] = field(default_factory=list)
    """Collects, for each tag that was ranked live, the scores of the rows that store none."""

    def owners_word(
        self,
        word: str,
        variants: Sequence[int],
        parts: Sequence[Sequence[int]],
        written: np.ndarray,
        level: float,
    ) -> np.ndarray:
        """Score one of the owner's tags. The tag as it is spelt sets the order.

        Lesser signs follow at the cut: a variant, the mask of rows where it is `written`, and
        having a tag for each of its words, which are its `parts`.
        """
        exact = [tag for tag in variants if self.names.tree[tag].user_defined]
        if len(exact) > 1:
            exact = [tag for tag in self.names.spelt(word) if tag in exact] or exact
        scores, others = self._tagged(exact, level), [tag for tag in variants if tag not in exact]
        if parts and all(parts):
            written = written | np.all([self.snapshot.confidences(p) >= self.cut for p in parts], 0)
        if not (others or written.any()):
            return scores
        allowed = self.allowed(self.names.variants(word))
        if others:
            theirs = self.snapshot.confidences(others)
            scores = np.fmax(scores, scored((theirs >= self.cut) & allowed, min(level, self.cut)))
            scores = np.fmax(scores, scored(theirs == 1, OWNERS_VARIANT))
            if level < self.cut:  # All the owner's photos go by how clearly they show it.
                scores = np.fmax(scores, only(self._tagged(others, level), theirs == 1))
        return np.fmax(scores, scored(written & allowed, self.cut))

    def other_word(
        self, word: str, starters: Sequence[int], written: np.ndarray, level: float
    ) -> np.ndarray:
        """Score any other word by starter tags, longer tags, and where it is `written`."""
        longer = [tag for tag in self.names.containing(word) if self.names.tree[tag].user_defined]
        in_longer = scored(self.snapshot.confidences(longer) >= self.cut, self.cut)
        scores = reduce(np.fmax, [self.snapshot.confidences(starters, level), written, in_longer])
        return only(scores, self.allowed(self.names.variants(word)))

    def filtered(
        self, tags: Sequence[int], name: str | None, level: float, *, live: bool
    ) -> np.ndarray:
        """Score the filter with this name. Without `live`, only stored confidences count."""
        confidences = self._tagged if live else self.snapshot.confidences
        if name == "has":
            return scored(self.snapshot.confidences(tags) >= self.cut)
        if name != "machine":
            return confidences(tags, 1 if name == "user" else level)
        each = (confidences([tag], level) for tag in tags)
        return reduce(np.fmax, (only(c, c < CERTAIN) for c in each), self.nothing())

    def nothing(self) -> np.ndarray:
        return self.snapshot.confidences([])

    def allowed(self, tags: Sequence[int]) -> np.ndarray:
        """Return the mask of rows on which no tag is rejected, itself or through a parent."""
        lineage = {each for tag in tags for each in self.names.tree[tag].lineage}
        return ~self.snapshot.rejecting(lineage)

    def _tagged(self, tags: Sequence[int], level: float) -> np.ndarray:
        """Return the tags' confidences: the stored ones and, under the cut, live ones too."""
        if level >= max(self.cut, MIN_MACHINE) or not tags:
            return self.snapshot.confidences(tags, level)
        return reduce(np.fmax, (self._with_tail(tag, level) for tag in tags))

    def _with_tail(self, tag: int, level: float) -> np.ndarray:
        if self.names.tree[tag].chosen_spreading is False:
            return self.snapshot.confidences([tag], level)
        stored = self.snapshot.confidences([tag])
        live = self.snapshot.by_row(*self.live_ranking(tag), 0)
        scores = np.where(np.isnan(stored), np.minimum(live, MAX_MACHINE), stored)
        # The model also knows which of the owner's own photos show the tag most clearly.
        scores = np.where((stored == 1) & (live > CERTAIN), live, scores)
        scores = only(scores, (scores >= level) & self.allowed([tag]))
        self.unstored.append(only(scores, np.isnan(stored)))
        return scores
