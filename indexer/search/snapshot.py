"""The index at one moment: its segments end to end, and which of their rows are current.

A *mask* says yes or no for each row. *Scores* give each row a float32 from 0 to 1, or NaN where
it does not match, so that multiplying two is AND and `np.fmax` is OR.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise, product
from typing import Self

import numpy as np

from indexer.search.documents import TAG_IDS, UNDATED
from indexer.search.segment import IndexSegment
from indexer.storage.tag_pairs import REJECTED, TagPairs

DATE_BITS = 33

_EARLIEST = int(np.datetime64("1850", "s").astype(int))
_NO_IDS = np.empty(0, np.int64)


def scored(mask: np.ndarray, score: float = 1) -> np.ndarray:
    """Return scores in which the rows of the mask match."""
    scores = np.full(len(mask), np.nan, np.float32)
    scores[mask.nonzero()] = score
    return scores


def only(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return the scores with no match outside the mask."""
    return np.where(mask, scores, np.float32(np.nan))


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Immutable, so threads share it."""

    segments: tuple[IndexSegment, ...] = ()
    alive: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    """False for the rows of photos that have since changed or gone."""
    revision: int = 0
    """Every change up to this revision of the catalogue is in the rows, or in `pending`."""
    pending: np.ndarray = field(default_factory=_NO_IDS.copy)
    """The ids of photos whose rows are out of date or yet to be made."""
    settled: int = 0
    """The last revision at which nothing was pending."""

    def expecting(self, changed: Sequence[int] | np.ndarray, revision: int) -> Self:
        """Return the snapshot with these photos pending: those that changed up to `revision`."""
        pending = np.union1d(self.pending, np.asarray(changed, np.int64))
        settled = self.settled if len(pending) else revision
        return replace(self, pending=pending, revision=revision, settled=settled)

    def replacing(self, ids: np.ndarray, segment: IndexSegment | None = None) -> Self:
        """Return the snapshot with these photos no longer pending, and only in `segment`."""
        alive = self.alive & ~np.isin(self.ids, ids)
        parts = [(each, alive[rows]) for each, rows in self.spans if alive[rows].any()]
        parts += [(segment, np.ones(len(segment), bool))] if segment else []
        alive = np.concatenate([alive[:0], *(mask for _, mask in parts)])
        return self._without_pending(ids, tuple(each for each, _ in parts), alive)

    def retagged(self, pairs: TagPairs) -> Self:
        """Return the snapshot with new tags for those photos that changed in nothing else."""
        segments, done = [], [_NO_IDS]
        for segment, span in self.spans:
            _, rows, places = np.intersect1d(segment.ids, pairs.ids, True, return_indices=True)
            same = self.alive[span][rows] & (segment.checksums[rows] == pairs.checksums[places])
            by_photo = np.full(len(pairs.ids), -1)
            by_photo[places[same]] = rows[same]
            segments.append(segment.retagged(by_photo, pairs) if same.any() else segment)
            done.append(pairs.ids[places[same]])
        return self._without_pending(np.concatenate(done), tuple(segments), self.alive)

    def _without_pending(
        self, ids: np.ndarray, segments: tuple[IndexSegment, ...], alive: np.ndarray
    ) -> Self:
        pending = self.pending[~np.isin(self.pending, ids)]
        settled = self.settled if len(pending) else self.revision
        return type(self)(segments, alive, self.revision, pending, settled)

    def photos_in(self, segments: Sequence[IndexSegment]) -> np.ndarray:
        """Return the ids of the photos whose current row is in one of these segments."""
        found = (s.ids[self.alive[rows]] for s, rows in self.spans if s in segments)
        return np.concatenate([_NO_IDS, *found])

    @cached_property
    def spans(self) -> list[tuple[IndexSegment, slice]]:
        """Each segment, and where its rows lie."""
        bounds = pairwise(accumulate(map(len, self.segments), initial=0))
        return [(s, slice(*rows)) for s, rows in zip(self.segments, bounds, strict=True)]

    @cached_property
    def ids(self) -> np.ndarray:
        return np.concatenate([_NO_IDS, *(segment.ids for segment in self.segments)])

    @cached_property
    def taken(self) -> np.ndarray:
        """Seconds since 1970, or `UNDATED`."""
        return np.concatenate([_NO_IDS, *(segment.taken for segment in self.segments)])

    @cached_property
    def recency(self) -> np.ndarray:
        """The capture time as a number of `DATE_BITS` bits, which is 0 only if there is none."""
        seconds = np.clip(self.taken - _EARLIEST, 1, (1 << DATE_BITS) - 1)
        return np.where(self.taken == UNDATED, 0, seconds).astype(np.uint64)

    @cached_property
    def positions(self) -> np.ndarray:
        """(rows, 2) latitude and longitude in radians, or NaN."""
        each = (segment.positions for segment in self.segments)
        return np.radians(np.concatenate([np.empty((0, 2), np.float32), *each]))

    @cached_property
    def months(self) -> np.ndarray:
        """As `IndexSegment.months`."""
        return np.concatenate([_NO_IDS, *(segment.months for segment in self.segments)])

    @cached_property
    def tagged(self) -> np.ndarray:
        """The mask of rows that have a user tag."""
        mask = np.zeros(len(self.alive), bool)
        for segment, rows in self.spans:
            mask[rows][segment.tags_from(1).rows] = True
        return mask

    def by_row(self, ids: np.ndarray, values: np.ndarray, otherwise: float) -> np.ndarray:
        """Return values that are given for some photo ids as one for each row."""
        size = max(ids.max(initial=0), self.ids.max(initial=0)) + 1
        by_id = np.full(size, otherwise, np.float32)
        by_id[ids] = values
        return by_id.take(self.ids)

    def rows_with(self, field: str, *terms: str, prefix: bool = False) -> np.ndarray:
        """Return the current rows with any of the terms, or one that starts so. Some may repeat."""
        wanted = [term.encode(errors="replace") for term in terms]
        found = [
            segment.fields[field].rows[span] + np.int64(rows.start)
            for (segment, rows), term in product(self.spans, wanted)
            if (span := segment.fields[field].span(term, prefix=prefix)).start < span.stop
        ]
        return (every := np.concatenate(found))[self.alive.take(every)] if found else _NO_IDS

    def having(self, field: str, *terms: str, prefix: bool = False) -> np.ndarray:
        """Return `rows_with` as a mask."""
        mask = np.zeros(len(self.alive), bool)
        mask[self.rows_with(field, *terms, prefix=prefix)] = True
        return mask

    def confidences(self, tag_ids: Sequence[int], level: float = 0) -> np.ndarray:
        """Return as scores each row's best stored confidence in the tags, from `level` up."""
        scores = np.full(len(self.alive), np.nan, np.float32)
        for rows, confidences in map(self._tag_postings, tag_ids):
            kept = (confidences >= level).nonzero()[0]
            rows = rows.take(kept)
            scores[rows] = np.fmax(scores.take(rows), confidences.take(kept))
        return scores

    def rejecting(self, tag_ids: Iterable[int]) -> np.ndarray:
        """Return the mask of rows on which any of the tags is rejected."""
        mask = np.zeros(len(self.alive), bool)
        for rows, confidences in map(self._tag_postings, tag_ids):
            mask[rows[confidences == REJECTED]] = True
        return mask

    def uses(self, tag_id: int) -> bool:
        """Return whether any photo has the tag, however doubtfully."""
        rows, confidences = self._tag_postings(tag_id)
        return bool(np.any(self.alive.take(rows) & (confidences > 0)))

    def _tag_postings(self, tag_id: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows, current or not, that have or reject a tag, and their confidences."""
        rows, confidences = [_NO_IDS], [np.empty(0, np.float32)]
        for segment, part in self.spans:
            span = segment.fields[TAG_IDS].span(tag_id)
            rows.append(segment.fields[TAG_IDS].rows[span] + np.int64(part.start))
            confidences.append(segment.confidences[span])
        return np.concatenate(rows), np.concatenate(confidences)

    def terms(self, field: str) -> np.ndarray:
        """Return a field's sorted terms, among them some that only changed photos had."""
        return self._vocabulary(field)[0]

    def count(self, field: str, mask: np.ndarray, min_confidence: float = 0) -> np.ndarray:
        """Return, for each of the field's `terms`, how many rows of the mask have it."""
        terms, positions = self._vocabulary(field)
        counts = np.zeros(len(terms), np.intp)
        for (segment, rows), places in zip(self.spans, positions, strict=True):
            is_tags = field == TAG_IDS
            postings = segment.tags_from(min_confidence) if is_tags else segment.fields[field]
            counts[places] += postings.count(mask[rows])
        return counts

    def _vocabulary(self, field: str) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return a field's terms, and for each segment where its own are among them."""
        if field not in self._vocabularies:
            each = [segment.fields[field].terms for segment in self.segments]
            terms = np.unique(np.concatenate(each)) if each else _NO_IDS
            self._vocabularies[field] = terms, [terms.searchsorted(own) for own in each]
        return self._vocabularies[field]

    @cached_property
    def _vocabularies(self) -> dict[str, tuple[np.ndarray, list[np.ndarray]]]:
        return {}
