"""A chart of some of a table's columns, as the data that `charts.js` draws."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from searchapp.web.evaluation.columns import Column, Row

Match = tuple[str, Any]
"""A column, and the value that a row must have there."""


@dataclass(frozen=True)
class Chart:
    """One series for each of the `y` columns, or else for each value of the `by` column."""

    title: str
    x: str
    y: Sequence[str]
    by: str | None = None
    kind: Literal["line", "bar", "scatter", "histogram"] = "line"
    y_label: str | None = None
    """Needed where there are several `y` columns."""
    log_x: bool = False
    diagonal: str | None = None
    """What the line y = x means, if it is to be drawn."""
    baseline: tuple[str, Match] | None = None
    """What to call one row, and which it is. It is drawn as a line for the others to beat."""
    name: str | None = None
    """The column that names each point."""
    only: Match | None = None

    def drawn(self, rows: Sequence[Row]) -> list[Row]:
        """The rows that become points."""
        return [
            row
            for row in rows
            if row.get(self.x) is not None
            and (not self.only or _matches(row, self.only))
            and not (self.baseline and _matches(row, self.baseline[1]))
        ]

    def plot(self, columns: Sequence[Column], rows: Sequence[Row]) -> dict[str, Any]:
        by_key, drawn = {column.key: column for column in columns}, self.drawn(rows)
        x, ys = by_key[self.x], [by_key[key] for key in self.y]
        series: dict[str, list[dict[str, Any]]] = {}
        for y in ys:
            for row in drawn:
                if row.get(y.key) is not None:
                    label = row[self.by] if self.by else y.label
                    series.setdefault(label, []).append(self._point(row, y))
        return {
            "kind": self.kind,
            "x": {"label": x.label, "kind": x.kind, "log": self.log_x},
            "y": {"label": self.y_label or ys[0].label, "kind": ys[0].kind, "shared": len(ys) > 1},
            "names": list(dict.fromkeys(row[x.key] for row in drawn)) if x.kind == "text" else [],
            "diagonal": self.diagonal,
            "baseline": self._baseline(rows),
            "series": [{"label": label, "points": points} for label, points in series.items()],
        }

    def _point(self, row: Row, y: Column) -> dict[str, Any]:
        point = {"x": row[self.x], "y": row[y.key]}
        if interval := y.interval(row):
            point["interval"] = interval
        if self.name:
            point["name"] = row[self.name]
        return point

    def _baseline(self, rows: Sequence[Row]) -> dict[str, Any] | None:
        if not self.baseline:
            return None
        label, match = self.baseline
        return {"label": label, "y": next(row for row in rows if _matches(row, match))[self.y[0]]}


def _matches(row: Row, match: Match) -> bool:
    return bool(row[match[0]] == match[1])
