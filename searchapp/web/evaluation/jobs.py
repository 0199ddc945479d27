"""Starting a run from the page, following it and cancelling it."""

import logging
import threading
from typing import cast

from flask import Blueprint, current_app
from werkzeug.exceptions import Conflict
from werkzeug.local import LocalProxy

from indexer.errors import TagfillError
from indexer.evaluation.evaluate import Request, evaluate
from indexer.evaluation.methods import METHODS, possible_with
from indexer.evaluation.protocols import GIVEN
from indexer.evaluation.studies.catalogue import STUDIES
from indexer.library.library import Library
from indexer.progress import Cancelled, Progress
from searchapp.query.tag_search import TagSearch
from searchapp.web import describe, parameters
from searchapp.web.services import library
from searchapp.web.twins import Data, Done, action, page

blueprint = Blueprint("jobs", __name__)

_logger = logging.getLogger(__name__)


class Job:
    """One run at a time, on a thread of its own."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._lock = threading.Lock()
        self._progress = Progress()
        self._status: describe.Plain = {"state": "idle"}

    @property
    def running(self) -> bool:
        return self._status["state"] in ("running", "cancelling")

    def status(self) -> describe.Plain:
        stage = describe.stage(self._progress.stage) if self.running else None
        return {"running": self.running, "stage": stage, "run": None, "error": None} | self._status

    def start(self, request: Request) -> None:
        with self._lock:
            if self.running:
                raise Conflict("A run is already under way. Wait for it, or cancel it.")
            self._progress, self._status = Progress(), {"state": "running"}
        threading.Thread(target=self._run, args=(request,), daemon=True).start()

    def cancel(self) -> None:
        with self._lock:
            if self.running:
                self._progress.cancel()
                self._status = {"state": "cancelling"}

    def _run(self, request: Request) -> None:
        try:
            run = evaluate(self._library, request, self._progress, TagSearch.open)
            status = {"state": "done", "run": f"/evaluation/runs/{run['id']}"}
        except Cancelled:
            status = {"state": "cancelled"}
        except (TagfillError, OSError) as error:
            status = {"state": "failed", "error": str(error)}
        except Exception as error:
            _logger.exception("Evaluation failed")
            status = {"state": "failed", "error": f"Something went wrong: {error!r}"}
        with self._lock:
            self._status = status


job = cast(Job, LocalProxy(lambda: current_app.extensions["evaluation job"]))


def choices() -> dict[str, dict[str, str]]:
    """The methods and studies that can run on this library, with their titles."""
    return {
        "methods": {name: METHODS[name].title for name in possible_with(library.groups())},
        "studies": {n: study.title for n, study in STUDIES.items() if not study.needs_other_photos},
    }


@action(blueprint, "/evaluation/runs")
def start() -> Done:
    possible = choices()
    method = parameters.choice("method", [*possible["methods"], "all"])
    study = parameters.choice("study", ["", *possible["studies"]]) or None
    job.start(Request(methods=[method], given=GIVEN, study=study))
    return Done("", location="/evaluation/job")


@page(blueprint, "/evaluation/job", "evaluation/job.html")
def follow() -> Data:
    return {"job": job.status()}


@action(blueprint, "/evaluation/job/cancel")
def cancel() -> Done:
    job.cancel()
    return Done("", location="/evaluation/job")
