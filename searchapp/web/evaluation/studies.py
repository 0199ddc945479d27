"""A saved study's tables, made ready for its page."""

from collections.abc import Sequence
from typing import Any

from indexer.evaluation.runs import Run, StudyTable
from searchapp.web.evaluation.charts import Chart
from searchapp.web.evaluation.columns import Column, Row
from searchapp.web.evaluation.pictures import pictures_of
from searchapp.web.evaluation.study_layouts import COLUMNS, LAYOUTS, SERIES, Layout
from searchapp.web.evaluation.tables import PageTable
from searchapp.web.parameters import requested_page

_TOPICS_A_PAGE = 6


def about(run: Run) -> dict[str, Any]:
    """Return what a study's page shows beside its tables."""
    layout = LAYOUTS.get(run.study or "", Layout())
    topics = _page_of_topics(run) if run.study == "topics" else {}
    return {"holds_out": layout.holds_out, "terms": layout.terms, **topics}


def table(saved: StudyTable) -> PageTable:
    keys = [key for key in next(iter(saved.rows), {}) if key not in ("photos", "photo_ids")]
    layout, rows = LAYOUTS.get(saved.name, Layout()), list(map(_row, saved.rows))
    return PageTable(
        saved.title,
        [COLUMNS.get(key) or Column(key, key.capitalize(), "text") for key in keys],
        rows,
        [chart for chart in layout.charts if _shows_something(chart, rows)],
        layout.note,
        saved.note,
    )


def _shows_something(chart: Chart, rows: Sequence[Row]) -> bool:
    """A lone point is no trend, and a histogram of nothing is no histogram."""
    drawn = chart.drawn(rows)
    if chart.kind == "histogram":
        return any(row[key] for row in drawn for key in chart.y)
    return len({row[chart.x] for row in drawn}) >= (2 if chart.kind == "line" else 1)


def _page_of_topics(run: Run) -> dict[str, Any]:
    rows = run.tables[0].rows
    part, paging = requested_page(len(rows), _TOPICS_A_PAGE)
    topics = [
        {
            "tags": row["tags"],
            "pictures": pictures_of(run.id, row["photos"], row["photo_ids"] or None),
        }
        for row in rows[part]
    ]
    return {"topics": topics, "paging": paging}


def _row(row: dict[str, Any]) -> Row:
    """Add the names that the row's series and point have on a chart."""
    if "tags" in row:
        return row | {"tags": ", ".join(row["tags"])}
    names = [row[key] for key in ("method", "regulariser", "use") if key in row]
    names = [SERIES.get(name, name) for name in names]
    names += [f"Given {row['given']}"] if "given" in row else []
    point = f"Tags added: {row['length']}" if "length" in row else None
    return row | {"series": ", ".join(names), "point": point}
