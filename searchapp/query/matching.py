"""Evaluating a parsed query over arrays.

Each part of a query gives every row a confidence from 0 to 1, or NaN where it does not match.
AND multiplies them, OR takes the larger, and NOT gives 1 where its part does not match.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from whoosh import query

from indexer.library.search.documents import LEAST_MACHINE, MOST_MACHINE, tag_term
from indexer.library.search.snapshot import Snapshot
from searchapp.query import filters
from searchapp.query.lexicon import Lexicon
from searchapp.query.likeness import Ranking
from searchapp.query.parser import Clause
from searchapp.query.results import CERTAIN
from searchapp.query.terms import Terms, is_visual

OWNERS_TWIN = (CERTAIN + MOST_MACHINE) / 2
"""For `flower`, the user tag `flowers` ranks between the user tag `flower` and the machine's."""

TEXT = 0.99
"""For a word that is no tag, finding it written outranks any likeness."""


@dataclass
class Notes:
    """What the evaluation found out about the query's words."""

    tags: list[int] = field(default_factory=list)
    by_appearance: list[str] = field(default_factory=list)
    without_appearance: list[str] = field(default_factory=list)
    unknown: list[Clause] = field(default_factory=list)
    """The clauses that are neither a tag nor in any photo's text."""
    has_tail: bool = False


@dataclass
class Matcher:
    """Evaluates one query."""

    snapshot: Snapshot
    lexicon: Lexicon
    terms: Terms
    cut: float
    tail: Callable[[int], Ranking]
    looks: Callable[[str], Ranking | None]
    notes: Notes = field(default_factory=Notes)

    def scores(self, node: query.Query, least: float, *, wanted: bool = True) -> np.ndarray:
        """Matches with a confidence of `least` or more. Under a NOT, they are not `wanted`."""
        if isinstance(node, Clause):
            return self._clause(node, least, wanted)
        if isinstance(node, query.Every):
            return np.ones(len(self.snapshot.alive), np.float32)
        if isinstance(node, query.Not):
            # Always at the cut, so that asking for less certain photos never takes any away.
            excluded = _matching(self.scores(node.query, self.cut, wanted=False))
            scores = np.ones(len(self.snapshot.alive), np.float32)
            scores[excluded] = np.nan
            return scores
        combine: np.ufunc = np.fmax
        parts = node.subqueries
        if isinstance(node, query.And):
            meant = [p for p in parts if not (isinstance(p, Clause) and self.terms.is_filler(p))]
            parts, combine = meant or parts, np.multiply
        scores = self.scores(parts[0], least, wanted=wanted)
        for part in parts[1:]:
            combine(scores, self.scores(part, least, wanted=wanted), out=scores)
        return scores

    def _clause(self, clause: Clause, least: float, wanted: bool) -> np.ndarray:
        self.terms.check(clause)
        tags: list[int] = []
        if clause.fieldname in filters.BY_NAME:
            scores = self._nothing()
            scores[filters.BY_NAME[clause.fieldname](self.snapshot, clause)] = 1
        elif clause.fieldname == "looks":
            scores = self._likeness(clause.text, least)
        elif clause.prefix:
            tags = self.lexicon.starting(clause.text, any_word=True)
            scores = self._from_source(tags, clause.fieldname, least, self.snapshot.confidences)
            if not clause.fieldname:
                self._lift(scores, filters.text(self.snapshot, clause), self.cut, unless=tags)
        elif clause.fieldname:
            if not (tags := self.lexicon.at(clause.text)):
                self.notes.unknown.append(clause)
            scores = self._from_source(tags, clause.fieldname, least, self._confidences)
        else:
            tags = self.terms.tags(clause.text)
            match = self._taught_word if any(map(self.terms.is_taught, tags)) else self._other_word
            scores = match(clause, tags, least)
        if wanted:
            self.notes.tags += tags
            self.notes.has_tail |= bool(tags) and clause.fieldname != "user"
        if least > self.cut:
            scores[scores < least] = np.nan
        return scores

    def _taught_word(self, clause: Clause, twins: list[int], least: float) -> np.ndarray:
        """The tag as it is spelt sets the order. Lesser signs of it follow, at the cut."""
        exact = [tag for tag in twins if self.terms.is_taught(tag)]
        if len(exact) > 1:
            exact = [tag for tag in self.lexicon.spelt(clause.text) if tag in exact] or exact
        scores = self._confidences(exact, least)
        lesser = [filters.text(self.snapshot, clause)]
        parts = [] if clause.quoted else clause.text.split()
        if len(parts) > 1 and all(each := [self.terms.tags(part) for part in parts]):
            of_parts = [self.snapshot.confidences(part, self.cut) for part in each]
            lesser.append(_matching(np.prod(of_parts, axis=0)))
        if others := [tag for tag in twins if tag not in exact]:
            of_twins = self.snapshot.confidences(others, self.cut)
            lesser.append(_matching(of_twins))
            self._lift(scores, np.flatnonzero(of_twins == 1), OWNERS_TWIN)
        for rows in filter(len, lesser):
            self._lift(scores, rows, self.cut, unless=self.lexicon.twins(clause.text))
        return scores

    def _other_word(self, clause: Clause, starters: list[int], least: float) -> np.ndarray:
        """A word that the owner has not taught. Starter words are stored only for their surest."""
        written = filters.text(self.snapshot, clause)
        longer = [tag for tag in self.lexicon.containing(clause.text) if self.terms.is_taught(tag)]
        if not (starters or longer or len(written)):
            self.notes.unknown.append(clause)
        scores = self.snapshot.confidences(starters, least)
        if starters or is_visual(clause.text):
            name = self.lexicon.paths[starters[0]][-1] if starters else clause.text
            scores = np.fmax(scores, self._likeness(name, least))
        self._lift(scores, written, TEXT)
        self._lift(scores, _matching(self.snapshot.confidences(longer, self.cut)), self.cut)
        scores[self._rejecting(self.lexicon.twins(clause.text))] = np.nan
        return scores

    def _from_source(
        self,
        tags: list[int],
        source: str | None,
        least: float,
        confidences: Callable[[Sequence[int], float], np.ndarray],
    ) -> np.ndarray:
        if source != "machine":
            return confidences(tags, 1 if source == "user" else least)
        each = (confidences([tag], least) for tag in tags)
        return reduce(np.fmax, (np.where(c < CERTAIN, c, np.nan) for c in each), self._nothing())

    def _confidences(self, tags: Sequence[int], least: float) -> np.ndarray:
        """Under the cut, a photo that stores no confidence in a tag gets the model's."""
        if least >= max(self.cut, LEAST_MACHINE):
            return self.snapshot.confidences(tags, least)
        best = self._nothing()
        for tag in tags:
            stored = self.snapshot.confidences([tag], 0)
            if self.lexicon.tree[tag].override is False:
                best = np.fmax(best, stored)
                continue
            advised = self.snapshot.by_row(*self.tail(tag), 0)
            scores = np.where(np.isnan(stored), np.minimum(advised, MOST_MACHINE), stored)
            # The advisor also knows which of the owner's own photos show the tag most clearly.
            scores = np.where((stored == 1) & (advised > CERTAIN), advised, scores)
            scores[self._rejecting([tag])] = np.nan
            best = np.fmax(best, scores)
        best[best < least] = np.nan
        return best

    def _likeness(self, text: str, least: float) -> np.ndarray:
        ranking = self.looks(text)
        if ranking is None:
            self.notes.without_appearance.append(text)
            return self._nothing()
        self.notes.by_appearance.append(text)
        self.notes.has_tail = True
        scores = self.snapshot.by_row(*ranking, 0)
        scores[scores < least] = np.nan
        named = [tag for name in {text, *text.split()} for tag in self.lexicon.twins(name)]
        scores[self._rejecting(named)] = np.nan
        return scores

    def _rejecting(self, tags: Sequence[int]) -> np.ndarray:
        """The rows on which one of the tags, or a parent of it, is rejected."""
        lineage = {each for tag in tags for each in self.lexicon.tree[tag].lineage}
        return self.snapshot.rows_with("rejected", *map(tag_term, lineage))

    def _nothing(self) -> np.ndarray:
        return np.full(len(self.snapshot.alive), np.nan, np.float32)

    def _lift(
        self, scores: np.ndarray, rows: np.ndarray, floor: float, unless: Sequence[int] = ()
    ) -> None:
        """Make these rows match with `floor` or more, `unless` they reject one of some tags."""
        if unless:
            rows = rows[~self.snapshot.mask(self._rejecting(unless))[rows]]
        scores[rows] = np.fmax(scores[rows], np.float32(floor))


def _matching(scores: np.ndarray) -> np.ndarray:
    return (scores >= 0).nonzero()[0]
