"""The first page of a run: what search gains in plain words, then the papers' figures."""

from flask import Blueprint

from indexer.evaluation.published import COREL5K
from indexer.evaluation.results import SearchFigures
from indexer.evaluation.split import MIN_TAGGED
from searchapp.web.evaluation import spot_checks, studies
from searchapp.web.evaluation.jobs import job
from searchapp.web.evaluation.saved import FIGURES, GIVEN_MEANS, KINDS, runs
from searchapp.web.evaluation.search import AT_A_CUT
from searchapp.web.evaluation.tables import Chart, Column, PageTable, page_with_tables
from searchapp.web.evaluation.tags import needing_examples
from searchapp.web.services import library
from searchapp.web.twins import Data

blueprint = Blueprint("overview", __name__)

_METHOD = Column("title", "Method", "text"), Column("protocol", "Protocol", "text", GIVEN_MEANS)


@page_with_tables(blueprint, "/evaluation", "overview.html")
def latest() -> Data:
    if (best := runs.leading()) is None:
        return {"run": None, "job": job.status(), "fewest_tagged": MIN_TAGGED, "tables": {}}
    return overview(best["id"])


@page_with_tables(blueprint, "/evaluation/runs/<run_id>", "overview.html")
def overview(run_id: str) -> Data:
    run, summary = runs.get(run_id), runs.summary(run_id)
    search = run.search
    tables = {table.name: studies.table(table) for table in run.tables}
    if search and search.kinds:
        tables["kinds"] = _by_kind(search, summary["address"])
    if summary["results"]:
        tables["figures"] = _figures(summary["results"])
        if run.dataset.corel5k:
            tables["published"] = _published(summary["results"], run.features)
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
            # With no search to try, no held-out photo had a tag of this kind to find.
            "recall": figures.overview.recall if figures.retrieval else None,
            "title": KINDS[kind],
            "title_link": f"{address}/tags?kind={kind}",
            "protocol": "Single photos" if figures.within_shoots else "Whole shoots",
        }
        for kind, figures in search.kinds.items()
    ]
    columns = [Column("title", "Kind", "text"), *AT_A_CUT, Column("protocol", "Held out", "text")]
    note = (
        "Subjects and people are tested on shoots that tagfill has not learnt from. Places and "
        "occasions are tested on single photos, with the rest of their shoots still tagged."
    )
    return PageTable("Each kind of tag", columns, rows, note=note)


def _figures(rows: list[Data]) -> PageTable:
    charts = [
        Chart("title", [key], "protocol", "bar", f"{name} by method")
        for key, name in (("f1", "F1"), ("map", "mAP"))
        if len({row["method"] for row in rows}) > 1
    ]
    note = (
        "These compare methods as the papers do, not what you see: each held-out photo is filled "
        "up to five tags, however unsure the method is, and every tag counts alike, however rare."
    )
    return PageTable("The papers’ measures", [*_METHOD, *FIGURES], rows, charts, note)


def _published(results: list[Data], features: str) -> PageTable:
    """List our figures among the papers', by protocol and in order of F1."""
    ours: list[Data] = [
        row | {"title": f"{row['title']} (this run)", "source": "This run", "origin": "This run"}
        for row in results
    ]
    protocols = sorted({row["given"] for row in ours})
    theirs: list[Data] = [
        row._asdict()
        | {"f1": row.f1, "title": row.name, "protocol": f"Given {row.given}", "origin": "Published"}
        for row in COREL5K
        if row.given in protocols
    ]
    first = protocols[0]
    return PageTable(
        "Beside the published figures",
        [*_METHOD, Column("source", "Source", "text"), *FIGURES[:-1]],
        sorted(ours + theirs, key=lambda row: (row["given"], -row["f1"])),
        [Chart("title", ["f1"], "origin", "bar", f"F1, Given {first}", only=("given", first))],
        "The same Corel5k photos, split and 260 words. The papers describe photos by classic "
        f"features; this run used “{features}”.",
    )
