"""Evaluating a parsed query over arrays.

Each part of a query gives every row a confidence from 0 to 1, or NaN where it does not match.
AND multiplies them, OR takes the larger, and NOT gives 1 where its part does not match.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from whoosh import query

from indexer.library.search.documents import MOST_MACHINE
from searchapp.query import filters
from searchapp.query.evidence import Evidence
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


class Matcher:
    """Evaluates one query."""

    def __init__(self, evidence: Evidence, terms: Terms) -> None:
        self.evidence, self.terms, self.notes = evidence, terms, Notes()
        self.snapshot, self.lexicon, self.cut = evidence.snapshot, evidence.lexicon, evidence.cut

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
            scores = self.evidence.nothing()
            scores[filters.BY_NAME[clause.fieldname](self.snapshot, clause)] = 1
        elif clause.fieldname == "looks":
            scores = self._likeness(clause.text, least)
        elif clause.prefix:
            tags = self.lexicon.starting(clause.text, any_word=True)
            scores = self._from_source(tags, clause.fieldname, least, self.snapshot.confidences)
            if not clause.fieldname:
                self.evidence.lift(
                    scores, filters.text(self.snapshot, clause), self.cut, unless=tags
                )
        elif clause.fieldname:
            if not (tags := self.lexicon.at(clause.text)):
                self.notes.unknown.append(clause)
            scores = self._from_source(tags, clause.fieldname, least, self.evidence.of_tags)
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
        scores = self.evidence.of_tags(exact, least)
        lesser, named = [filters.text(self.snapshot, clause)], self.lexicon.twins(clause.text)
        parts = [] if clause.quoted else clause.text.split()
        if len(parts) > 1 and all(each := [self.terms.tags(part) for part in parts]):
            of_parts = [self.snapshot.confidences(part, self.cut) for part in each]
            lesser.append(_matching(np.prod(of_parts, axis=0)))
        if others := [tag for tag in twins if tag not in exact]:
            of_twins = self.snapshot.confidences(others, self.cut)
            # The tag's own confidence ranks better than a twin's, so it is raised only to match.
            self.evidence.lift(scores, _matching(of_twins), min(least, self.cut), unless=named)
            owners = np.flatnonzero(of_twins == 1)
            self.evidence.lift(scores, owners, OWNERS_TWIN)
            if least < self.cut and len(owners):  # All the owner's photos go by their clearness.
                scores[owners] = np.fmax(
                    scores[owners], self.evidence.of_tags(others, least)[owners]
                )
        for rows in filter(len, lesser):
            self.evidence.lift(scores, rows, self.cut, unless=named)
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
        self.evidence.lift(scores, written, TEXT)
        self.evidence.lift(scores, _matching(self.snapshot.confidences(longer, self.cut)), self.cut)
        scores[self.evidence.rejecting(self.lexicon.twins(clause.text))] = np.nan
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
        return reduce(
            np.fmax, (np.where(c < CERTAIN, c, np.nan) for c in each), self.evidence.nothing()
        )

    def _likeness(self, text: str, least: float) -> np.ndarray:
        if (scores := self.evidence.of_looks(text, least)) is None:
            self.notes.without_appearance.append(text)
            return self.evidence.nothing()
        self.notes.by_appearance.append(text)
        self.notes.has_tail = True
        return scores


def _matching(scores: np.ndarray) -> np.ndarray:
    return (scores >= 0).nonzero()[0]
