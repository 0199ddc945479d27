"""A run in a process of its own.

A method can compute for minutes in calls that no thread can interrupt, but a process can be ended
at any moment. It also leaves the server's interpreter free, and gives its memory back.
"""

import multiprocessing
import os
import signal
import tempfile
import traceback
from concurrent.futures import Future, ThreadPoolExecutor, wait
from multiprocessing.connection import Connection
from pathlib import Path

from indexer.api import Library
from indexer.errors import TagfillError
from indexer.evaluation.runs import EvaluationRequest, Run
from indexer.progress import Progress, Stage

_REPORT_SECONDS = 0.1


def evaluate_apart(library_root: Path, request: EvaluationRequest, progress: Progress) -> str:
    """Evaluate, and return the id of the saved run. Cancelling `progress` ends the process."""
    progress.start("Starting")
    context = multiprocessing.get_context("spawn")
    reports, reporter = context.Pipe(duplex=False)
    # A killed process cannot remove its temporary files, so they go in a folder of ours.
    with reports, tempfile.TemporaryDirectory(prefix="tagfill-") as scratch:
        arguments = library_root, request, scratch, reporter
        process = context.Process(target=_work, args=arguments, daemon=True)
        with reporter:
            process.start()
        try:
            return _follow(reports, progress)
        except EOFError as error:
            raise TagfillError("The run was ended from outside. Memory may be short.") from error
        finally:
            process.kill()
            process.join()


def _follow(reports: Connection, progress: Progress) -> str:
    while True:
        progress.advance(0)
        match reports.recv() if reports.poll(_REPORT_SECONDS) else None:
            case Stage() as stage:
                progress.stage = stage
            case Exception() as error:
                raise error
            case str(run_id):
                return run_id


def _work(
    library_root: Path, request: EvaluationRequest, scratch: str, reporter: Connection
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle.
    tempfile.tempdir = scratch
    progress = Progress()
    run = ThreadPoolExecutor(1).submit(
        lambda: Library(library_root).evaluate(**vars(request), progress=progress)
    )
    try:
        while wait([run], _REPORT_SECONDS).not_done:
            reporter.send(progress.stage)
        reporter.send(_outcome(run))
    finally:
        os._exit(0)  # If sending failed, the server has gone, and the work must not outlive it.


def _outcome(run: Future[Run]) -> str | Exception:
    """Return the run's id, or its error as one that is sure to cross the pipe."""
    try:
        return run.result().id
    except (TagfillError, OSError) as error:
        return TagfillError(str(error))
    except Exception as error:
        fault = RuntimeError(repr(error))
        fault.add_note(traceback.format_exc())
        return fault
