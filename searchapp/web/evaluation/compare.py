"""Any two results side by side, and whether they really differ."""

from flask import Blueprint
from werkzeug.exceptions import BadRequest

from indexer.evaluation.results import MethodResult, WordFigures
from indexer.evaluation.significance import Difference
from searchapp.web import parameters
from searchapp.web.describe import Plain
from searchapp.web.evaluation.charts import Chart
from searchapp.web.evaluation.columns import FIGURES, Column
from searchapp.web.evaluation.saved import named_results, runs
from searchapp.web.evaluation.tables import PageTable, page_with_tables
from searchapp.web.twins import Data

blueprint = Blueprint("compare", __name__)

_MEASURES = {"average_precision": "mAP", "precision": "Precision", "recall": "Recall"}
_SIDES = (Column("side", "Side", "text"), Column("label", "Result", "text"), *FIGURES)
_TEST = (
    Column("measure", "Measure", "text"),
    Column("first", "A"),
    Column("second", "B"),
    Column("gap", "A − B (points)", "points"),
    Column("p", "p", "number"),
    Column("better", "Tags A wins", "count"),
    Column("worse", "Tags B wins", "count"),
)


@page_with_tables(blueprint, "/evaluation/compare", "compare.html")
def compare() -> Data:
    (a, first), (b, second) = _side("a"), _side("b")
    pairs = first.shared_words(second)
    return {
        "a": a,
        "b": b,
        "results": named_results(*runs.summaries()),
        "words": len(pairs),
        "same_photos": a["dataset"] == b["dataset"] and a["given"] == b["given"],
        "tables": {
            "sides": PageTable("Side by side", _SIDES, [a, b]),
            "test": _tests(first.compare(second)),
            "words": _tag_by_tag(pairs),
        },
    }


def _side(name: str) -> tuple[Plain, MethodResult]:
    """Return the row and the whole result that a parameter names as `RUN` or `RUN:NUMBER`."""
    run_id, _, number = parameters.required(name).partition(":")
    summary, results = runs.summary(run_id), runs.get(run_id).results
    if (number := number or "0") not in map(str, range(len(results))):
        raise BadRequest(f"The run that {name} names has no such result.")
    row = named_results(summary)[int(number)] | {
        "side": name.upper(),
        "dataset": summary["dataset"],
    }
    return row, results[int(number)]


def _tests(differences: dict[str, Difference]) -> PageTable:
    rows = [
        {
            **found._asdict(),
            "measure": _MEASURES[name],
            "gap": found.first - found.second,
            "gap_interval": found.interval,
            "real": found.significant,
        }
        for name, found in differences.items()
    ]
    note = "Each tag that both have counts once, so the means can differ a little from those above."
    return PageTable("Is the difference real?", _TEST, rows, note=note)


def _tag_by_tag(pairs: list[tuple[WordFigures, WordFigures]]) -> PageTable:
    rows: list[Plain] = [
        {"word": a.word, "a": a.average_precision, "b": b.average_precision} for a, b in pairs
    ]
    return PageTable(
        "Tag by tag",
        [Column("word", "Tag", "text"), Column("a", "AP in A"), Column("b", "AP in B")],
        sorted(rows, key=lambda row: row["b"] - row["a"]),
        [Chart("Tag by tag", "b", ["a"], kind="scatter", diagonal="A tie", name="word")],
        "Each point is a tag’s average precision. A ranks those above the line better.",
    )
