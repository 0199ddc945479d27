"""The postings of a batch of photos, as arrays that can be memory-mapped."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from indexer.library.search.documents import FIELDS, UNDATED, Document

MOST_ROWS = 25_000
"""Bounds a publisher's memory, and lets a row number fit 16 bits."""

Inverted = Mapping[bytes, tuple[Sequence[int], Sequence[float]]]
"""Each term's rows, and its weight in each."""


class Postings(NamedTuple):
    """One field. The term `terms[i]` is in `rows[starts[i]:starts[i + 1]]`."""

    terms: np.ndarray
    starts: np.ndarray
    rows: np.ndarray

    def between(self, first: bytes, last: bytes) -> slice:
        """Where the postings of the terms from `first` to `last`, both included, lie."""
        low, high = self.terms.searchsorted(first), self.terms.searchsorted(last, "right")
        return slice(self.starts[low], self.starts[high])

    def term_numbers(self) -> np.ndarray:
        """For each posting, the position of its term."""
        return np.repeat(np.arange(len(self.terms)), np.diff(self.starts))


class Segment:
    """Never changes. A photo that does is given a row in a newer segment."""

    def __init__(self, record: np.ndarray, name: str | None = None) -> None:
        self._record = record
        self.name = name
        """The Whoosh segment that this copies, or None if it is in memory only."""
        self.ids = record["ids"]
        self.taken = record["taken"]
        self.confidences = record["confidences"]
        """One for each posting of the `tag` field."""
        self.fields = {
            field: Postings(*(record[f"{field}_{part}"] for part in Postings._fields))
            for field in FIELDS
        }
        self._tag_lists: dict[float, TagLists] = {}

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def from_postings(
        cls,
        ids: Sequence[int],
        taken: Sequence[int],
        fields: Mapping[str, Inverted],
        name: str | None = None,
    ) -> Self:
        arrays = {"ids": np.array(ids, np.int64), "taken": np.array(taken, np.int64)}
        for field in FIELDS:
            terms = sorted(fields[field])
            postings = [fields[field][term] for term in terms]
            arrays[f"{field}_terms"] = np.array(terms, np.bytes_)
            arrays[f"{field}_starts"] = np.cumsum([0, *(len(rows) for rows, _ in postings)])
            arrays[f"{field}_rows"] = np.fromiter(chain(*(r for r, _ in postings)), np.uint16)
            if field == "tag":
                arrays["confidences"] = np.fromiter(chain(*(w for _, w in postings)), np.float32)
        layout = [(key, array.dtype, array.shape) for key, array in arrays.items()]
        record = np.zeros((), np.dtype(layout, align=True))
        for key, array in arrays.items():
            record[key] = array
        return cls(record, name)

    @classmethod
    def from_documents(cls, documents: Iterable[Document]) -> Self:
        """What a trip through Whoosh would give, for changes that must show at once."""
        fields: dict[str, dict] = {field: defaultdict(lambda: ([], [])) for field in FIELDS}
        ids, taken = [], []
        for row, document in enumerate(documents):
            ids.append(document.id)
            taken.append(document.taken)
            for field, terms in document.fields.items():
                for term, weight in terms.items():
                    rows, weights = fields[field][term]
                    rows.append(row)
                    weights.append(weight)
        return cls.from_postings(ids, taken, fields)

    @classmethod
    def load(cls, file: Path) -> Self:
        return cls(np.asarray(np.load(file, mmap_mode="r")), file.stem)

    def save(self, file: Path) -> None:
        np.save(file, self._record)

    @cached_property
    def years(self) -> np.ndarray:
        """Each row's year, 0 where it has no date."""
        years = self.taken.astype("datetime64[s]").astype("datetime64[Y]").astype(int) + 1970
        return np.where(self.taken == UNDATED, 0, years).astype(np.int16)

    def tag_lists(self, least: float) -> "TagLists":
        """Each row's tags of at least this confidence. The last few asked for are kept."""
        lists = self._tag_lists.get(least)
        if lists is None:
            tags = self.fields["tag"]
            kept = self.confidences >= least
            tag_ids = tags.terms.astype(np.int32)[tags.term_numbers()[kept]]
            lists = TagLists(tags.rows[kept], tag_ids, len(self))
            self._tag_lists = {**dict(list(self._tag_lists.items())[-2:]), least: lists}
        return lists


class TagLists:
    """Postings turned back into a list of tags for each row, to count the tags of results."""

    def __init__(self, rows: np.ndarray, tag_ids: np.ndarray, size: int) -> None:
        self._tag_ids = tag_ids[np.argsort(rows, kind="stable")]
        self._lengths = np.bincount(rows, minlength=size)
        self._ends = np.cumsum(self._lengths)
        self._totals = np.bincount(tag_ids)

    def count(self, chosen: np.ndarray) -> np.ndarray:
        """By tag id, how many of the rows in the mask have the tag."""
        if 2 * np.count_nonzero(chosen) > len(chosen):
            return self._totals - self.count(~chosen)
        rows = np.flatnonzero(chosen)
        lengths = self._lengths[rows]
        positions = np.repeat(self._ends[rows] - np.cumsum(lengths), lengths)
        positions += np.arange(len(positions))
        return np.bincount(self._tag_ids.take(positions), minlength=len(self._totals))
