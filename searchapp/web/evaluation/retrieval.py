"""How well searches rank the held-out photos, beside simpler ways of searching."""

from flask import Blueprint

from indexer.evaluation.metrics import RECALLS
from indexer.evaluation.search.report import STATES
from indexer.evaluation.search.retrieval import DEPTHS
from searchapp.web import parameters
from searchapp.web.evaluation.charts import Chart
from searchapp.web.evaluation.columns import Column
from searchapp.web.evaluation.saved import requested_kind, requested_search, runs
from searchapp.web.evaluation.tables import PageTable, page_with_tables
from searchapp.web.twins import Data

blueprint = Blueprint("retrieval", __name__)

_SYSTEMS = {
    "tagfill": "tagfill",
    "user-tags": "User tags only",
    "text-match": "Text match alone",
    "chance": "Random order",
}
_WAY = Column("way", "Searching with", "text")
_PRECISION = Column("precision", "Precision")


@page_with_tables(blueprint, "/evaluation/runs/<run_id>/search", "retrieval.html")
def retrieval(run_id: str) -> Data:
    photos, words = parameters.choice("photos", STATES), parameters.number("words", 1, 2) or 1
    rows = [
        vars(row) | {"way": _SYSTEMS[row.system]}
        for row in requested_search(run_id).retrieval
        if (row.photos, row.words) == (photos, words)
    ]
    curves = [
        {"way": row["way"], "recall": float(recall), "precision": precision}
        for row in rows
        for recall, precision in zip(RECALLS, row["curve"], strict=True)
    ]
    depths = [
        {"way": row["way"], "depth": depth, "precision": row[f"precision_at_{depth}"]}
        for row in rows
        for depth in DEPTHS
    ]
    measures = [
        Column("queries", "Searches", "count"),
        Column("map", "mAP"),
        Column("ndcg_at_10", "nDCG at 10"),
        *(Column(f"precision_at_{depth}", f"P at {depth}") for depth in DEPTHS),
    ]
    tables = {
        "curves": PageTable(
            "Precision against recall",
            [_WAY, Column("recall", "Recall"), _PRECISION],
            curves,
            [Chart("Precision against recall", "recall", ["precision"], "way")],
            "Scrolling on finds more right photos, and more wrong ones.",
        ),
        "depths": PageTable(
            "The first results",
            [_WAY, Column("depth", "Results looked at", "count"), _PRECISION],
            depths,
            [Chart("The first results", "depth", ["precision"], "way")],
            "Precision must fall once a tag’s photos have all been shown.",
        ),
        "retrieval": PageTable("The measures", [_WAY, *measures], rows),
    }
    return {
        "run": runs.summary(run_id),
        **requested_kind(run_id),
        "photos": photos,
        "words": words,
        "systems": {row["system"]: row for row in rows},
        "tables": tables,
    }
