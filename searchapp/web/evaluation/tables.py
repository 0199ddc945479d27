"""A table of figures, which a page shows, draws as charts, and offers as CSV and JSON."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from flask import Blueprint, jsonify
from werkzeug import Response

from indexer.errors import NotFoundError
from indexer.photos.spreadsheet import write_csv
from searchapp.web.twins import Data, page

Kind = Literal["text", "count", "number", "percent", "points", "time"]
"""`percent` and `points` (a signed difference) are stored as fractions."""


@dataclass(frozen=True)
class Column:
    """Beside `key`, a row may hold `key_interval` (low and high) and `key_link` (an address)."""

    key: str
    label: str
    kind: Kind = "percent"


@dataclass(frozen=True)
class Chart:
    """One series for each of the `y` columns and each value of the `by` column."""

    title: str
    x: str
    y: Sequence[str]
    by: str | None = None
    kind: Literal["line", "bar", "scatter"] = "line"
    y_label: str | None = None
    """Needed where there are several `y` columns."""
    log_x: bool = False
    diagonal: str | None = None
    """What the line y = x means, if it is to be drawn."""
    name: str | None = None
    """The column that names each point."""
    only: tuple[str, Any] | None = None
    """A column and the value that a row must have there to be drawn."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Mapping[str, Any]]
    charts: Sequence[Chart] = ()
    note: str = ""

    def plot(self, chart: Chart) -> dict[str, Any]:
        """What `charts.js` draws."""
        columns = {column.key: column for column in self.columns}
        series: dict[str, list[dict[str, Any]]] = {}
        rows = [row for row in self.rows if not chart.only or row[chart.only[0]] == chart.only[1]]
        for key in chart.y:
            for row in rows:
                if row.get(chart.x) is None or row.get(key) is None:
                    continue
                names = [row[chart.by]] if chart.by else []
                names += [columns[key].label] if len(chart.y) > 1 or not names else []
                point = {"x": row[chart.x], "y": row[key], "interval": row.get(f"{key}_interval")}
                point["name"] = chart.name and row[chart.name]
                series.setdefault(", ".join(names), []).append(point)
        x, y = columns[chart.x], columns[chart.y[0]]
        return {
            "kind": chart.kind,
            "x": {"label": x.label, "kind": x.kind, "log": chart.log_x},
            "y": {"label": chart.y_label or y.label, "kind": y.kind},
            "names": list(dict.fromkeys(row[chart.x] for row in rows)) if x.kind == "text" else [],
            "diagonal": chart.diagonal,
            "series": [{"label": label, "points": points} for label, points in series.items()],
        }

    def records(self) -> list[dict[str, Any]]:
        """The rows as they are downloaded, with each interval as two columns."""
        ranged = {c.key for c in self.columns if any(f"{c.key}_interval" in r for r in self.rows)}
        records = []
        for row in self.rows:
            record = {}
            for key in (column.key for column in self.columns):
                record[key] = row.get(key)
                if key in ranged:
                    low, high = row.get(f"{key}_interval") or (None, None)
                    record |= {f"{key}_low": low, f"{key}_high": high}
            records.append(record)
        return records


def page_with_tables(
    blueprint: Blueprint, rule: str, template: str
) -> Callable[[Callable[..., Data]], Callable[..., Data]]:
    """A `page` whose view's `tables` also download from `rule` + `/NAME.csv` and `.json`."""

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


def _csv(table: Table) -> Response:
    records, stream = table.records(), io.StringIO()
    header = list(records[0]) if records else [column.key for column in table.columns]
    write_csv(stream, header, (list(record.values()) for record in records))
    return Response(stream.getvalue().encode("utf-8-sig", "replace"), mimetype="text/csv")
