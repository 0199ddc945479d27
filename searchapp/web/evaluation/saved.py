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
from searchapp.web.describe import Plain
from searchapp.web.evaluation.columns import FIGURES, when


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


def required_search(run_id: str) -> SearchFigures:
    if (search := runs.get(run_id).search) is None:
        raise NotFoundError("This run did not measure search. Run tagfill's own method for that.")
    return search


def _summary(run: Run) -> Plain:
    file = run.dataset.file
    return {
        "id": run.id,
        "version": run.version,
        "address": f"/evaluation/runs/{run.id}",
        "created": run.created,
        "own": file is None,
        "photos": "/".join(PurePath(file).parts[-2:]) if file else "Your library",
        "dataset": vars(run.dataset),
        "features": run.features,
        "study": study.title if (study := STUDIES.get(run.study or "")) else run.study,
        "searched": run.search is not None,
        "results": list(map(_row, run.results)),
    }


def _row(result: MethodResult) -> Plain:
    keys = "method", "given", *(column.key for column in FIGURES)
    intervals = {f"{key}_interval": interval for key, interval in result.intervals.items()}
    return {key: getattr(result, key) for key in keys} | intervals
