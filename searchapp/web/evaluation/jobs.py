"""Starting a run from the page, following it and cancelling it."""

from typing import cast

from flask import Blueprint, current_app
from werkzeug.local import LocalProxy

from indexer.evaluation.protocols import GIVEN
from indexer.evaluation.runs import EvaluationRequest
from indexer.evaluation.studies import STUDIES
from indexer.progress import Progress
from searchapp.job import Job
from searchapp.web import parameters
from searchapp.web.evaluation.process import evaluate_apart
from searchapp.web.evaluation.saved import runs
from searchapp.web.services import library
from searchapp.web.twins import Data, Done, action, page

blueprint = Blueprint("jobs", __name__)

job = cast(Job, LocalProxy(lambda: current_app.extensions["evaluation job"]))


def choices() -> dict[str, dict[str, str]]:
    """Return the methods and studies that can run on this library, with their titles."""
    return {
        "methods": library.evaluation_methods(),
        "studies": {n: study.title for n, study in STUDIES.items() if not study.needs_other_photos},
    }


@action(blueprint, "/evaluation/runs")
def start() -> Done:
    root, request = library.root, _request()

    def work(progress: Progress) -> dict[str, str]:
        return {"run": f"/evaluation/runs/{evaluate_apart(root, request, progress)}"}

    job.start(work)
    return Done("", location="/evaluation/job")


def _request() -> EvaluationRequest:
    if earlier := parameters.text("again"):
        return runs.get(earlier).request
    possible = choices()
    method = parameters.choice("method", [*possible["methods"], "all"])
    study = parameters.choice("study", ["", *possible["studies"]]) or None
    return EvaluationRequest(methods=[method], given=GIVEN, study=study)


@page(blueprint, "/evaluation/job", "evaluation/job.html")
def follow() -> Data:
    return {"job": job.status()}


@action(blueprint, "/evaluation/job/cancel")
def cancel() -> Done:
    job.cancel()
    return Done("", location="/evaluation/job")
