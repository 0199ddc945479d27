"""Saved runs as the pages need them. A run never changes, so each is read from disk once."""

from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path, PurePath
from typing import cast

from flask import current_app
from werkzeug.local import LocalProxy

from indexer.errors import NotFoundError
from indexer.evaluation.runs import Run, Runs
from indexer.evaluation.studies.catalogue import STUDIES
from searchapp.web import parameters
from searchapp.web.describe import Plain
from searchapp.web.evaluation.tables import Column
from searchapp.web.filters import date

FIGURES = (
    Column("precision", "Precision"),
    Column("recall", "Recall"),
    Column("f1", "F1"),
    Column("n_plus", "N+", "number"),
    Column("rate_plus", "Rate+"),
    Column("map", "mAP"),
)


class SavedRuns:
    def __init__(self, library_root: Path) -> None:
        self._runs = Runs(library_root)
        self.get = lru_cache(4)(self._runs.get)
        self.summary = lru_cache(None)(self._summary)

    def summaries(self) -> list[Plain]:
        """Newest first, without any that are damaged."""
        found = []
        for run_id in self._runs.ids():
            with suppress(NotFoundError):
                found.append(self.summary(run_id))
        return found

    def leading(self) -> Plain | None:
        """The newest run with figures, preferring the owner's photos, then one that searched."""
        return max(
            self.summaries(),
            key=lambda run: (bool(run["results"]), run["own"], run["searched"]),
            default=None,
        )

    def _summary(self, run_id: str) -> Plain:
        run = self.get(run_id)
        file = run["dataset"]["file"]
        return {
            "id": run_id,
            "address": f"/evaluation/runs/{run_id}",
            "created": run["created"],
            "own": file is None,
            "photos": "/".join(PurePath(file).parts[-2:]) if file else "Your library",
            "dataset": run["dataset"],
            "features": run["features"],
            "study": study.title if (study := STUDIES.get(run["study"] or "")) else run["study"],
            "searched": search_of(run) is not None,
            "results": [figures(result) for result in run["results"]],
        }


runs = cast(SavedRuns, LocalProxy(lambda: current_app.extensions["saved runs"]))


def figures(result: Plain) -> Plain:
    """A result as a table's row."""
    return {
        key: result[key] for key in ("method", "given", *(column.key for column in FIGURES))
    } | {f"{key}_interval": interval for key, interval in result["intervals"].items()}


def search_of(run: Run) -> Plain | None:
    return next((result["search"] for result in run["results"] if "search" in result), None)


def required_search(run_id: str) -> Plain:
    if (search := search_of(runs.get(run_id))) is None:
        raise NotFoundError("This run did not measure search. Run tagfill's own method for that.")
    return search


def chosen_result(run: Run) -> int:
    """The number in the `result` parameter; by default that of the result with most to show."""
    if not (results := run["results"]):
        raise NotFoundError("This run is a study, which has no figures for each tag.")
    if (number := parameters.number("result", 0, len(results) - 1)) is not None:
        return number
    return max(range(len(results)), key=lambda n: ("search" in results[n], -results[n]["given"]))


def when(created: str) -> str:
    """A moment in this computer's time zone."""
    return date(datetime.fromisoformat(created).astimezone().isoformat(), time=True)
