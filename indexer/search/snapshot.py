"""The index at one moment: its segments end to end, and which of their rows still count."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

import numpy as np

from indexer.search.scores import Scores
from indexer.search.segment import Segment

RECENCY_BITS = 33
_EARLIEST = int(np.datetime64("1850", "s").astype(int))


def _no_ids() -> np.ndarray:
    return np.empty(0, np.int64)


class FolderTable(NamedTuple):
    terms: np.ndarray
    """Those of the `folder` field, sorted."""
    positions: np.ndarray
    """For each row, where its folder is among them."""
    ends: np.ndarray
    """For each term, where its subfolders, which follow it, end."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Never changes, so threads share it. A mask has one entry for each row."""

    segments: tuple[Segment, ...] = ()
    alive: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    """False for the rows of photos that have since changed or gone."""
    revision: int = 0
    """Every change up to this revision of the catalogue is in the rows, or in `pending`."""
    pending: np.ndarray = field(default_factory=_no_ids)
    """The ids of photos whose rows are out of date or yet to be made."""
    settled: int = 0
    """The last revision at which nothing was pending."""

    def expecting(self, changed: Sequence[int] | np.ndarray, revision: int) -> Self:
        """Having heard that these photos changed, up to `revision`."""
        pending = np.union1d(self.pending, np.asarray(changed, np.int64))
        settled = self.settled if len(pending) else revision
        return replace(self, pending=pending, revision=revision, settled=settled)

    def removing(self, ids: np.ndarray) -> Self:
        """With no rows for these photos, which are then no longer pending."""
        alive = self.alive & ~np.isin(self.ids, ids)
        pending = self.pending[~np.isin(self.pending, ids)]
        settled = self.settled if len(pending) else self.revision
        thinned = replace(self, alive=alive, pending=pending, settled=settled)
        return thinned.without([s for s, rows in self.spans if not alive[rows].any()])

    def adding(self, segment: Segment) -> Self:
        if not len(segment):
            return self
        alive = np.concatenate([self.alive, np.ones(len(segment), bool)])
        return replace(self, segments=(*self.segments, segment), alive=alive)

    def without(self, unwanted: Sequence[Segment]) -> Self:
        kept = [(s, self.alive[rows]) for s, rows in self.spans if s not in unwanted]
        alive = np.concatenate([self.alive[:0], *(alive for _, alive in kept)])
        return replace(self, segments=tuple(segment for segment, _ in kept), alive=alive)

    def photos_in(self, segments: Sequence[Segment]) -> np.ndarray:
        """The ids of the photos whose current row is in one of these segments."""
        found = (s.ids[self.alive[rows]] for s, rows in self.spans if s in segments)
        return np.concatenate([_no_ids(), *found])

    @cached_property
    def spans(self) -> list[tuple[Segment, slice]]:
        """Each segment, and where its rows lie."""
        bounds = pairwise(accumulate(map(len, self.segments), initial=0))
        return [
            (segment, slice(*rows)) for segment, rows in zip(self.segments, bounds, strict=True)
        ]

    @cached_property
    def ids(self) -> np.ndarray:
        return np.concatenate([_no_ids(), *(segment.ids for segment in self.segments)])

    @cached_property
    def taken(self) -> np.ndarray:
        """Seconds since 1970, or `UNDATED`."""
        return np.concatenate([_no_ids(), *(segment.taken for segment in self.segments)])

    @cached_property
    def recency(self) -> np.ndarray:
        """Rises with `taken`, from 0, within `RECENCY_BITS`."""
        return np.clip(self.taken - _EARLIEST, 0, (1 << RECENCY_BITS) - 1)

    @cached_property
    def years(self) -> np.ndarray:
        return np.concatenate([np.empty(0, np.int16), *(s.years for s in self.segments)])

    @cached_property
    def folders(self) -> FolderTable:
        fields = [segment.fields["folder"] for segment in self.segments]
        terms = np.unique(np.concatenate([np.empty(0, "S1"), *(f.terms for f in fields)]))
        positions = np.empty(len(self.alive), np.int32)
        for folders, (_, rows) in zip(fields, self.spans, strict=True):
            positions[rows][folders.rows] = terms.searchsorted(folders.terms)[
                folders.term_numbers()
            ]
        return FolderTable(terms, positions, terms.searchsorted(np.strings.add(terms, b"\xff")))

    def by_row(self, ids: np.ndarray, values: np.ndarray, otherwise: float) -> np.ndarray:
        """Values given for some photo ids, as one for each row."""
        size = max(ids.max(initial=0), self.ids.max(initial=0)) + 1
        by_id = np.full(size, otherwise, np.float32)
        by_id[ids] = values
        return by_id.take(self.ids)

    def terms(self, field: str) -> set[bytes]:
        """The terms of a field, among them some that only changed photos had."""
        return {term for segment in self.segments for term in segment.fields[field].terms.tolist()}

    def rows_with(self, field: str, *terms: bytes, prefix: bool = False) -> np.ndarray:
        """The living rows with any of these terms, or with one that starts so. Some may repeat."""
        found = [
            segment.fields[field].rows[span] + np.intp(rows.start)
            for segment, rows in self.spans
            for term in terms
            if (span := segment.fields[field].span(term, prefix=prefix))
        ]
        if not found:
            return _no_ids()
        rows = np.concatenate(found)
        return rows[self.alive.take(rows)]

    def mask(self, rows: np.ndarray) -> np.ndarray:
        mask = np.zeros(len(self.alive), bool)
        mask[rows] = True
        return mask

    def nothing(self) -> Scores:
        return Scores(len(self.alive))

    def everything(self) -> Scores:
        size = len(self.alive)
        return Scores(size, np.arange(size), np.ones(size, np.float32))

    def alike(self, rows: np.ndarray, value: float) -> Scores:
        """One value for all these rows, which may repeat."""
        rows = self.mask(rows).nonzero()[0]
        return Scores(len(self.alive), rows, np.full(len(rows), value, np.float32))

    def living(self, scores: Scores) -> Scores:
        return scores.where(self.alive.take(scores.rows))

    def confidences(self, tag_ids: Sequence[int], least: float) -> Scores:
        """Each row's best stored confidence in these tags, where that is `least` or more."""
        return self.nothing().best([self._tagged(tag_id, least) for tag_id in tag_ids])

    def uses(self, tag_id: int) -> bool:
        """Whether any photo has the tag, however doubtfully."""
        return any(
            np.count_nonzero(self.alive[rows].take(segment.tagged(tag_id, np.float32(0))[0]))
            for segment, rows in self.spans
        )

    def _tagged(self, tag_id: int, least: float) -> Scores:
        if not self.segments:
            return self.nothing()
        floor = np.float32(least)
        rows, values = zip(*[s.tagged(tag_id, floor) for s in self.segments], strict=True)
        found = np.concatenate(rows) + self._first_rows.repeat(list(map(len, rows)))
        return Scores(len(self.alive), found, np.concatenate(values))

    @cached_property
    def _first_rows(self) -> np.ndarray:
        return np.array([rows.start for _, rows in self.spans], np.intp)
