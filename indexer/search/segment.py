"""The postings of a batch of photos, as arrays that are saved and loaded in one piece."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from indexer.search.documents import FIELDS, UNDATED, Document

MOST_ROWS = 50_000
"""Bounds a publisher's memory, and lets a row number fit 16 bits."""

Inverted = Mapping[bytes, tuple[Sequence[int], Sequence[float]]]
"""Each term's rows, and its weight in each."""


class Postings(NamedTuple):
    """One field. The term `terms[i]` is in `rows[starts[i]:starts[i + 1]]`."""

    terms: np.ndarray
    starts: np.ndarray
    rows: np.ndarray

    def span(self, term: bytes, *, prefix: bool = False) -> slice | None:
        """Where the postings of the term lie, or of all the terms that start with it."""
        terms = self.terms
        if len(term) > terms.itemsize:  # NumPy would widen every term to look for this one.
            return None
        first = int(terms.searchsorted(term))
        if prefix:
            last = int(terms.searchsorted(term + b"\xff"))
        else:
            last = first + (first < len(terms) and terms.item(first) == term)
        return slice(self.starts[first], self.starts[last]) if last > first else None

    def term_numbers(self) -> np.ndarray:
        """For each posting, the position of its term."""
        return np.repeat(np.arange(len(self.terms)), np.diff(self.starts))


class Segment:
    """Never changes. A photo that does is given a row in a newer segment."""

    def __init__(self, record: np.ndarray, name: str = "") -> None:
        self.record = record
        """All the arrays, as the fields of one structured scalar."""
        self.name = name
        """The Whoosh segment that this copies, or nothing if it is in memory only."""
        self.ids = record["ids"]
        self.taken = record["taken"]
        self.confidences = record["confidences"]
        """One for each posting of the `tag` field, whose postings go from least to most sure."""
        self.fields = {
            field: Postings(*(record[f"{field}_{part}"] for part in Postings._fields))
            for field in FIELDS
        }

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def from_postings(
        cls,
        ids: Sequence[int],
        taken: Sequence[int],
        fields: Mapping[str, Inverted],
        name: str = "",
    ) -> Self:
        arrays = {"ids": np.array(ids, np.int64), "taken": np.array(taken, np.int64)}
        for field in FIELDS:
            terms = sorted(fields[field])
            postings = [fields[field][term] for term in terms]
            arrays[f"{field}_terms"] = np.array(terms, np.bytes_)
            arrays[f"{field}_starts"] = np.cumsum([0, *(len(rows) for rows, _ in postings)])
            arrays[f"{field}_rows"] = np.fromiter(chain(*(r for r, _ in postings)), np.uint16)
        tags = Postings(*(arrays[f"tag_{part}"] for part in Postings._fields))
        weights = np.fromiter(chain(*(w for _, (_, w) in sorted(fields["tag"].items()))), "f4")
        order = np.lexsort((weights, tags.term_numbers()))
        arrays |= {"tag_rows": tags.rows[order], "confidences": weights[order]}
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

    @cached_property
    def years(self) -> np.ndarray:
        """Each row's year, 0 where it has no date."""
        years = self.taken.astype("datetime64[s]").astype("datetime64[Y]").astype(int) + 1970
        return np.where(self.taken == UNDATED, 0, years).astype(np.int16)

    def tagged(self, tag_id: int, least: np.float32) -> tuple[np.ndarray, np.ndarray]:
        """The rows that have the tag with at least this confidence, and their confidences."""
        start, stop = self._tag_spans.get(tag_id, (0, 0))
        start += int(self.confidences[start:stop].searchsorted(least))
        return self.fields["tag"].rows[start:stop], self.confidences[start:stop]

    @cached_property
    def _tag_spans(self) -> dict[int, tuple[int, int]]:
        tags = self.fields["tag"]
        return dict(zip(map(int, tags.terms.tolist()), pairwise(tags.starts.tolist()), strict=True))
