"""The Library page: counts, progress, skipped files, options and backups."""

import io
from dataclasses import asdict
from datetime import date
from typing import Any

from flask import Blueprint, request
from werkzeug import Response
from werkzeug.exceptions import BadRequest

from indexer.search.syntax import folder_query
from searchapp.web import parameters
from searchapp.web.services import indexing, library
from searchapp.web.twins import Data, Done, action, page

blueprint = Blueprint("upkeep", __name__)

_PROBLEMS_A_PAGE = 50
_FLAGS = ("fast", "faces")


@page(blueprint, "/library", "library.html")
def overview() -> Data:
    summary = library.status()
    part, paging = parameters.requested_page(len(summary.problems), _PROBLEMS_A_PAGE)
    return vars(summary) | {
        "folders": [asdict(each) | {"query": folder_query(each.path)} for each in summary.folders],
        "catalogues": list(map(asdict, summary.catalogues)),
        "problems": [problem._asdict() for problem in summary.problems[part]],
        "problem_count": len(summary.problems),
        "paging": paging,
        "notes": list(dict.fromkeys(summary.notes + indexing.notes)),
        "options": _options(),
        "indexing": indexing.status(),
    }


@page(blueprint, "/progress", "progress.html")
def progress() -> Data:
    return indexing.status()


@action(blueprint, "/library/rescan")
def rescan() -> Done:
    indexing.rescan()
    return Done("Looking for new and changed photos.", location="/library")


@action(blueprint, "/library/options")
def set_options() -> Done:
    options: dict[str, Any] = {}
    for name, current in _options().items():
        if (given := parameters.text(name) or current) != current:
            is_flag = name in _FLAGS and (name, given) != ("fast", "default")
            options[name] = parameters.flag(name) if is_flag else given
    library.configure(**options)
    indexing.rescan()
    return Done("Saved the options.", location="/library")


@action(blueprint, "/library/restore")
def restore() -> Done:
    if not (file := request.files.get("backup")):
        raise BadRequest("Choose a backup file.")
    restored = library.restore(file.stream)
    indexing.rescan()
    return Done(str(restored), restored.edit, "/library")


@action(blueprint, "/library/catalogues/<int:catalogue_id>/follow")
def follow_catalogue(catalogue_id: int) -> Done:
    library.follow_catalogue(catalogue_id)
    indexing.rescan()
    return Done("Reading the catalogue.", location="/library")


@action(blueprint, "/library/catalogues/<int:catalogue_id>/forget")
def forget_catalogue(catalogue_id: int) -> Done:
    library.forget_catalogue(catalogue_id)
    indexing.rescan()
    return Done("The catalogue’s keywords left the library.", location="/library")


@blueprint.get("/library/backup")
def backup() -> Response:
    library.backup(text := io.StringIO())
    response = Response(text.getvalue(), mimetype="application/json")
    name = f"tagfill-decisions-{date.today()}.json"
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def _options() -> dict[str, str]:
    """Return the options that the page offers, as its form sends them."""
    now = library.options()
    flags = {name: "default" if now[name] is None else str(int(now[name])) for name in _FLAGS}
    return {"features": now["features"], "starter": now["starter"]} | flags
