"""All runs over time, and any two of their results side by side."""

from flask import Blueprint
from werkzeug.exceptions import BadRequest

from indexer.evaluation.significance import ALPHA, differences, shared_words
from searchapp.web import parameters
from searchapp.web.describe import Plain
from searchapp.web.evaluation.jobs import choices, job
from searchapp.web.evaluation.saved import FIGURES, runs, when
from searchapp.web.evaluation.tables import Chart, Column, Table, page_with_tables
from searchapp.web.twins import Data

blueprint = Blueprint("compare", __name__)

_MEASURES = {"average_precision": "mAP", "precision": "Precision", "recall": "Recall"}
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
        "results": _results(summaries),
        "tables": {
            "progress": _over_time(summaries),
            "runs": Table("Saved runs", columns, [_listed(run) for run in summaries]),
        },
    }


@page_with_tables(blueprint, "/evaluation/compare", "compare.html")
def compare() -> Data:
    (a, first), (b, second) = _side("a"), _side("b")
    pairs = shared_words(first, second)
    tests = differences(pairs) if pairs else {}
    rows = [
        found._asdict()
        | {"measure": _MEASURES[name], "gap": found.first - found.second}
        | {"gap_interval": found.interval, "real": found.p is not None and found.p < ALPHA}
        for name, found in tests.items()
    ]
    words = [
        {"word": x["word"], "a": x["average_precision"], "b": y["average_precision"]}
        for x, y in pairs
    ]
    sides = [Column("side", "", "text"), Column("label", "Result", "text"), *FIGURES]
    test = [
        *(Column("measure", "Measure", "text"), Column("first", "A"), Column("second", "B")),
        *(Column("gap", "A − B (points)", "points"), Column("p", "p", "number")),
        *(Column("better", "Tags A wins", "count"), Column("worse", "Tags B wins", "count")),
    ]
    return {
        "a": a,
        "b": b,
        "results": _results(runs.summaries()),
        "words": len(pairs),
        "same_photos": a["dataset"] == b["dataset"] and a["given"] == b["given"],
        "tables": {
            "sides": Table("Side by side", sides, [a, b]),
            "test": Table("Is the difference real?", test, rows),
            "words": Table(
                "Tag by tag",
                [Column("word", "Tag", "text"), Column("a", "AP in A"), Column("b", "AP in B")],
                sorted(words, key=lambda word: word["b"] - word["a"]),
                [Chart("Tag by tag", "b", ["a"], kind="scatter", diagonal="A tie", name="word")],
                "Each point is a tag’s average precision. A ranks those above the line better.",
            ),
        },
    }


def _results(summaries: list[Plain]) -> list[Plain]:
    return [_named(run, number) for run in summaries for number in range(len(run["results"]))]


def _named(run: Plain, number: int) -> Plain:
    result = run["results"][number]
    what = f"{result['method']}, Given {result['given']}"
    label = f"{what} · {run['photos']}, {run['features']} · {when(run['created'])}"
    return result | {"key": f"{run['id']}:{number}", "label": label, "label_link": run["address"]}


def _side(name: str) -> tuple[Plain, Plain]:
    """The row and the whole result that a parameter names as `RUN` or `RUN:NUMBER`."""
    run_id, _, number = parameters.required(name).partition(":")
    summary, results = runs.summary(run_id), runs.get(run_id)["results"]
    if (number := number or "0") not in map(str, range(len(results))):
        raise BadRequest(f"The run that {name} names has no such result.")
    row = _named(summary, int(number)) | {"side": name.upper(), "dataset": summary["dataset"]}
    return row, results[int(number)]


def _listed(run: Plain) -> Plain:
    methods = list(dict.fromkeys(result["method"] for result in run["results"]))
    what = ", ".join(methods) if len(methods) < 4 else f"{len(methods)} methods"
    first = run["results"][0] if len(methods) == 1 else {}
    return run | first | {"what": what or run["study"], "created_link": run["address"]}


def _over_time(summaries: list[Plain]) -> Table:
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
    return Table(
        "Does teaching help?",
        columns,
        [row | {"number": n, "name": when(row["created"])} for n, row in enumerate(rows, 1)],
        [Chart("Does teaching help?", "number", ["map", "f1"], y_label="Score", name="name")],
        "tagfill on your library, run after run. Adding rare or hard tags can lower the average "
        "even as the older ones improve: compare two runs to see those alone.",
    )
