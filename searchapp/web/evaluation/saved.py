"""Saved runs as the pages need them. A run never changes, so each is read from disk once."""

from contextlib import suppress
from functools import lru_cache
from pathlib import PurePath
from typing import cast

from flask import current_app
from werkzeug.local import LocalProxy

from indexer.errors import NotFoundError
from indexer.evaluation.results import MethodResult, SearchFigures
from indexer.evaluation.runs import Run, SavedRuns
from indexer.evaluation.studies import STUDIES
from indexer.tagging.kinds import Kind
from searchapp.web import parameters
from searchapp.web.describe import Plain
from searchapp.web.evaluation.columns import FIGURES, when

KINDS = {
    Kind.SUBJECT: "Subjects",
    Kind.PLACE: "Places",
    Kind.OCCASION: "Occasions",
    Kind.PERSON: "People",
}


class RunCache:
    """Keeps the last few runs that were opened, and a summary of every run."""

    def __init__(self, saved: SavedRuns) -> None:
        self.ids = saved.ids
        self.get = lru_cache(4)(saved.get)
        self.summary = lru_cache(None)(lambda run_id: _summary(self.get(run_id)))

    def summaries(self) -> list[Plain]:
        """Return them newest first, without any runs that are damaged."""
        found = []
        for run_id in self.ids():
            with suppress(NotFoundError):
                found.append(self.summary(run_id))
        return found

    def leading(self) -> Plain | None:
        """Return the newest run with figures, preferring the library's, then one that searched."""
        return max(
            self.summaries(),
            key=lambda run: (bool(run["results"]), run["own"], run["searched"]),
            default=None,
        )


runs = cast(RunCache, LocalProxy(lambda: current_app.extensions["saved runs"]))


def named_results(*summaries: Plain) -> list[Plain]:
    """Return the runs' results, each with a `label` and the `key` that a comparison names it by."""
    return [
        {
            **result,
            "key": f"{run['id']}:{number}",
            "label": f"{result['method']}, Given {result['given']} · "
            f"{run['photos']}, {run['features']} · {when(run['created'])}",
            "label_link": run["address"],
        }
        for run in summaries
        for number, result in enumerate(run["results"])
    ]


def requested_kind(run_id: str) -> Plain:
    """Return the `kind` of tag that the page is limited to, if any, and the run's `kinds`."""
    search = runs.get(run_id).search
    kinds = {kind.value: KINDS[kind] for kind in (search.kinds if search else ())}
    kind = parameters.choice("kind", ["all", *kinds])
    return {"kind": kind, "kinds": {"all": "All"} | kinds}


def requested_search(run_id: str) -> SearchFigures:
    """Return the run's figures of search, for the requested kind of tag or for all."""
    if (search := runs.get(run_id).search) is None:
        raise NotFoundError("This run did not measure search. Run tagfill's own method for that.")
    return search.kinds.get(requested_kind(run_id)["kind"], search)


def _summary(run: Run) -> Plain:
    file = run.dataset.file
    listed = [
        len(result.outcomes.paths) for result in run.results if result.search and result.outcomes
    ]
    return {
        "id": run.id,
        "version": run.version,
        "address": f"/evaluation/runs/{run.id}",
        "created": run.created,
        "own": file is None,
        "photos": "/".join(PurePath(file).parts[-2:]) if file else "Your library",
        "dataset": vars(run.dataset),
        "held_out": max(listed, default=run.dataset.test_photos),
        "features": run.features,
        "study": study.title if (study := STUDIES.get(run.study or "")) else run.study,
        "searched": run.search is not None,
        "results": list(map(_row, run.results)),
    }


def _row(result: MethodResult) -> Plain:
    keys = "method", "given", *(column.key for column in FIGURES)
    intervals = {f"{key}_interval": interval for key, interval in result.intervals.items()}
    return {key: getattr(result, key) for key in keys} | intervals
