"""All runs, and the library's figures over time."""

from flask import Blueprint

from searchapp.web.describe import Plain
from searchapp.web.evaluation.charts import Chart
from searchapp.web.evaluation.columns import FIGURES, Column, when
from searchapp.web.evaluation.jobs import choices, job
from searchapp.web.evaluation.saved import named_results, runs
from searchapp.web.evaluation.tables import PageTable, page_with_tables
from searchapp.web.twins import Data

blueprint = Blueprint("history", __name__)

_RUN = Column("created", "Run", "time")
_F1_AND_MAP = [column for column in FIGURES if column.key in ("f1", "map")]


@page_with_tables(blueprint, "/evaluation/runs", "runs.html")
def history() -> Data:
    summaries = runs.summaries()
    columns = [
        _RUN,
        Column("photos", "Photos", "text"),
        Column("what", "Method or study", "text"),
        Column("features", "Features", "text"),
        *_F1_AND_MAP,
    ]
    return {
        "job": job.status(),
        "choices": choices(),
        "results": named_results(*summaries),
        "tables": {
            "progress": _over_time(summaries),
            "runs": PageTable("Saved runs", columns, [_listed(run) for run in summaries]),
        },
    }


def _listed(run: Plain) -> Plain:
    methods = list(dict.fromkeys(result["method"] for result in run["results"]))
    what = ", ".join(methods) if len(methods) < 4 else f"{len(methods)} methods"
    first = run["results"][0] if len(methods) == 1 else {}
    return run | first | {"what": what or run["study"], "created_link": run["address"]}


def _over_time(summaries: list[Plain]) -> PageTable:
    rows = [
        result | {"created": run["created"], "created_link": run["address"], **run["dataset"]}
        for run in reversed(summaries)
        for result in run["results"]
        if run["own"] and (result["method"], result["given"]) == ("tagfill", 0)
    ]
    columns = [
        *(Column("number", "Run number", "count"), _RUN),
        *(Column("test_photos", "Held-out photos", "count"), Column("test_words", "Tags", "count")),
        *_F1_AND_MAP,
    ]
    return PageTable(
        "Does teaching help?",
        columns,
        [row | {"number": n, "name": when(row["created"])} for n, row in enumerate(rows, 1)],
        [Chart("Does teaching help?", "number", ["map", "f1"], y_label="Score", name="name")],
        "tagfill on your library, run after run. Adding rare or hard tags can lower the average "
        "even as the older ones improve: compare two runs to see those alone.",
    )
