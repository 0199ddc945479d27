"""A table of figures, which a page shows, draws as charts, and offers as CSV and JSON."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, jsonify
from werkzeug import Response

from indexer.errors import NotFoundError
from indexer.photos.spreadsheet import write_csv
from searchapp.web.evaluation.charts import Chart
from searchapp.web.evaluation.columns import Column, Row
from searchapp.web.twins import Data, page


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

    def records(self) -> list[dict[str, Any]]:
        """Return the rows as they are downloaded, with each interval as two columns."""
        ranged = [
            column
            for column in self.columns
            if any(f"{column.key}_interval" in row for row in self.rows)
        ]
        records = []
        for row in self.rows:
            record = {}
            for column in self.columns:
                record[column.key] = row.get(column.key)
                if column in ranged:
                    low, high = column.interval(row) or (None, None)
                    record |= {f"{column.key}_low": low, f"{column.key}_high": high}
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


def _csv(table: PageTable) -> Response:
    records, stream = table.records(), io.StringIO()
    header = list(records[0]) if records else [column.key for column in table.columns]
    write_csv(stream, header, (list(record.values()) for record in records))
    return Response(stream.getvalue().encode("utf-8-sig", "replace"), mimetype="text/csv")
