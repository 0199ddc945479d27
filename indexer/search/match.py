"""What evaluating a query gives: scores for the rows that match, and notes on its words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from indexer.search.parser import Clause
from indexer.search.results import Chip


class Match(NamedTuple):
    exact: np.ndarray
    scores: np.ndarray
    """Of exact matches and look-alikes. The same array as `exact` if there can be none."""
    tags: tuple[int, ...] = ()
    """Those whose confidences are in the scores."""

    @classmethod
    def exactly(cls, scores: np.ndarray, tags: Sequence[int] = ()) -> "Match":
        return cls(scores, scores, tuple(tags))

    def both(self, other: "Match") -> "Match":
        """Return the AND of two matches. A tag that is asked for twice counts once."""
        return self._joined(
            other, np.multiply if set(self.tags).isdisjoint(other.tags) else np.minimum
        )

    def either(self, other: "Match") -> "Match":
        return self._joined(other, np.fmax)

    def _joined(self, other: "Match", join: np.ufunc) -> "Match":
        exact = join(self.exact, other.exact)
        is_exact = self.scores is self.exact and other.scores is other.exact
        scores = exact if is_exact else join(self.scores, other.scores)
        return Match(exact, scores, self.tags + other.tags)


@dataclass
class QueryNotes:
    """What the evaluation found out about a query's words."""

    query: str
    chips: list[Chip] = field(default_factory=list)
    by_appearance: list[str] = field(default_factory=list)
    without_appearance: list[str] = field(default_factory=list)
    unknown: list[list[Clause]] = field(default_factory=list)
    """For each word that matches no photo exactly: it with each neighbour, and then alone."""
    tags: list[int] = field(default_factory=list)
    has_tail: bool = False
    """Whether a lower confidence could find more."""

    def add_chip(self, kind: str, clause: Clause, part: Clause, lead: int) -> None:
        """Note a part of a clause. Its NOT, or the small words from `lead` on, go with it."""
        if clause.outer_start is not None:
            is_negated = clause.outer_start < clause.startchar
            start, lead = (clause.outer_start,) * 2 if is_negated else (part.startchar, lead)
            rest = f"{self.query[:lead].rstrip()} {self.query[part.endchar :].lstrip()}".strip()
            self.chips.append(Chip(kind, self.query[start : part.endchar], rest))
