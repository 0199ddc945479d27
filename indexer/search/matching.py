"""Evaluating a parsed query over a snapshot's arrays.

Each part of a query gives scores: a confidence from 0 to 1 for each row that matches, else NaN.
AND multiplies them, OR takes the larger, and NOT gives 1 where its part does not match.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from indexer.search import filters
from indexer.search.documents import MAX_MACHINE, MIN_MACHINE
from indexer.search.likeness import Likeness, Ranking
from indexer.search.parser import And, Clause, Every, Not, Or, Query
from indexer.search.query_words import QueryWords, is_visual
from indexer.search.results import CERTAIN
from indexer.search.snapshot import Snapshot, only, scored
from indexer.search.tag_names import TagNames

OWNERS_VARIANT = (CERTAIN + MAX_MACHINE) / 2
"""For `flower`, the user tag `flowers` ranks between the user tag `flower` and the machine's."""

TEXT = 0.99
"""For a word that is no tag, finding it written outranks any likeness."""

_WELL_TAUGHT = 10
"""Examples, from which a tag that spreads is a better guide than the looks of a sentence."""


@dataclass
class QueryNotes:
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
    names: TagNames
    words: QueryWords
    likeness: Likeness
    cut: float
    live_ranking: Callable[[int], Ranking]
    """Works out every photo's confidence in a tag, for those that store none."""
    notes: QueryNotes = field(default_factory=QueryNotes)

    def scores(self, node: Query, level: float, *, wanted: bool = True) -> np.ndarray:
        """Return the matches from the confidence `level` up. Under a NOT they are not `wanted`."""
        if isinstance(node, Clause):
            return self._clause(node, level, wanted)
        if isinstance(node, Or):
            return reduce(np.fmax, (self.scores(part, level, wanted=wanted) for part in node))
        if isinstance(node, Every):
            return scored(self.snapshot.alive)
        return self._all(list(node) if isinstance(node, And) else [node], level, wanted)

    def _all(self, parts: list[Query], level: float, wanted: bool) -> np.ndarray:
        factors = []
        plain = [part for part in parts if _is_plain(part)]
        if self.words.is_sentence(plain):
            factors.append(self._sentence(plain, level, wanted))
            parts = [part for part in parts if not _is_plain(part)]
        meant = [p for p in parts if not (isinstance(p, Clause) and self.words.is_filler(p))]
        for part in meant or parts:
            if isinstance(part, Not):
                # Always at the cut, so that asking for less certain photos never takes any away.
                factors.append(scored(np.isnan(self.scores(part.query, self.cut, wanted=False))))
            else:
                factors.append(self.scores(part, level, wanted=wanted))
        return reduce(np.multiply, factors)

    def _sentence(self, words: list[Clause], level: float, wanted: bool) -> np.ndarray:
        """Photos that match each term, and perhaps those that look like the whole.

        A thinly used tag, such as one photo's `white`, would hide every other white horse.
        Then the looks of the sentence count too, though its names must still match.
        """
        noted, is_filler = len(self.notes.by_appearance), self.words.is_filler
        terms = {w.text: self._clause(w, level, wanted) for w in words if not is_filler(w)}
        each = reduce(np.multiply, terms.values())
        tags = [tag for text in terms for tag in self.words.tags(text)]
        if not any(map(self._is_visible, filter(self._is_thin, tags))):
            return each
        names = {text: scores for text, scores in terms.items() if not self._is_seen(text)}
        scene = " ".join(word.text for word in words if word.text not in names)
        if len(terms) - len(names) < 2 or (alike := self._looks(scene, level)) is None:
            return each
        self.notes.by_appearance[noted:] = [scene]
        return np.fmax(each, only(reduce(np.multiply, names.values(), alike), self._allowed(tags)))

    def _is_seen(self, text: str) -> bool:
        if tags := self.words.tags(text):
            return all(map(self._is_visible, tags))
        return self.words.describes_looks(text)

    def _is_thin(self, tag_id: int) -> bool:
        """Whether most of the photos that show the tag may well lack it."""
        examples = np.sum((self.snapshot.confidences([tag_id]) == 1) & self.snapshot.alive)
        return examples < _WELL_TAUGHT or not self.names.tree[tag_id].spreads

    def _is_visible(self, tag_id: int) -> bool:
        """Whether a photo's looks may stand in for the tag, as for `white` but not for Anna."""
        tag = self.names.tree[tag_id]
        return not (tag.person or tag.override is False or self.likeness.is_name(tag.name))

    def _clause(self, clause: Clause, level: float, wanted: bool) -> np.ndarray:
        self.words.check(clause)
        tags: list[int] = []
        if clause.fieldname in filters.BY_NAME:
            scores = scored(filters.BY_NAME[clause.fieldname](self.snapshot, clause))
        elif clause.fieldname == "looks":
            scores = self._appearance(clause.text, level)
        elif clause.prefix:
            tags = self.names.starting(clause.text, any_word=True)
            scores = self._from_source(tags, clause.fieldname, level, self._stored)
            if not clause.fieldname:
                written = filters.text(self.snapshot, clause) & self._allowed(tags)
                scores = np.fmax(scores, scored(written, self.cut))
        elif clause.fieldname:
            if not (tags := self.names.at(clause.text)):
                self.notes.unknown.append(clause)
            scores = self._from_source(tags, clause.fieldname, level, self._tagged)
        else:
            tags = self.words.tags(clause.text)
            match = self._owners_word if any(map(self.words.is_taught, tags)) else self._other_word
            scores = match(clause, tags, level)
        if wanted:
            self.notes.tags += tags
            self.notes.has_tail |= bool(tags) and clause.fieldname != "user"
        return only(scores, scores >= level) if level > self.cut else scores

    def _owners_word(self, clause: Clause, variants: list[int], level: float) -> np.ndarray:
        """The tag as it is spelt sets the order. Lesser signs of it follow, at the cut."""
        exact = [tag for tag in variants if self.words.is_taught(tag)]
        if len(exact) > 1:
            exact = [tag for tag in self.names.spelt(clause.text) if tag in exact] or exact
        scores = self._tagged(exact, level)
        allowed = self._allowed(self.names.variants(clause.text))
        if others := [tag for tag in variants if tag not in exact]:
            theirs = self.snapshot.confidences(others)
            scores = np.fmax(scores, scored((theirs >= self.cut) & allowed, min(level, self.cut)))
            scores = np.fmax(scores, scored(theirs == 1, OWNERS_VARIANT))
            if level < self.cut:  # All the owner's photos go by how clearly they show it.
                scores = np.fmax(scores, only(self._tagged(others, level), theirs == 1))
        lesser = filters.text(self.snapshot, clause)
        parts = [] if clause.quoted else clause.text.split()
        if len(parts) > 1 and all(each := [self.words.tags(part) for part in parts]):
            lesser |= np.all([self.snapshot.confidences(part) >= self.cut for part in each], 0)
        return np.fmax(scores, scored(lesser & allowed, self.cut))

    def _other_word(self, clause: Clause, starters: list[int], level: float) -> np.ndarray:
        """A word that the owner has not taught. Starter words are stored only for their surest."""
        written = filters.text(self.snapshot, clause)
        longer = [tag for tag in self.names.containing(clause.text) if self.words.is_taught(tag)]
        if not (starters or longer or written.any()):
            self.notes.unknown.append(clause)
        signs = [self._stored(starters, level), scored(written, TEXT)]
        signs.append(scored(self.snapshot.confidences(longer) >= self.cut, self.cut))
        if starters or is_visual(clause.text):
            name = self.names.paths[starters[0]][-1] if starters else clause.text
            signs.append(self._appearance(name, level))
        return only(reduce(np.fmax, signs), self._allowed(self.names.variants(clause.text)))

    def _from_source(
        self,
        tags: list[int],
        source: str | None,
        level: float,
        confidences: Callable[[Sequence[int], float], np.ndarray],
    ) -> np.ndarray:
        if source != "machine":
            return confidences(tags, 1 if source == "user" else level)
        each = (confidences([tag], level) for tag in tags)
        return reduce(np.fmax, (only(c, c < CERTAIN) for c in each), self._stored([], 0))

    def _stored(self, tags: Sequence[int], level: float) -> np.ndarray:
        scores = self.snapshot.confidences(tags)
        return only(scores, scores >= level)

    def _tagged(self, tags: Sequence[int], level: float) -> np.ndarray:
        """Under the cut, a photo that stores no confidence in a tag gets the model's."""
        if level >= max(self.cut, MIN_MACHINE) or not tags:
            return self._stored(tags, level)
        return reduce(np.fmax, (self._with_tail(tag, level) for tag in tags))

    def _with_tail(self, tag: int, level: float) -> np.ndarray:
        if self.names.tree[tag].override is False:
            return self._stored([tag], level)
        stored = self.snapshot.confidences([tag])
        live = self.snapshot.by_row(*self.live_ranking(tag), 0)
        scores = np.where(np.isnan(stored), np.minimum(live, MAX_MACHINE), stored)
        # The model also knows which of the owner's own photos show the tag most clearly.
        scores = np.where((stored == 1) & (live > CERTAIN), live, scores)
        return only(scores, (scores >= level) & self._allowed([tag]))

    def _appearance(self, text: str, level: float) -> np.ndarray:
        if (scores := self._looks(text, level)) is None:
            self.notes.without_appearance.append(text)
            return self._stored([], 0)
        self.notes.by_appearance.append(text)
        self.notes.has_tail = True
        return scores

    def _looks(self, text: str, level: float) -> np.ndarray | None:
        """None if no photo's looks can be judged."""
        ranking = self.likeness.to_text(text, self.snapshot.ids[self.snapshot.alive])
        if ranking is None:
            return None
        scores = self.snapshot.by_row(*ranking, 0)
        named = [tag for name in {text, *text.split()} for tag in self.names.variants(name)]
        return only(scores, (scores >= level) & self._allowed(named))

    def _allowed(self, tags: Sequence[int]) -> np.ndarray:
        """The rows on which none of the tags is rejected, itself or through a parent."""
        lineage = {each for tag in tags for each in self.names.tree[tag].lineage}
        return ~self.snapshot.having("rejected", *map(str, lineage))


def _is_plain(part: Query) -> bool:
    return isinstance(part, Clause) and part.plain
