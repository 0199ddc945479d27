"""All runs, the library's figures over time, and any two results compared."""

from flask import Blueprint
from werkzeug.exceptions import BadRequest

from indexer.evaluation.results import MethodResult
from searchapp.web import parameters
from searchapp.web.evaluation.jobs import choices, job
from searchapp.web.evaluation.saved import FIGURES, runs
from searchapp.web.evaluation.tables import Chart, Column, PageTable, page_with_tables, when
from searchapp.web.twins import Data

blueprint = Blueprint("history", __name__)

_RUN = Column("created", "Run", "time")
_F1_AND_MAP = Column("f1", "F1"), Column("map", "mAP")
_RUNS = (
    _RUN,
    Column("photos", "Photos", "text"),
    Column("what", "Method or study", "text"),
    Column("features", "Features", "text"),
    *_F1_AND_MAP,
)
_OVER_TIME = (
    Column("number", "Run number", "count"),
    _RUN,
    Column("test_photos", "Held-out photos", "count"),
    Column("test_words", "Tags", "count"),
    *_F1_AND_MAP,
)
_SIDES = (Column("side", "Side", "text"), Column("label", "Result", "text"), *FIGURES)
_MEASURES = {"average_precision": "mAP", "precision": "Precision", "recall": "Recall"}
_TEST = (
    Column("measure", "Measure", "text"),
    Column("first", "A"),
    Column("second", "B"),
    Column("gap", "A − B (points)", "points"),
    Column("p", "p", "number", "How often equal methods show such a gap. Under 0.05 is real."),
    Column("better", "Tags A wins", "count"),
    Column("worse", "Tags B wins", "count"),
)


@page_with_tables(blueprint, "/evaluation/runs", "runs.html")
def history() -> Data:
    summaries = runs.summaries()
    own = [
        result | {"created": run["created"], "created_link": run["address"], **run["dataset"]}
        for run in reversed(summaries)
        for result in run["results"]
        if run["own"] and (result["method"], result["given"]) == ("tagfill", 0)
    ]
    progress = PageTable(
        "Does teaching help?",
        _OVER_TIME,
        [row | {"number": n, "name": when(row["created"])} for n, row in enumerate(own, 1)],
        [Chart("number", ["map", "f1"], y_label="Score")],
        "tagfill on your library, run after run. Adding rare or hard tags can lower the average "
        "even as the older ones improve: compare two runs to see those alone.",
    )
    tables = {"progress": progress, "runs": PageTable("Saved runs", _RUNS, [*map(_row, summaries)])}
    return {"job": job.status(), "choices": choices(), "results": _results(), "tables": tables}


@page_with_tables(blueprint, "/evaluation/compare", "compare.html")
def compare() -> Data:
    (a, first), (b, second) = _side("a"), _side("b")
    tests = [
        found._asdict()
        | {"measure": _MEASURES[name], "real": found.significant}
        | {"gap": found.first - found.second, "gap_interval": found.interval}
        for name, found in first.compare(second).items()
    ]
    words: list[Data] = [
        {"word": x.word, "name": x.word, "a": x.average_precision, "b": y.average_precision}
        for x, y in first.shared_words(second)
    ]
    note = "A paired t-test over the tags that both have, so the means can differ from those above."
    tables = {
        "sides": PageTable("Side by side", _SIDES, [a, b]),
        "test": PageTable("Is the difference real?", _TEST, tests, note=note),
        "words": PageTable(
            "Tag by tag",
            [Column("word", "Tag", "tag"), Column("a", "AP in A"), Column("b", "AP in B")],
            sorted(words, key=lambda row: row["b"] - row["a"]),
            [Chart("b", ["a"], kind="scatter", diagonal="A tie")],
            "Each point is a tag’s average precision. A ranks those above the line better.",
        ),
    }
    same = a["dataset"] == b["dataset"] and a["given"] == b["given"]
    sides = {"a": a, "b": b, "words": len(words), "same_photos": same}
    return sides | {"results": _results(), "tables": tables}


def _results() -> list[Data]:
    return [result for run in runs.summaries() for result in run["results"]]


def _row(run: Data) -> Data:
    methods = list(dict.fromkeys(result["method"] for result in run["results"]))
    what = ", ".join(methods) if len(methods) < 4 else f"{len(methods)} methods"
    first = run["results"][0] if len(methods) == 1 else {}
    return run | first | {"what": what or run["study"], "created_link": run["address"]}


def _side(name: str) -> tuple[Data, MethodResult]:
    """Return the row and the whole result that a parameter names as `RUN` or `RUN:NUMBER`."""
    run_id, _, number = parameters.required(name).partition(":")
    summary, results = runs.summary(run_id), runs.get(run_id).results
    if (number := number or "0") not in map(str, range(len(results))):
        raise BadRequest(f"The run that {name} names has no such result.")
    row = summary["results"][int(number)] | {"side": name.upper(), "dataset": summary["dataset"]}
    return row, results[int(number)]
