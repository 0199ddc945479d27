"""Starting a run from the page, following it and cancelling it."""

from typing import cast

from flask import Blueprint, current_app
from werkzeug.local import LocalProxy

from indexer.evaluation.evaluate import Request
from indexer.evaluation.methods import METHODS, possible_with
from indexer.evaluation.protocols import GIVEN
from indexer.evaluation.studies.catalogue import STUDIES
from indexer.progress import Progress
from searchapp.web import parameters
from searchapp.web.evaluation.process import evaluate_apart
from searchapp.web.job import Job
from searchapp.web.services import storage
from searchapp.web.twins import Data, Done, action, page

blueprint = Blueprint("jobs", __name__)

job = cast(Job, LocalProxy(lambda: current_app.extensions["evaluation job"]))


def choices() -> dict[str, dict[str, str]]:
    """The methods and studies that can run on this library, with their titles."""
    return {
        "methods": {name: METHODS[name].title for name in possible_with(storage.groups())},
        "studies": {n: study.title for n, study in STUDIES.items() if not study.needs_other_photos},
    }


@action(blueprint, "/evaluation/runs")
def start() -> Done:
    possible = choices()
    method = parameters.choice("method", [*possible["methods"], "all"])
    study = parameters.choice("study", ["", *possible["studies"]]) or None
    root, request = storage.root, Request(methods=[method], given=GIVEN, study=study)

    def work(progress: Progress) -> dict[str, str]:
        return {"run": f"/evaluation/runs/{evaluate_apart(root, request, progress)}"}

    job.start(work)
    return Done("", location="/evaluation/job")


@page(blueprint, "/evaluation/job", "evaluation/job.html")
def follow() -> Data:
    return {"job": job.status()}


@action(blueprint, "/evaluation/job/cancel")
def cancel() -> Done:
    job.cancel()
    return Done("", location="/evaluation/job")
