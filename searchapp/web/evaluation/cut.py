"""Choosing the confidence from which a machine tag counts."""

from flask import Blueprint
from werkzeug.exceptions import BadRequest

from searchapp.web import parameters
from searchapp.web.evaluation.charts import Chart
from searchapp.web.evaluation.columns import Column
from searchapp.web.evaluation.saved import requested_kind, requested_search, runs
from searchapp.web.evaluation.tables import PageTable, page_with_tables
from searchapp.web.services import library
from searchapp.web.twins import Data, Done, action

blueprint = Blueprint("cut", __name__)

_CUT = Column("cut", "Cut")


@page_with_tables(blueprint, "/evaluation/runs/<run_id>/cut", "cut.html")
def cut(run_id: str) -> Data:
    validation, current = requested_search(run_id).validation, library.cut
    data = {"run": runs.summary(run_id), "cut": current, "validation": validation, "tables": {}}
    data |= requested_kind(run_id)
    if validation is None:
        return data
    cuts = PageTable(
        "What each cut gives",
        [
            _CUT,
            Column("precision", "Precision"),
            Column("recall", "Recall"),
            Column("tags_per_photo", "Tags added per photo", "number"),
            Column("found", "Results", "count"),
        ],
        [vars(row) | {"name": f"Cut {row.cut:.0%}"} for row in validation.cuts],
        [
            Chart("Precision against recall", "recall", ["precision"], name="name"),
            Chart("Tags per photo", "cut", ["tags_per_photo"], name="name"),
        ],
    )
    reliability = PageTable(
        "What a confidence means",
        [
            Column("confidence", "Confidence"),
            Column("right", "Photos with the tag"),
            Column("results", "Results", "count"),
        ],
        list(map(vars, validation.reliability)),
        [
            Chart(
                "What a confidence means",
                "confidence",
                ["right"],
                diagonal="Confidence taken literally",
            )
        ],
        "Of the results with each confidence, the share that had the tag, with its 95% interval. "
        "Tags that nobody typed pull the line down.",
    )
    nearest = min(validation.cuts, key=lambda row: abs(row.cut - current))
    return data | {"nearest": nearest, "tables": {"cuts": cuts, "reliability": reliability}}


@action(blueprint, "/evaluation/cut")
def apply() -> Done:
    if (chosen := parameters.number("cut", 0.01, 1.0)) is None:
        raise BadRequest("The cut is missing.")
    before, library.cut = library.cut, chosen
    return Done(f"The cut is now {chosen:.0%}. It was {before:.0%}.", data={"cut": chosen})
