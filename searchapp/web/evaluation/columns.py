"""A column of a table, and how its values are written."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from searchapp.web.filters import date, number

Row = Mapping[str, Any]
Kind = Literal["text", "count", "number", "percent", "points", "time"]
"""`percent` and `points` (a signed difference) are stored as fractions."""


class Cell(NamedTuple):
    text: str | None
    link: str | None
    interval: str | None


@dataclass(frozen=True)
class Column:
    """Beside `key`, a row may hold `key_interval` (low and high) and `key_link` (an address)."""

    key: str
    label: str
    kind: Kind = "percent"

    @property
    def style(self) -> str:
        """The CSS class of its cells."""
        return self.kind if self.kind in ("text", "time") else "number"

    def interval(self, row: Row) -> tuple[float, float] | None:
        return row.get(f"{self.key}_interval")

    def cell(self, row: Row) -> Cell:
        write, value, ends = _WRITERS[self.kind], row.get(self.key), self.interval(row)
        spread = " to ".join(map(write, ends)) if ends and ends[0] != ends[1] else None
        return Cell(
            None if value is None else write(value),
            row.get(f"{self.key}_link"),
            spread and spread.replace("%", ""),
        )


FIGURES = (
    Column("precision", "Precision"),
    Column("recall", "Recall"),
    Column("f1", "F1"),
    Column("n_plus", "N+", "number"),
    Column("rate_plus", "Rate+"),
    Column("map", "mAP"),
)


def when(created: str) -> str:
    """A moment in this computer's time zone."""
    return date(datetime.fromisoformat(created).astimezone().isoformat(), time=True)


def _significant(value: float) -> str:
    if value >= 1000:
        return number(value)
    if 0 < value < 0.001:
        return "< 0.001"
    return f"{value:.4g}" if value >= 100 else f"{value:.3g}"


_WRITERS: dict[Kind, Callable[[Any], str]] = {
    "text": str,
    "count": number,
    "number": _significant,
    "percent": "{:.1%}".format,
    "points": lambda gap: f"{100 * gap:+.1f}".replace("-", "−"),
    "time": when,
}
