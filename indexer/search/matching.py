"""Evaluating a parsed query over arrays.

Each part of a query gives the rows that match it, with a confidence from 0 to 1 for each.
AND multiplies them, OR takes the larger, and NOT gives 1 where its part does not match.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import filterfalse

from whoosh import query

from indexer.search import filters
from indexer.search.documents import MOST_MACHINE
from indexer.search.evidence import Evidence
from indexer.search.parser import Clause
from indexer.search.results import CERTAIN
from indexer.search.scores import Scores
from indexer.search.terms import Terms, is_visual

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

    def scores(self, node: query.Query, least: float, *, wanted: bool = True) -> Scores:
        """Matches with a confidence of `least` or more. Under a NOT, they are not `wanted`."""
        if isinstance(node, Clause):
            return self._clause(node, least, wanted)
        if isinstance(node, query.Or):
            first, *others = (self.scores(part, least, wanted=wanted) for part in node.subqueries)
            return first.best(others)
        if isinstance(node, query.Every):
            return self.snapshot.everything()
        return self._all(node.subqueries if isinstance(node, query.And) else [node], least, wanted)

    def _all(self, parts: list[query.Query], least: float, wanted: bool) -> Scores:
        included, excluded = [], []
        words = list(filter(_is_plain, parts))
        if self.terms.is_sentence(words):
            included.append(self._sentence(words, least, wanted))
            parts = list(filterfalse(_is_plain, parts))
        meant = [p for p in parts if not (isinstance(p, Clause) and self.terms.is_filler(p))]
        for part in meant or parts:
            if isinstance(part, query.Not):
                # Always at the cut, so that asking for less certain photos never takes any away.
                excluded.append(self.scores(part.query, self.cut, wanted=False).rows)
            else:
                included.append(self.scores(part, least, wanted=wanted))
        scores = reduce(Scores.times, included or [self.snapshot.everything()])
        return reduce(Scores.without, excluded, scores)

    def _sentence(self, words: list[Clause], least: float, wanted: bool) -> Scores:
        """Photos that match each term, and perhaps those that look like the whole.

        A thinly used tag, such as one photo's `white`, would hide every other white horse.
        Then the looks of the sentence count too, though its names must still match.
        """
        noted, is_filler = len(self.notes.by_appearance), self.terms.is_filler
        terms = {w.text: self._clause(w, least, wanted) for w in words if not is_filler(w)}
        each = reduce(Scores.times, terms.values())
        tags = [tag for text in terms for tag in self.terms.tags(text)]
        if not any(map(self.evidence.can_be_seen, filter(self.evidence.is_thin, tags))):
            return each
        names = {text: scores for text, scores in terms.items() if not self._is_seen(text)}
        scene = " ".join(word.text for word in words if word.text not in names)
        if len(terms) - len(names) < 2 or (alike := self.evidence.of_looks(scene, least)) is None:
            return each
        self.notes.by_appearance[noted:] = [scene]
        alike = reduce(Scores.times, names.values(), alike)
        return each.best([alike.without(self.evidence.rejecting(tags))])

    def _is_seen(self, text: str) -> bool:
        if tags := self.terms.tags(text):
            return all(map(self.evidence.can_be_seen, tags))
        return self.terms.describes_looks(text)

    def _clause(self, clause: Clause, least: float, wanted: bool) -> Scores:
        self.terms.check(clause)
        tags: list[int] = []
        if clause.fieldname in filters.BY_NAME:
            rows = filters.BY_NAME[clause.fieldname](self.snapshot, clause)
            scores = self.snapshot.alike(rows, 1)
        elif clause.fieldname == "looks":
            scores = self._likeness(clause.text, least)
        elif clause.prefix:
            tags = self.lexicon.starting(clause.text, any_word=True)
            scores = self._from_source(tags, clause.fieldname, least, self.snapshot.confidences)
            if not clause.fieldname:
                written = filters.text(self.snapshot, clause)
                scores = self.evidence.lift(scores, written, self.cut, unless=tags)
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
        return scores.where(scores.values >= least) if least > self.cut else scores

    def _taught_word(self, clause: Clause, twins: list[int], least: float) -> Scores:
        """The tag as it is spelt sets the order. Lesser signs of it follow, at the cut."""
        exact = [tag for tag in twins if self.terms.is_taught(tag)]
        if len(exact) > 1:
            exact = [tag for tag in self.lexicon.spelt(clause.text) if tag in exact] or exact
        scores = self.evidence.of_tags(exact, least)
        if others := [tag for tag in twins if tag not in exact]:
            scores = self._with_twins(scores, others, clause, least)
        lesser = [filters.text(self.snapshot, clause)]
        parts = [] if clause.quoted else clause.text.split()
        if len(parts) > 1 and all(each := [self.terms.tags(part) for part in parts]):
            of_parts = (self.snapshot.confidences(part, self.cut) for part in each)
            lesser.append(reduce(Scores.times, of_parts).rows)
        for rows in filter(len, lesser):
            scores = self.evidence.lift(scores, rows, self.cut, self.lexicon.twins(clause.text))
        return scores

    def _with_twins(self, scores: Scores, twins: list[int], clause: Clause, least: float) -> Scores:
        """The tag's own confidence ranks better than a twin's, so it is raised only to match."""
        of_twins = self.snapshot.confidences(twins, self.cut)
        named = self.lexicon.twins(clause.text)
        scores = self.evidence.lift(scores, of_twins.rows, min(least, self.cut), unless=named)
        owners = of_twins.where(of_twins.values == 1)
        scores = self.evidence.lift(scores, owners.rows, OWNERS_TWIN)
        if least < self.cut and len(owners.rows):  # All the owner's photos go by their clearness.
            return scores.best([owners.times(self.evidence.of_tags(twins, least))])
        return scores

    def _other_word(self, clause: Clause, starters: list[int], least: float) -> Scores:
        """A word that the owner has not taught. Starter words are stored only for their surest."""
        written = filters.text(self.snapshot, clause)
        longer = [tag for tag in self.lexicon.containing(clause.text) if self.terms.is_taught(tag)]
        if not (starters or longer or len(written)):
            self.notes.unknown.append(clause)
        scores = self.snapshot.confidences(starters, least)
        if starters or is_visual(clause.text):
            name = self.lexicon.paths[starters[0]][-1] if starters else clause.text
            scores = scores.best([self._likeness(name, least)])
        scores = self.evidence.lift(scores, written, TEXT)
        of_longer = self.snapshot.confidences(longer, self.cut)
        scores = self.evidence.lift(scores, of_longer.rows, self.cut)
        return scores.without(self.evidence.rejecting(self.lexicon.twins(clause.text)))

    def _from_source(
        self,
        tags: list[int],
        source: str | None,
        least: float,
        confidences: Callable[[Sequence[int], float], Scores],
    ) -> Scores:
        if source != "machine":
            return confidences(tags, 1 if source == "user" else least)
        each = (confidences([tag], least) for tag in tags)
        return self.snapshot.nothing().best([c.where(c.values < CERTAIN) for c in each])

    def _likeness(self, text: str, least: float) -> Scores:
        if (scores := self.evidence.of_looks(text, least)) is None:
            self.notes.without_appearance.append(text)
            return self.snapshot.nothing()
        self.notes.by_appearance.append(text)
        self.notes.has_tail = True
        return scores


def _is_plain(part: query.Query) -> bool:
    return isinstance(part, Clause) and part.plain
