"""Writing tags to sidecars or copies, behind the request, since a large library takes minutes."""

from functools import partial
from pathlib import Path

from flask import Blueprint
from werkzeug.exceptions import BadRequest

from indexer.api import Library
from indexer.photos.write_back.outcomes import tally
from indexer.progress import Progress
from searchapp.web import parameters
from searchapp.web.services import services
from searchapp.web.twins import Data, Done, action, page
from searchapp.web.views.folders import typed_folder

blueprint = Blueprint("sidecars", __name__)

_FILES_LISTED = 200
_WAIT_SECONDS = 2.0
"""How long the request waits, so that a small library shows its outcome at once."""


@page(blueprint, "/library/sidecars", "sidecars.html")
def follow() -> Data:
    return {"job": services().writing.status()}


@action(blueprint, "/library/sidecars")
def start() -> Done:
    machine, dry_run = parameters.flag("machine"), parameters.flag("dry_run")
    copies = typed_folder("copies") if parameters.text("copies") else None
    job = services().writing
    job.start(partial(_write, services().library, machine, dry_run, copies), wait=_WAIT_SECONDS)
    if copies and (error := job.status()["error"]):
        raise BadRequest(error)
    return Done("", location="/library/sidecars", data=follow())


@action(blueprint, "/library/sidecars/cancel")
def cancel() -> Done:
    services().writing.cancel()
    return Done("", location="/library/sidecars")


def _write(
    library: Library, machine: bool, dry_run: bool, copies: Path | None, progress: Progress
) -> Data:
    outcomes = library.write_sidecars(
        machine=machine, dry_run=dry_run, copies=copies, progress=progress
    )
    changed = [outcome for outcome in outcomes if outcome.status != "unchanged"]
    changed.sort(key=lambda outcome: outcome.status != "failed")
    return {
        "machine": machine,
        "dry_run": dry_run,
        "copies": copies and str(copies),
        "counts": tally(outcomes),
        "files": [outcome._asdict() for outcome in changed[:_FILES_LISTED]],
    }
