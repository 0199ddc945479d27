"""Starting a run from the page, following it and cancelling it."""

from typing import cast

from flask import Blueprint, current_app
from werkzeug.local import LocalProxy

from indexer.evaluation.evaluate import Request, evaluate
from indexer.evaluation.methods import METHODS, possible_with
from indexer.evaluation.protocols import GIVEN
from indexer.evaluation.studies.catalogue import STUDIES
from indexer.progress import Progress
from searchapp.query.tag_search import TagSearch
from searchapp.web import parameters
from searchapp.web.job import Job
from searchapp.web.services import library, services
from searchapp.web.twins import Data, Done, action, page

blueprint = Blueprint("jobs", __name__)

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
    request, measured = Request(methods=[method], given=GIVEN, study=study), services().library

    def work(progress: Progress) -> dict[str, str]:
        run = evaluate(measured, request, progress, TagSearch.open)
        return {"run": f"/evaluation/runs/{run['id']}"}

    job.start(work)
    return Done("", location="/evaluation/job")


@page(blueprint, "/evaluation/job", "evaluation/job.html")
def follow() -> Data:
    return {"job": job.status()}


@action(blueprint, "/evaluation/job/cancel")
def cancel() -> Done:
    job.cancel()
    return Done("", location="/evaluation/job")
