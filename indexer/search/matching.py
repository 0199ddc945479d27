"""Evaluating a parsed query over a snapshot's arrays.

AND multiplies scores, OR takes the larger, and NOT gives 1 where its part does not match.

Plain words follow one rule. A photo matches exactly if it has every term: as a tag, a date, a
place or in its text. Otherwise it is a look-alike if it has the terms that *bind*, which are dates
and names, and looks like the phrase that the other words make.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import dropwhile
from typing import NamedTuple

import numpy as np

from indexer.search import filters
from indexer.search.likeness import Likeness
from indexer.search.parser import And, Clause, Every, Not, Or, Query, parse
from indexer.search.query_words import LONGEST_NAME, QueryTerm, WordReader
from indexer.search.results import Chip
from indexer.search.snapshot import only, scored
from indexer.search.syntax import TAG_FILTERS
from indexer.search.tag_scores import TagScorer
from indexer.search.words import words
from indexer.tagging.kinds import Kind

TEXT = 0.99
"""The score of a word that is no tag of the owner's, where it is written or names the place."""

FEW = 5
"""One tag of the owner's has no look-alikes once so many photos have it, nor under an operator."""

_FILE_OR_NUMBER = re.compile(r"\d{3}|\w\.\w{3}")


class Match(NamedTuple):
    exact: np.ndarray
    scores: np.ndarray
    """Of exact matches and look-alikes."""
    tags: frozenset[int] = frozenset()
    """Those whose confidences are in the scores."""

    def both(self, other: "Match") -> "Match":
        """A tag that is asked for twice counts once."""
        join = np.minimum if self.tags & other.tags else np.multiply
        return self._joined(other, join)

    def either(self, other: "Match") -> "Match":
        return self._joined(other, np.fmax)

    def _joined(self, other: "Match", join: np.ufunc) -> "Match":
        exact = join(self.exact, other.exact)
        is_exact = self.scores is self.exact and other.scores is other.exact
        scores = exact if is_exact else join(self.scores, other.scores)
        return Match(exact, scores, self.tags | other.tags)


def _exactly(scores: np.ndarray, tags: Sequence[int] = ()) -> Match:
    return Match(scores, scores, frozenset(tags))


@dataclass
class QueryNotes:
    """What the evaluation found out about the query's words."""

    tags: list[int] = field(default_factory=list)
    chips: list[Chip] = field(default_factory=list)
    by_appearance: list[str] = field(default_factory=list)
    without_appearance: list[str] = field(default_factory=list)
    unknown: list[list[Clause]] = field(default_factory=list)
    """For each word that matches no photo exactly: it with each neighbour, and alone."""
    has_tail: bool = False


class Matcher:
    """Evaluates one query. Without a `likeness` it finds exact matches only."""

    def __init__(self, scorer: TagScorer, likeness: Likeness | None) -> None:
        self.snapshot, self.names, self.cut = scorer.snapshot, scorer.names, scorer.cut
        self.reader = WordReader(self.snapshot, self.names)
        self.notes = QueryNotes()
        self._scorer, self._likeness, self._text = scorer, likeness, ""

    def run(self, text: str, level: float) -> Match:
        """Return the matches from the confidence `level` up. Raises `QueryError`."""
        self._text = text
        return self._node(parse(text, self._term_length), level, wanted=True)

    def _term_length(self, name: str | None, texts: Sequence[str]) -> int:
        """How many of the words after a NOT or a filter's name belong to it."""
        if name is None:
            return self.reader.first(texts).length
        for length in range(min(len(texts), LONGEST_NAME), 1, -1):
            value = " ".join(texts[:length])
            if name in TAG_FILTERS:
                if self.reader.tags(value):
                    return length
            elif filters.BY_NAME[name](self.snapshot, Clause(name, value)).any():
                return length
        return 1

    def _node(self, node: Query, level: float, wanted: bool) -> Match:
        """Under a NOT, matches are not `wanted`."""
        if isinstance(node, Clause):
            return self._clause(node, level, wanted)
        if isinstance(node, Every):
            return _exactly(scored(self.snapshot.alive))
        if isinstance(node, Not):
            # Always at the cut, so that asking for less certain photos never takes any away.
            return _exactly(scored(np.isnan(self._node(node.query, self.cut, False).scores)))
        first, *others = node
        if isinstance(node, And):
            others = [part for part in others if not self._is_filler(part)]
        parts = (self._node(part, level, wanted) for part in (first, *others))
        return reduce(Match.either if isinstance(node, Or) else Match.both, parts)

    def _is_filler(self, node: Query) -> bool:
        plain = isinstance(node, Clause) and node.plain
        return plain and all(term.is_filler for term in self.reader.read(node.texts))

    def _clause(self, clause: Clause, level: float, wanted: bool) -> Match:
        name, tags = clause.fieldname, []
        if not (name or clause.prefix):
            return self._words(clause, level, wanted)
        if not self.reader.tags(clause.text):
            clause.check()
        if name in filters.BY_NAME:
            match = _exactly(scored(filters.BY_NAME[name](self.snapshot, clause)))
        elif name == "looks":
            alike = self._looks(clause.text, [clause.text, *clause.text.split()], level, True)
            match = Match(self._scorer.nothing(), alike)
        else:
            tags = self.names.starting(clause.text, any_word=True) if clause.prefix else []
            if not clause.prefix and not (tags := self.names.at(clause.text)):
                self.notes.unknown.append([clause])
            scores = self._scorer.filtered(tags, name, level, live=not clause.prefix)
            if not name and level <= self.cut:
                written = filters.text(self.snapshot, clause) & self._scorer.allowed(tags)
                scores = np.fmax(scores, scored(written, self.cut))
            tags = [] if name == "has" else tags
            match = _exactly(scores, tags)
        if wanted:
            self.notes.tags += tags
            self.notes.has_tail |= bool(tags) and name != "user"
        self._note_chip(clause, "filter", clause, clause.startchar)
        return match

    def _words(self, clause: Clause, level: float, wanted: bool) -> Match:
        if clause.quoted:
            terms = [QueryTerm(clause.text, 1, *self.reader.meanings(clause.text))]
        else:
            terms = self.reader.read(clause.texts)
        if all(term.is_filler for term in terms):
            if len(terms) > 1:
                return self._node(Every(), level, wanted)
            terms = [QueryTerm(clause.text)]
        exact = {t: self._term(t, clause.quoted, level) for t in terms if not t.is_filler}
        unknown = [t for t in exact if not (t.tags or t.period or self._any(exact[t].exact))]
        self._note_terms(clause, terms, unknown)
        if wanted:
            self.notes.tags += (tags := [tag for term in terms for tag in term.tags])
            self.notes.has_tail |= bool(tags)
        match = reduce(Match.both, exact.values())
        if not (seen := self._seen(exact, clause.stands_alone)):
            return match
        phrase = self._phrase(terms, seen)
        alike = self._looks(phrase, [phrase, *(term.text for term in seen)], level, bool(unknown))
        alike = reduce(np.multiply, (exact[t].exact for t in exact if t not in seen), alike)
        return match._replace(scores=np.where(match.exact >= 0, match.exact, alike))

    def _term(self, term: QueryTerm, quoted: bool, level: float) -> Match:
        """A term's exact matches."""
        written = filters.text(self.snapshot, Clause(None, term.text, quoted=quoted))
        at_place = self.snapshot.having("place", *term.places)
        if any(self.names.tree[tag].owners for tag in term.tags):
            parts = [self.reader.tags(part) for part in term.text.split() if term.length > 1]
            scores = self._scorer.owners_word(term.text, term.tags, parts, written, level)
        else:
            scores = self._scorer.other_word(term.text, term.tags, scored(written, TEXT), level)
        if term.places:
            scores = np.fmax(scores, scored(at_place & self._scorer.allowed(term.tags), TEXT))
        if term.period:
            scores = np.fmax(scores, scored(term.period.mask(self.snapshot)))
        return _exactly(only(scores, scores >= level) if level > self.cut else scores, term.tags)

    def _seen(self, exact: dict[QueryTerm, Match], stands_alone: bool) -> list[QueryTerm]:
        """The terms that do not bind, if there should be look-alikes."""
        free = [term for term in exact if not self._binds(term)]
        if len(free) == 1 and any(self.names.tree[tag].owners for tag in free[0].tags):
            tagged = self.snapshot.confidences(free[0].tags) >= self.cut
            if not stands_alone or np.count_nonzero(tagged & self.snapshot.alive) >= FEW:
                return []
        free = [term for term in free if not self._is_name(term, exact[term])]
        return free if any(re.search(r"[^\d\s]", "".join(words(t.text))) for t in free) else []

    def _binds(self, term: QueryTerm) -> bool:
        stopped = any(self.names.tree[tag].override is False for tag in term.tags)
        is_place = self._kind(term) == "place" and not (term.places and term.text.islower())
        is_literal = _FILE_OR_NUMBER.search(term.text) is not None
        return stopped or is_place or is_literal or self._kind(term) in ("date", "person")

    def _is_name(self, term: QueryTerm, match: Match) -> bool:
        """Whether the text model takes a word of this library for a name, as of a pet or folder."""
        tags = [self.names.tree[tag] for tag in term.tags]
        owners = [tag.name for tag in tags if tag.owners]
        if self._likeness is None or (tags and not owners) or not self._any(match.exact):
            return False
        return any(map(self._likeness.is_name, owners or [term.text]))

    def _kind(self, term: QueryTerm) -> str | None:
        if term.period:
            return "date"
        if any(map(self.reader.is_person, term.tags)):
            return "person"
        if term.places or any(self.names.tree[tag].kind is Kind.PLACE for tag in term.tags):
            return "place"
        return "tag" if term.tags else None

    def _phrase(self, terms: list[QueryTerm], seen: list[QueryTerm]) -> str:
        """The terms to be seen, with the small words that lead up to each but the first."""
        if len(seen) == 1 and seen[0].tags:  # A tag's vector is on disk.
            return self.names.tree[seen[0].tags[0]].name
        kept: list[str] = []
        leading: list[str] = []
        for term in dropwhile(lambda term: term not in seen, terms):
            leading.append(term.text)
            if not term.is_filler:
                kept, leading = kept + leading * (term in seen), []
        return " ".join(kept)

    def _looks(self, phrase: str, names: list[str], level: float, needed: bool) -> np.ndarray:
        """Scores by appearance, but for photos on which a tag with one of the names is rejected."""
        ids = self.snapshot.ids[self.snapshot.alive]
        if not self._likeness or (ranking := self._likeness.to_text(phrase, ids)) is None:
            self.notes.without_appearance += [phrase] * needed
            return self._scorer.nothing()
        self.notes.by_appearance.append(phrase)
        self.notes.has_tail = True
        scores = self.snapshot.by_row(*ranking, 0)
        named = [tag for name in names for tag in self.names.variants(name)]
        return only(scores, (scores >= level) & self._scorer.allowed(named))

    def _any(self, scores: np.ndarray) -> bool:
        return bool(((scores >= 0) & self.snapshot.alive).any())

    def _note_terms(self, clause: Clause, terms: list[QueryTerm], unknown: list[QueryTerm]) -> None:
        lead = stop = 0
        for term in terms:
            start, stop = stop, stop + term.length
            part = clause.part(start, stop)
            if not term.tags:
                part.check()
            if term in unknown:
                pairs = clause.part(max(start - 1, 0), stop), clause.part(start, stop + 1)
                self.notes.unknown.append([*pairs, part])
            if kind := self._kind(term):
                self._note_chip(clause, kind, part, clause.part(lead, stop).startchar)
            lead = lead if term.is_filler else stop

    def _note_chip(self, clause: Clause, kind: str, part: Clause, lead: int) -> None:
        """A chip takes with it the NOT, or the small words from `lead`, that come before it."""
        if clause.outer_start is not None:
            is_negated = clause.outer_start < clause.startchar
            start, lead = (clause.outer_start,) * 2 if is_negated else (part.startchar, lead)
            rest = f"{self._text[:lead].rstrip()} {self._text[part.endchar :].lstrip()}".strip()
            self.notes.chips.append(Chip(kind, self._text[start : part.endchar], rest))
