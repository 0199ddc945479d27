"""Tables of figures, which a page shows, draws as charts, and offers as CSV and JSON."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from flask import Blueprint, jsonify
from werkzeug import Response

from indexer.errors import NotFoundError
from indexer.photos.spreadsheet import write_csv
from searchapp.web.filters import date, number
from searchapp.web.twins import Data, page

Row = Mapping[str, Any]
Match = tuple[str, Any]
"""A column's key, and the value that a row must have there."""


def when(created: str) -> str:
    """Return an ISO timestamp as a date and time in this computer's time zone."""
    return date(datetime.fromisoformat(created).astimezone().isoformat(), time=True)


def _significant(value: float) -> str:
    if 0 < value < 0.001:
        return "< 0.001"
    return number(value) if value >= 1000 else f"{value:.{4 if value >= 100 else 3}g}"


_FORMATS: dict[str, Callable[[Any], str]] = {
    "text": str,
    "tag": lambda path: path.replace("|", " › "),
    "count": number,
    "number": _significant,
    "percent": "{:.1%}".format,
    "points": lambda gap: f"{100 * gap:+.1f}".replace("-", "−"),
    "time": when,
}


@dataclass(frozen=True)
class Column:
    """Beside `key`, a row may hold `key_interval` (low and high) and `key_link` (an address)."""

    key: str
    label: str
    kind: str = "percent"
    """One of `_FORMATS`. `percent` and `points` (a signed difference) are stored as fractions."""
    meaning: str = ""
    """Shown under the table."""

    @property
    def style(self) -> str:
        """The CSS class of its cells."""
        return {"text": "text", "tag": "text", "time": "time"}.get(self.kind, "number")

    def format(self, value: Any) -> str:
        return _FORMATS[self.kind](value)


@dataclass(frozen=True)
class Chart:
    """One series for each of the `y` columns, or else for each value of the `by` column.

    A row's `name`, if it has one, names its point.
    """

    x: str
    y: Sequence[str]
    by: str | None = None
    kind: Literal["line", "bar", "scatter", "histogram"] = "line"
    title: str = ""
    """Needed where a table has several charts."""
    y_label: str | None = None
    """Needed where there are several `y` columns."""
    log_x: bool = False
    diagonal: str | None = None
    """What the line y = x means, if it is to be drawn."""
    baseline: tuple[str, Match] | None = None
    """A label, and the row that is drawn as a line for the others to beat."""
    only: Match | None = None

    def drawn(self, rows: Sequence[Row]) -> list[Row]:
        """Return the rows that become points."""
        return [
            row
            for row in rows
            if row.get(self.x) is not None
            and (not self.only or self.only in row.items())
            and not (self.baseline and self.baseline[1] in row.items())
        ]

    def plot(self, table: "PageTable") -> dict[str, Any]:
        """Return the data that `charts.js` draws."""
        by_key, drawn = {column.key: column for column in table.columns}, self.drawn(table.rows)
        x, ys = by_key[self.x], [by_key[key] for key in self.y]
        series: dict[str, list[dict[str, Any]]] = {}
        for y in ys:
            for row in (row for row in drawn if row.get(y.key) is not None):
                point = {"x": row[x.key], "y": row[y.key], "name": row.get("name")}
                point["interval"] = row.get(f"{y.key}_interval")
                series.setdefault(row[self.by] if self.by else y.label, []).append(point)
        baseline = None
        if self.baseline:
            row = next(row for row in table.rows if self.baseline[1] in row.items())
            baseline = {"label": self.baseline[0], "y": row[self.y[0]]}
        return {
            "kind": self.kind,
            "x": {"label": x.label, "kind": x.kind, "log": self.log_x},
            "y": {"label": self.y_label or ys[0].label, "kind": ys[0].kind, "shared": len(ys) > 1},
            "names": list(dict.fromkeys(row[x.key] for row in drawn)) if x.kind == "text" else [],
            "diagonal": self.diagonal,
            "baseline": baseline,
            "series": [{"label": label, "points": points} for label, points in series.items()],
        }


@dataclass(frozen=True)
class PageTable:
    """Rows of figures, with their columns and the charts that are drawn from them."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    charts: Sequence[Chart] = ()
    note: str = ""
    """How to read it."""
    notice: str = ""
    """What is missing from it, or particular to this run."""

    def with_intervals(self) -> list[str]:
        """Return the keys of the columns that have intervals."""
        return [c.key for c in self.columns if any(f"{c.key}_interval" in row for row in self.rows)]

    def records(self) -> list[dict[str, Any]]:
        """Return the rows as they are downloaded, with each interval as two columns."""
        records: list[dict[str, Any]] = [{} for _ in self.rows]
        ranged = self.with_intervals()
        for record, row in zip(records, self.rows, strict=True):
            for key in (column.key for column in self.columns):
                record[key] = row.get(key)
                if key in ranged:
                    low, high = row.get(f"{key}_interval") or (None, None)
                    record |= {f"{key}_low": low, f"{key}_high": high}
        return records


def page_with_tables(
    blueprint: Blueprint, rule: str, template: str
) -> Callable[[Callable[..., Data]], Callable[..., Data]]:
    """Serve a `page` whose view's `tables` also download from `rule` + `/NAME.csv` and `.json`."""

    def register(view: Callable[..., Data]) -> Callable[..., Data]:
        def download(table: str, form: str, **arguments: Any) -> Response:
            if (found := view(**arguments)["tables"].get(table)) is None:
                raise NotFoundError("There is no such table.")
            response = jsonify(found.records()) if form == "json" else _csv(found)
            response.headers.set("Content-Disposition", "attachment", filename=f"{table}.{form}")
            return response

        address = f"{rule}/<table>.<any(csv, json):form>"
        blueprint.add_url_rule(address, f"{view.__name__}_table", download)
        return page(blueprint, rule, f"evaluation/{template}")(view)

    return register


def _csv(table: PageTable) -> Response:
    records, stream = table.records(), io.StringIO()
    header = list(records[0]) if records else [column.key for column in table.columns]
    write_csv(stream, header, (list(record.values()) for record in records))
    return Response(stream.getvalue().encode("utf-8-sig", "replace"), mimetype="text/csv")
