"""Some of an index's rows, each with a confidence, and the ways that two such sets combine."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_NO_ROWS, _NO_VALUES = np.empty(0, np.intp), np.empty(0, np.float32)


class Scores(NamedTuple):
    """Holds only the rows that match, so that a rare tag costs little in a large library."""

    size: int
    """How many rows the index has."""
    rows: np.ndarray = _NO_ROWS
    """Distinct, and in no particular order."""
    values: np.ndarray = _NO_VALUES
    """float32 from 0 to 1, one for each of `rows`."""

    @staticmethod
    def from_dense(values: np.ndarray, least: float = 0) -> "Scores":
        """From a value, or NaN, for every row of the index."""
        rows = (values >= least).nonzero()[0]
        return Scores(len(values), rows, values.take(rows))

    def dense(self) -> np.ndarray:
        """(size,) with NaN for the rows that do not match."""
        values = np.full(self.size, np.nan, np.float32)
        values[self.rows] = self.values
        return values

    def where(self, wanted: np.ndarray) -> "Scores":
        """`wanted` says yes or no for each of `rows`."""
        kept = wanted.nonzero()[0]
        if len(kept) == len(self.rows):
            return self
        return Scores(self.size, self.rows.take(kept), self.values.take(kept))

    def without(self, rows: np.ndarray) -> "Scores":
        if not len(rows):
            return self
        wanted = np.ones(self.size, bool)
        wanted[rows] = False
        return self.where(wanted.take(self.rows))

    def times(self, other: "Scores") -> "Scores":
        """The rows that are in both, with the product of their values."""
        product = self.values * other.dense().take(self.rows)
        return Scores(self.size, self.rows, product).where(product >= 0)

    def best(self, others: Sequence["Scores"]) -> "Scores":
        """The rows that are in any, each with its largest value."""
        parts = [part for part in (self, *others) if len(part.rows)]
        if len(parts) < 2:
            return parts[0] if parts else self
        values, rows = parts[0].dense(), [parts[0].rows]
        for part in parts[1:]:
            before = values.take(part.rows)
            values[part.rows] = np.fmax(before, part.values)
            rows.append(part.rows[np.isnan(before)])
        found = np.concatenate(rows)
        return Scores(self.size, found, values.take(found))
