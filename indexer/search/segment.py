"""The postings of one batch of photos, as NumPy arrays."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import Self

import numpy as np

from indexer.search.documents import FIELDS, TAG_IDS, UNDATED, Document, StoredFields
from indexer.storage.tag_pairs import TagPairs

MAX_ROWS = 20_000
"""Bounds a publisher's memory and the wait for a commit, and lets a row number fit 16 bits."""

MONTH_SLOTS = 13

_ROW = np.uint16
_NOWHERE = np.nan, np.nan

Inverted = Mapping[str, Sequence[int]]
"""For each term of a field, the rows that have it."""


@dataclass(eq=False)
class Postings:
    """One field of a segment: the term `terms[i]` is in `rows[starts[i]:starts[i + 1]]`."""

    terms: np.ndarray
    """Sorted. Tag ids are numbers, and all others UTF-8."""
    starts: np.ndarray
    rows: np.ndarray

    def span(self, term: bytes | int, *, prefix: bool = False) -> slice:
        """Return where the term's postings lie, or those of all the terms that start with it."""
        if isinstance(term, bytes) and len(term) > self.terms.itemsize:
            return slice(0, 0)  # NumPy would widen every term to look for this one.
        first = last = int(self.terms.searchsorted(term))
        if prefix and isinstance(term, bytes):
            last = int(self.terms.searchsorted(term + b"\xff"))
        elif first < len(self.terms) and self.terms.item(first) == term:
            last += 1
        return slice(self.starts.item(first), self.starts.item(last))

    def count(self, mask: np.ndarray) -> np.ndarray:
        """Return, for each term, how many of the rows in the segment's mask have it."""
        if 2 * np.count_nonzero(mask) > len(mask):
            return np.diff(self.starts) - self.count(~mask)
        if not mask.any():
            return np.zeros(len(self.terms), np.intp)
        starts, numbers = self._by_row
        rows = mask[: len(starts) - 1].nonzero()[0]
        ends = starts[rows + 1]
        lengths = ends - starts[rows]
        places = np.repeat(ends - lengths.cumsum(), lengths) + np.arange(lengths.sum())
        return np.bincount(numbers.take(places), minlength=len(self.terms))

    @cached_property
    def _by_row(self) -> tuple[np.ndarray, np.ndarray]:
        """The transpose: where each row's terms start, and their positions in `terms`."""
        numbers = np.arange(len(self.terms), dtype=np.int32).repeat(np.diff(self.starts))
        starts = np.append(0, np.bincount(self.rows).cumsum())
        return starts, numbers[np.argsort(self.rows, kind="stable")]


class IndexSegment:
    """An immutable batch of photos. A photo that changes gets a row in a newer segment."""

    def __init__(self, arrays: dict[str, np.ndarray], name: str = "") -> None:
        self.arrays = arrays
        self.name = name
        """That of the Whoosh segment which this caches, or empty if there is none."""
        self.ids, self.checksums, self.taken = arrays["ids"], arrays["checksums"], arrays["taken"]
        self.positions = arrays["positions"]
        """(rows, 2) latitude and longitude, or NaN."""
        self.confidences = arrays["confidences"]
        """One for each posting of `TAG_IDS`."""
        self.fields = {field: _postings(arrays, field) for field in (TAG_IDS, *FIELDS)}
        self.tags_from = lru_cache(3)(partial(_at_least, self.fields[TAG_IDS], self.confidences))
        """Returns the postings of the tags that have at least the given confidence."""

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def from_parts(
        cls, stored: Sequence[StoredFields], fields: Mapping[str, Inverted], name: str = ""
    ) -> Self:
        each = [row.confidences for row in stored]
        arrays: dict[str, np.ndarray] = {
            "ids": np.array([row.id for row in stored], np.int64),
            "checksums": np.array([row.checksum for row in stored], np.uint32),
            "taken": np.array([row.taken for row in stored], np.int64),
            "positions": np.array([row.position or _NOWHERE for row in stored], np.float32),
        }
        arrays |= _tag_arrays(
            np.arange(len(each)).repeat(list(map(len, each))),
            np.fromiter(chain(*each), np.int64),
            np.fromiter(chain(*map(dict.values, each)), np.float32),
        )
        for field, inverted in fields.items():
            terms = sorted(inverted)
            # A line of bytes for each term, as files of arrays have no type for text.
            text = np.array([term.encode() for term in terms], np.bytes_)
            arrays[f"{field}_terms"] = text[:, None].view(np.uint8)
            arrays[f"{field}_starts"] = np.cumsum([0, *(len(inverted[term]) for term in terms)])
            arrays[f"{field}_rows"] = np.fromiter(chain(*(inverted[term] for term in terms)), _ROW)
        return cls(arrays, name)

    @classmethod
    def from_documents(cls, documents: Iterable[Document]) -> Self:
        """Return what a trip through Whoosh would give, for changes that must show at once."""
        fields: dict[str, dict[str, list[int]]] = {field: defaultdict(list) for field in FIELDS}
        stored = []
        for row, document in enumerate(documents):
            stored.append(document.stored)
            for field, terms in document.terms.items():
                for term in terms:
                    fields[field][term].append(row)
        return cls.from_parts(stored, fields)

    def retagged(self, rows: np.ndarray, pairs: TagPairs) -> Self:
        """Return a copy in which some rows have other tags.

        `rows` has the row of each of the pairs' photos, or -1 to leave that photo out.
        """
        old, pair_rows = self.fields[TAG_IDS], rows[pairs.places]
        kept, new = ~np.isin(old.rows, rows[rows >= 0]), pair_rows >= 0
        arrays = _tag_arrays(
            np.append(old.rows[kept], pair_rows[new]),
            np.append(old.terms.repeat(np.diff(old.starts))[kept], pairs.tag_ids[new]),
            np.append(self.confidences[kept], pairs.confidences[new]),
        )
        return type(self)(self.arrays | arrays)

    @cached_property
    def months(self) -> np.ndarray:
        """Each row's year times `MONTH_SLOTS`, plus its month. An unknown year or month is 0."""
        seconds = self.taken.astype("datetime64[s]")
        years, months = np.divmod(seconds.astype("datetime64[M]").astype(np.int64), 12)
        months = np.where(seconds == seconds.astype("datetime64[Y]"), 0, months + 1)
        return np.where(self.taken == UNDATED, 0, (years + 1970) * MONTH_SLOTS + months)


def _tag_arrays(
    rows: np.ndarray, tag_ids: np.ndarray, confidences: np.ndarray
) -> dict[str, np.ndarray]:
    order, counts = np.argsort(tag_ids, kind="stable"), np.bincount(tag_ids)
    return {
        f"{TAG_IDS}_terms": np.flatnonzero(counts),
        f"{TAG_IDS}_starts": np.append(0, counts[counts > 0].cumsum()),
        f"{TAG_IDS}_rows": rows[order].astype(_ROW),
        "confidences": confidences[order],
    }


def _postings(arrays: dict[str, np.ndarray], field: str) -> Postings:
    terms, starts, rows = (arrays[f"{field}_{part}"] for part in ("terms", "starts", "rows"))
    return Postings(
        terms.view(f"S{terms.shape[1]}")[:, 0] if terms.ndim > 1 else terms, starts, rows
    )


def _at_least(tags: Postings, confidences: np.ndarray, min_confidence: float) -> Postings:
    kept = np.flatnonzero(confidences >= min_confidence)
    return Postings(tags.terms, kept.searchsorted(tags.starts), tags.rows[kept])
