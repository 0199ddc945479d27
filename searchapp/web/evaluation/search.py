"""The Search page, on how well searches rank the held-out photos, and the page of the cut."""

from flask import Blueprint
from werkzeug.exceptions import BadRequest

from indexer.errors import NotFoundError
from indexer.evaluation.metrics import RECALLS
from indexer.evaluation.results import SearchFigures
from indexer.evaluation.search.report import STATES
from indexer.evaluation.search.retrieval import DEPTHS
from searchapp.web import parameters
from searchapp.web.evaluation.saved import requested_kind, runs
from searchapp.web.evaluation.tables import Chart, Column, PageTable, page_with_tables
from searchapp.web.services import library
from searchapp.web.twins import Data, Done, action

blueprint = Blueprint("search", __name__)

PRECISION, RECALL = Column("precision", "Precision"), Column("recall", "Recall")
AT_A_CUT = (
    PRECISION,
    RECALL,
    Column("tags_per_photo", "Tags added per photo", "number"),
    Column("found", "Results", "count"),
)
_SYSTEMS = {
    "tagfill": "tagfill",
    "user-tags": "User tags only",
    "text-match": "Text match alone",
    "chance": "Random order",
}
_WAY = Column("way", "Searching with", "text")
_MEASURES = (
    Column("queries", "Searches", "count"),
    Column("map", "mAP", meaning="How near the top the right photos rank. 100% if all come first."),
    Column("ndcg_at_10", "nDCG at 10", meaning="The first ten results, against the best ten."),
    *(Column(f"precision_at_{depth}", f"P at {depth}") for depth in DEPTHS),
)
_RELIABILITY = (
    Column("confidence", "Confidence"),
    Column("right", "Photos with the tag"),
    Column("results", "Results", "count"),
)


@page_with_tables(blueprint, "/evaluation/runs/<run_id>/search", "retrieval.html")
def retrieval(run_id: str) -> Data:
    photos, words = parameters.choice("photos", [*STATES]), parameters.number("words", 1, 2) or 1
    rows = [
        vars(row) | {"way": _SYSTEMS[row.system]}
        for row in _requested_figures(run_id).retrieval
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
    note = (
        "“User tags only” is what a photo manager finds. “Text match alone” compares words with "
        "pictures, and learns nothing. “P at 5” is the share of the first five that are right."
    )
    tables = {
        "curves": PageTable(
            "Precision against recall",
            [_WAY, RECALL, PRECISION],
            curves,
            [Chart("recall", ["precision"], "way")],
            "Scrolling on finds more right photos, and more wrong ones.",
        ),
        "depths": PageTable(
            "The first results",
            [_WAY, Column("depth", "Results looked at", "count"), PRECISION],
            depths,
            [Chart("depth", ["precision"], "way")],
            "Precision must fall once a tag’s photos have all been shown.",
        ),
        "retrieval": PageTable("The measures", [_WAY, *_MEASURES], rows, note=note),
    }
    shown = {"photos": photos, "words": words, "systems": {row["system"]: row for row in rows}}
    return {"run": runs.summary(run_id), **requested_kind(run_id), **shown, "tables": tables}


@page_with_tables(blueprint, "/evaluation/runs/<run_id>/cut", "cut.html")
def cut(run_id: str) -> Data:
    validation, current = _requested_figures(run_id).validation, library.cut
    data = {"run": runs.summary(run_id), "cut": current, "validation": validation, "tables": {}}
    data |= requested_kind(run_id)
    if validation is None:
        return data
    cuts = PageTable(
        "What each cut gives",
        [Column("cut", "Cut"), *AT_A_CUT],
        [vars(row) | {"name": f"Cut {row.cut:.0%}"} for row in validation.cuts],
        [
            Chart("recall", ["precision"], title="Precision against recall"),
            Chart("cut", ["tags_per_photo"], title="Tags per photo"),
        ],
    )
    reliability = PageTable(
        "What a confidence means",
        _RELIABILITY,
        list(map(vars, validation.reliability)),
        [Chart("confidence", ["right"], diagonal="Confidence taken literally")],
        "Of the results with each confidence, the share that had the tag, with its 95% interval. "
        "Tags that nobody typed pull the line down.",
    )
    nearest = min(validation.cuts, key=lambda row: abs(row.cut - current))
    return data | {"nearest": nearest, "tables": {"cuts": cuts, "reliability": reliability}}


@action(blueprint, "/evaluation/cut")
def set_cut() -> Done:
    if (chosen := parameters.number("cut", 0.01, 1.0)) is None:
        raise BadRequest("The cut is missing.")
    before, library.cut = library.cut, chosen
    return Done(f"The cut is now {chosen:.0%}. It was {before:.0%}.", data={"cut": chosen})


def _requested_figures(run_id: str) -> SearchFigures:
    """Return the run's figures of search, for the requested kind of tag or for all."""
    if (search := runs.get(run_id).search) is None:
        raise NotFoundError("This run did not measure search. Run tagfill's own method for that.")
    return search.kinds.get(requested_kind(run_id)["kind"], search)
