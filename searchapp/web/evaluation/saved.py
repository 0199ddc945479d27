"""Saved runs as the pages need them. A run never changes, so each is read from disk once."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePath
from typing import cast

from flask import current_app
from werkzeug.local import LocalProxy

from indexer.errors import NotFoundError
from indexer.evaluation.runs import Run, Runs
from indexer.evaluation.studies.catalogue import STUDIES
from searchapp.web.describe import Plain
from searchapp.web.evaluation.columns import FIGURES, when


class SavedRuns:
    def __init__(self, library_root: Path) -> None:
        files = Runs(library_root)
        self.ids = files.ids
        self.get = lru_cache(4)(files.get)
        self.summary = lru_cache(None)(self._summary)

    def summaries(self) -> list[Plain]:
        """Newest first, without any that are damaged."""
        found = []
        for run_id in self.ids():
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
            "results": [_figures(result) for result in run["results"]],
        }


runs = cast(SavedRuns, LocalProxy(lambda: current_app.extensions["saved runs"]))


def named_results(*summaries: Plain) -> list[Plain]:
    """The runs' results, each with a `label` and the `key` by which a comparison names it."""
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


def _figures(result: Plain) -> Plain:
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
