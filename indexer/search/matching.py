"""Evaluating a query over a snapshot's arrays.

AND multiplies scores, OR takes the larger, and NOT gives 1 where its part does not match.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from indexer.search import filters
from indexer.search.likeness import Likeness
from indexer.search.match import Match, QueryNotes
from indexer.search.parser import And, Clause, Every, Not, Or, Query, parse
from indexer.search.plain_words import PlainWords
from indexer.search.query_words import LONGEST_NAME, WordReader
from indexer.search.snapshot import scored
from indexer.search.syntax import TAG_FILTERS
from indexer.search.tag_scores import TagScorer


class Matcher:
    """Evaluates one query. Without a `likeness` it finds exact matches only."""

    def __init__(self, query: str, scorer: TagScorer, likeness: Likeness | None = None) -> None:
        self.notes = QueryNotes(query)
        self._scorer, self._snapshot = scorer, scorer.snapshot
        self._reader = WordReader(scorer.snapshot, scorer.names)
        self._words = PlainWords(scorer, self._reader, likeness, self.notes)

    def run(self, level: float) -> Match:
        """Return the matches from the confidence `level` up. Raises `QueryError`."""
        return self._node(parse(self.notes.query, self._term_length), level, wanted=True)

    def _term_length(self, name: str | None, texts: Sequence[str]) -> int:
        """Return how many of the words after a NOT or a filter's name belong to it."""
        if name is None:
            return self._reader.first(texts).length
        for length in range(min(len(texts), LONGEST_NAME), 1, -1):
            value = " ".join(texts[:length])
            if name in TAG_FILTERS:
                if self._reader.tags(value):
                    return length
            elif filters.BY_NAME[name](self._snapshot, Clause(name, value)).any():
                return length
        return 1

    def _node(self, node: Query, level: float, wanted: bool) -> Match:
        """Evaluate a part of the query. `wanted` is false under a NOT."""
        if isinstance(node, Clause):
            is_words = not (node.fieldname or node.prefix)
            match = self._words.match(node, level) if is_words else self._filter(node, level)
            if wanted and match.tags:
                self.notes.tags += match.tags
                self.notes.has_tail |= node.fieldname != "user"
            return match
        if isinstance(node, Every):
            return Match.exactly(scored(self._snapshot.alive))
        if isinstance(node, Not):
            # Always at the cut, so that asking for less certain photos never takes any away.
            excluded = self._node(node.query, self._scorer.cut, wanted=False)
            return Match.exactly(scored(np.isnan(excluded.scores)))
        first, *others = node
        if isinstance(node, And):
            others = [part for part in others if not self._is_filler(part)]
        parts = (self._node(part, level, wanted) for part in (first, *others))
        return reduce(Match.either if isinstance(node, Or) else Match.both, parts)

    def _is_filler(self, node: Query) -> bool:
        plain = isinstance(node, Clause) and node.plain
        return plain and all(term.is_filler for term in self._reader.read(node.texts))

    def _filter(self, clause: Clause, level: float) -> Match:
        """Match a prefix, or words under a filter's name."""
        name, scorer = clause.fieldname, self._scorer
        if not self._reader.tags(clause.text):
            clause.check()
        self.notes.add_chip("filter", clause, clause, clause.startchar)
        if name in filters.BY_NAME:
            return Match.exactly(scored(filters.BY_NAME[name](self._snapshot, clause)))
        if name == "looks":
            return Match(scorer.nothing(), self._words.looks(clause.text, level))
        if clause.prefix:
            tags = scorer.names.starting(clause.text, any_word=True)
        elif not (tags := scorer.names.at(clause.text)):
            self.notes.unknown.append([clause])
        scores = scorer.filtered(tags, name, level, live=not clause.prefix)
        if not name and level <= scorer.cut:
            written = filters.text(self._snapshot, clause) & scorer.allowed(tags)
            scores = np.fmax(scores, scored(written, scorer.cut))
        return Match.exactly(scores, () if name == "has" else tags)
