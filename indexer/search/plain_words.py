"""The one rule by which plain words match.

A photo matches exactly if it has every term: as a tag, a date, a place or in its text. Otherwise
it is a look-alike if it has the terms that *bind*, which are dates and names, and looks like the
phrase that the other words make.
"""

import re
from dataclasses import dataclass
from functools import reduce
from itertools import dropwhile

import numpy as np

from indexer.photos.places import is_place_name
from indexer.search import filters
from indexer.search.likeness import Likeness
from indexer.search.match import Match, QueryNotes
from indexer.search.parser import Clause
from indexer.search.query_words import QueryTerm, WordReader
from indexer.search.snapshot import only, scored
from indexer.search.tag_scores import TagScorer
from indexer.search.words import joined, words
from indexer.tagging.kinds import Kind

_TEXT_SCORE = 0.99
"""The score of a word that is no tag of the owner's, where it is written or names the place."""

_WELL_COMPLETED = 5
"""Once so many photos have a tag, completion is a better guide to it than its name's looks."""

_FILE_OR_NUMBER = re.compile(r"\d{3}|\w\.\w{3}")


@dataclass(frozen=True)
class PlainWords:
    """Matches clauses from the confidence `level` up. With no `likeness` it has no look-alikes."""

    scorer: TagScorer
    reader: WordReader
    likeness: Likeness | None
    notes: QueryNotes

    def match(self, clause: Clause, level: float) -> Match:
        clause = clause.split_at_particles()
        terms = self.reader.read(clause.texts, quoted=clause.quoted)
        if all(term.is_filler for term in terms):
            if len(terms) > 1:
                return Match.exactly(scored(self.scorer.snapshot.alive))
            terms = [QueryTerm(clause.text)]
        exact = {t: self._exact(t, clause.quoted, level) for t in terms if not t.is_filler}
        alive = self.scorer.snapshot.alive
        unknown = [t for t in exact if not (t.kind or np.any((exact[t].exact >= 0) & alive))]
        self._note(clause, terms, unknown)
        match = reduce(Match.both, exact.values())
        visual = [term for term in exact if not self._binds(term)]
        if len(visual) == 1 and self._needs_no_look_alikes(visual[0], clause):
            return match
        visual = [term for term in visual if term in unknown or not self._is_name(term)]
        if all(word.isdigit() for term in visual for word in words(term.text)):
            return match
        alike = self.looks(_phrase(terms, visual), level, needed=bool(unknown))
        alike = only(alike, self.scorer.allowed([tag.id for term in visual for tag in term.tags]))
        alike = reduce(np.multiply, (exact[t].exact for t in exact if t not in visual), alike)
        return match._replace(scores=np.where(match.exact >= 0, match.exact, alike))

    def looks(self, phrase: str, level: float, *, needed: bool = True) -> np.ndarray:
        """Return scores by appearance. A photo on which one of the words is rejected gets none."""
        snapshot, names = self.scorer.snapshot, self.scorer.names
        ids = snapshot.ids[snapshot.alive]
        if not self.likeness or (ranking := self.likeness.to_text(phrase, ids)) is None:
            self.notes.without_appearance += [phrase] * needed
            return self.scorer.nothing()
        self.notes.by_appearance.append(phrase)
        self.notes.has_tail = True
        scores = snapshot.by_row(*ranking, 0)
        named = [tag for name in (phrase, *phrase.split()) for tag in names.variants(name)]
        return only(scores, (scores >= level) & self.scorer.allowed(named))

    def _exact(self, term: QueryTerm, quoted: bool, level: float) -> Match:
        scorer, snapshot, tags = self.scorer, self.scorer.snapshot, [tag.id for tag in term.tags]
        written = filters.text(snapshot, Clause(None, term.text, quoted=quoted))
        if term.owners_tags:
            parts = [self.reader.tags(part) for part in term.text.split() if term.length > 1]
            scores = scorer.owners_word(term.text, tags, parts, written, level)
        else:
            scores = scorer.other_word(term.text, tags, scored(written, _TEXT_SCORE), level)
        if term.places:
            there = snapshot.having("place", *term.places) & scorer.allowed(tags)
            scores = np.fmax(scores, scored(there, _TEXT_SCORE))
        if term.period:
            scores = np.fmax(scores, scored(term.period.mask(snapshot)))
        return Match.exactly(only(scores, scores >= level) if level > scorer.cut else scores, tags)

    def _binds(self, term: QueryTerm) -> bool:
        """Return whether a look-alike must match the term exactly, as it must a date or a name.

        A town in lower case, such as `nice`, may be a plain word, and is left to `_is_name`.
        """
        if term.kind == "place":
            return not (term.places and term.text.islower())
        stopped = any(tag.chosen_spreading is False for tag in term.tags)
        return stopped or term.kind in ("date", "person") or bool(_FILE_OR_NUMBER.search(term.text))

    def _is_name(self, term: QueryTerm) -> bool:
        """Return whether the text model takes a tag or a known place for a name."""
        if self.likeness is None or not (
            term.owners_tags or term.places or is_place_name(term.text)
        ):
            return False
        names = [tag.name for tag in term.owners_tags]
        return any(map(self.likeness.is_name, names or [term.text] * (not term.tags)))

    def _needs_no_look_alikes(self, term: QueryTerm, clause: Clause) -> bool:
        """Return whether it is an owner's tag that is under an operator, or is well completed."""
        if not term.owners_tags or not clause.stands_alone:
            return bool(term.owners_tags)
        snapshot = self.scorer.snapshot
        tagged = snapshot.confidences([tag.id for tag in term.tags]) >= self.scorer.cut
        is_completed = any(tag.spreads or tag.kind is Kind.OTHER for tag in term.owners_tags)
        return is_completed and int(np.sum(tagged & snapshot.alive)) >= _WELL_COMPLETED

    def _note(self, clause: Clause, terms: list[QueryTerm], unknown: list[QueryTerm]) -> None:
        lead = stop = 0
        for term in terms:
            start, stop = stop, stop + term.length
            part = clause.part(start, stop)
            if not term.tags:
                part.check()
            if term in unknown:
                pairs = clause.part(max(start - 1, 0), stop), clause.part(start, stop + 1)
                self.notes.unknown.append([*pairs, part])
            if term.kind:
                self.notes.add_chip(term.kind, clause, part, clause.part(lead, stop).startchar)
            lead = lead if term.is_filler else stop


def _phrase(terms: list[QueryTerm], visual: list[QueryTerm]) -> str:
    """Return the phrase for look-alikes: the `visual` terms, with the fillers between them."""
    if len(visual) == 1 and visual[0].tags:  # A tag's vector is on disk.
        return visual[0].tags[0].name
    kept: list[str] = []
    leading: list[str] = []
    for term in dropwhile(lambda term: term not in visual, terms):
        leading.append(term.text)
        if not term.is_filler:
            kept, leading = kept + leading * (term in visual), []
    return joined(kept)
