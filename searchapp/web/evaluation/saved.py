"""Saved runs as the pages need them. A run never changes, so each is read from disk once."""

from contextlib import suppress
from functools import lru_cache
from pathlib import PurePath
from typing import cast

from flask import current_app
from werkzeug.local import LocalProxy

from indexer.errors import NotFoundError
from indexer.evaluation.methods import METHODS
from indexer.evaluation.runs import Run, SavedRuns
from indexer.evaluation.studies import STUDIES
from indexer.tagging.kinds import Kind
from searchapp.web import parameters
from searchapp.web.evaluation.tables import Column, when
from searchapp.web.twins import Data

KINDS = {
    Kind.SUBJECT: "Subjects",
    Kind.PLACE: "Places",
    Kind.OCCASION: "Occasions",
    Kind.PERSON: "People",
}
GIVEN_MEANS = "How many of a held-out photo’s tags are given to the method, which adds the rest."
FIGURES = (
    Column("precision", "Precision", meaning="Of the photos given a tag, the share that had it."),
    Column("recall", "Recall", meaning="Of the photos that had a tag, the share given it."),
    Column("f1", "F1", meaning="Precision and recall in one figure, which is low if either is."),
    Column("n_plus", "N+", "number", "How many tags were found on at least one photo."),
    Column("rate_plus", "Rate+", meaning="N+ as a share of all tags."),
    Column("map", "mAP", meaning="How near the top a tag’s photos rank. 100% if all come first."),
)


class RunCache:
    """Keeps the last few runs that were opened, and a summary of every run."""

    def __init__(self, saved: SavedRuns) -> None:
        self.ids = saved.ids
        self.get = lru_cache(4)(saved.get)
        self.summary = lru_cache(None)(lambda run_id: _summary(self.get(run_id)))

    def summaries(self) -> list[Data]:
        """Return them newest first, without any runs that are damaged."""
        found = []
        for run_id in self.ids():
            with suppress(NotFoundError):
                found.append(self.summary(run_id))
        return found

    def leading(self) -> Data | None:
        """Return the newest run with figures, preferring the library's, then one that searched."""
        return max(
            self.summaries(),
            key=lambda run: (bool(run["results"]), run["own"], run["searched"]),
            default=None,
        )


runs = cast(RunCache, LocalProxy(lambda: current_app.extensions["saved runs"]))


def requested_kind(run_id: str) -> Data:
    """Return the `kind` of tag that the page is limited to, if any, and the run's `kinds`."""
    search = runs.get(run_id).search
    kinds = {kind.value: KINDS[kind] for kind in (search.kinds if search else ())}
    kind = parameters.choice("kind", ["all", *kinds])
    return {"kind": kind, "kinds": {"all": "All"} | kinds}


def _summary(run: Run) -> Data:
    file, address = run.dataset.file, f"/evaluation/runs/{run.id}"
    photos = "/".join(PurePath(file).parts[-2:]) if file else "Your library"
    listed = [len(each.outcomes.paths) for each in run.results if each.search and each.outcomes]
    results = [
        {column.key: getattr(result, column.key) for column in FIGURES}
        | {f"{key}_interval": interval for key, interval in result.intervals.items()}
        | {
            "key": f"{run.id}:{number}",
            "method": result.method,
            "title": METHODS[result.method].title if result.method in METHODS else result.method,
            "given": result.given,
            "protocol": f"Given {result.given}",
            "protocol_link": f"{address}/tags?result={number}",
            "label": f"{result.method}, Given {result.given} · {photos}, {run.features} · "
            + when(run.created),
            "label_link": address,
        }
        for number, result in enumerate(run.results)
    ]
    return {
        "id": run.id,
        "version": run.version,
        "address": address,
        "created": run.created,
        "own": file is None,
        "photos": photos,
        "dataset": vars(run.dataset),
        "held_out": max(listed, default=run.dataset.test_photos),
        "features": run.features,
        "study": study.title if (study := STUDIES.get(run.study or "")) else run.study,
        "searched": run.search is not None,
        "results": results,
    }
