"""Starting a run from the page, following it and cancelling it.

It has a process of its own, because a method can compute for minutes in calls that no thread can
interrupt. That also leaves the server's interpreter free, and gives the memory back.
"""

import multiprocessing
import os
import signal
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import cast

from flask import Blueprint, current_app
from werkzeug.local import LocalProxy

from indexer.api import Library
from indexer.errors import TagfillError
from indexer.evaluation.protocols import GIVEN
from indexer.evaluation.runs import EvaluationRequest
from indexer.evaluation.studies import STUDIES
from indexer.progress import Progress, Stage
from searchapp.job import Job
from searchapp.web import parameters
from searchapp.web.evaluation.saved import runs
from searchapp.web.services import library
from searchapp.web.twins import Data, Done, action, page

blueprint = Blueprint("jobs", __name__)

job = cast(Job, LocalProxy(lambda: current_app.extensions["evaluation job"]))

_REPORT_SECONDS = 0.1


def choices() -> dict[str, dict[str, str]]:
    """Return the methods and studies that can run on this library, with their titles."""
    studies = {name: study.title for name, study in STUDIES.items() if not study.needs_other_photos}
    return {"methods": library.evaluation_methods(), "studies": studies}


@action(blueprint, "/evaluation/runs")
def start() -> Done:
    if earlier := parameters.text("again"):
        request = runs.get(earlier).request
    else:
        method = parameters.choice("method", [*choices()["methods"], "all"])
        study = parameters.choice("study", ["", *choices()["studies"]]) or None
        request = EvaluationRequest(methods=[method], given=GIVEN, study=study)
    job.start(partial(_run_in_a_process, library.root, request))
    return Done("", location="/evaluation/job")


@page(blueprint, "/evaluation/job", "evaluation/job.html")
def follow() -> Data:
    return {"job": job.status()}


@action(blueprint, "/evaluation/job/cancel")
def cancel() -> Done:
    job.cancel()
    return Done("", location="/evaluation/job")


def _run_in_a_process(root: Path, request: EvaluationRequest, progress: Progress) -> dict[str, str]:
    """Evaluate, and return the saved run's address. Cancelling `progress` ends the process."""
    progress.start("Starting")
    context = multiprocessing.get_context("spawn")
    reports, reporter = context.Pipe(duplex=False)
    # A killed process cannot remove its temporary files, so they go in a folder of ours.
    with reports, tempfile.TemporaryDirectory(prefix="tagfill-") as folder:
        process = context.Process(target=_work, args=(root, request, folder, reporter), daemon=True)
        with reporter:
            process.start()
        try:
            while True:
                progress.advance(0)
                match reports.recv() if reports.poll(_REPORT_SECONDS) else None:
                    case Stage() as stage:
                        progress.stage = stage
                    case Exception() as error:
                        raise error
                    case str(run_id):
                        return {"run": f"/evaluation/runs/{run_id}"}
        except EOFError as error:
            raise TagfillError("The run was ended from outside. Memory may be short.") from error
        finally:
            process.kill()
            process.join()


def _work(root: Path, request: EvaluationRequest, folder: str, reporter: Connection) -> None:
    """Report each stage, and then the run's id or its error as one that can be pickled."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle.
    tempfile.tempdir, progress = folder, Progress()
    # A daemon may start no workers of its own.
    run = ThreadPoolExecutor(1).submit(
        lambda: Library(root).evaluate(**vars(request), workers=0, progress=progress)
    )
    try:
        while wait([run], _REPORT_SECONDS).not_done:
            reporter.send(progress.stage)
        reporter.send(run.result().id)
    except (TagfillError, OSError) as error:
        reporter.send(TagfillError(str(error)))
    except Exception as error:
        traceback.print_exc()
        reporter.send(RuntimeError(repr(error)))
    finally:
        os._exit(0)  # If sending failed, the server has gone, and the work must not outlive it.
