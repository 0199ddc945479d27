"""The first page of a run: what search gains in plain words, then the papers' figures."""

from flask import Blueprint

from indexer.evaluation.methods import METHODS
from indexer.evaluation.published import COREL5K
from indexer.evaluation.results import SearchFigures
from indexer.evaluation.split import FEWEST_TAGGED
from searchapp.web.describe import Plain
from searchapp.web.evaluation import spot_checks, studies
from searchapp.web.evaluation.charts import Chart
from searchapp.web.evaluation.columns import FIGURES, Column
from searchapp.web.evaluation.jobs import job
from searchapp.web.evaluation.saved import KINDS, runs
from searchapp.web.evaluation.tables import PageTable, page_with_tables
from searchapp.web.evaluation.tags import needing_examples
from searchapp.web.services import library
from searchapp.web.twins import Data

blueprint = Blueprint("overview", __name__)

_METHOD = Column("title", "Method", "text")


@page_with_tables(blueprint, "/evaluation", "overview.html")
def latest() -> Data:
    if (best := runs.leading()) is None:
        return {"run": None, "job": job.status(), "fewest_tagged": FEWEST_TAGGED, "tables": {}}
    return overview(best["id"])


@page_with_tables(blueprint, "/evaluation/runs/<run_id>", "overview.html")
def overview(run_id: str) -> Data:
    run, summary = runs.get(run_id), runs.summary(run_id)
    search = run.search
    tables = {table.name: studies.table(table) for table in run.tables}
    if search and search.kinds:
        tables["kinds"] = _by_kind(search, summary["address"])
    if summary["results"]:
        tables["figures"] = _figures(summary)
        if run.dataset.corel5k:
            tables["published"] = _published(summary)
    own = search if summary["own"] else None
    return {
        "run": summary,
        "job": job.status(),
        "cut": library.cut,
        "overview": search and search.overview,
        "spot_check": spot_checks.pooled(own.overview.cut) if own else None,
        "needing_examples": needing_examples(run) if own else [],
        "study": run.study and studies.about(run),
        "tables": tables,
    }


def _by_kind(search: SearchFigures, address: str) -> PageTable:
    rows = [
        vars(figures.overview)
        | {
            "kind": kind,
            "title": KINDS[kind],
            "title_link": f"{address}/tags?kind={kind}",
            "protocol": "Single photos" if figures.within_shoots else "Whole shoots",
        }
        for kind, figures in search.kinds.items()
    ]
    columns = [
        Column("title", "Kind", "text"),
        Column("precision", "Precision"),
        Column("recall", "Recall"),
        Column("found", "Tags given", "count"),
        Column("tags_per_photo", "Per photo", "number"),
        Column("protocol", "Held out", "text"),
    ]
    note = (
        "Subjects and people are tested on shoots that tagfill has not learnt from. Places and "
        "occasions are tested on single photos, with the rest of their shoots still tagged."
    )
    return PageTable("Each kind of tag", columns, rows, note=note)


def _titled(result: Plain) -> Plain:
    method = METHODS.get(result["method"])
    title = method.title if method else result["method"]
    return result | {"title": title, "protocol": f"Given {result['given']}"}


def _figures(summary: Plain) -> PageTable:
    rows = [
        _titled(result) | {"protocol_link": f"{summary['address']}/tags?result={number}"}
        for number, result in enumerate(summary["results"])
    ]
    columns = [_METHOD, Column("protocol", "Protocol", "text"), *FIGURES]
    charts = [
        Chart(f"{name} by method", "title", [key], "protocol", "bar")
        for key, name in (("f1", "F1"), ("map", "mAP"))
        if len({row["method"] for row in rows}) > 1
    ]
    note = (
        "These compare methods as the papers do, not what you see: each held-out photo is filled "
        "up to five tags, however unsure the method is, and tags of every kind count alike."
    )
    return PageTable("The papers’ measures", columns, rows, charts, note)


def _published(summary: Plain) -> PageTable:
    """List our figures among the papers', by protocol and in order of F1."""
    ours: list[Plain] = [
        row | {"title": f"{row['title']} (this run)", "source": "This run", "origin": "This run"}
        for row in map(_titled, summary["results"])
    ]
    protocols = {row["given"] for row in ours}
    theirs: list[Plain] = [
        {key: getattr(row, key, None) for key in ("given", "source", *(c.key for c in FIGURES))}
        | {"title": row.name, "protocol": f"Given {row.given}", "origin": "Published"}
        for row in COREL5K
        if row.given in protocols
    ]
    rows = ours + theirs
    rows.sort(key=lambda row: (row["given"], -row["f1"]))
    columns = [_METHOD, Column("protocol", "Protocol", "text"), Column("source", "Source", "text")]
    first = min(protocols)
    chart = Chart(f"F1, Given {first}", "title", ["f1"], "origin", "bar", only=("given", first))
    return PageTable(
        "Beside the published figures",
        [*columns, *FIGURES[:-1]],
        rows,
        [chart],
        "The same Corel5k photos, split and 260 words. The papers describe photos by classic "
        f"features; this run used “{summary['features']}”.",
    )
