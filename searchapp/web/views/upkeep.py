"""The Library page: folders, progress, skipped files and backups."""

import io
from dataclasses import asdict
from datetime import date

from flask import Blueprint
from werkzeug import Response

from indexer.errors import NotFoundError
from indexer.search.syntax import folder_query
from searchapp.web.parameters import requested_page
from searchapp.web.services import indexing, library
from searchapp.web.twins import Data, Done, action, page
from searchapp.wording import counted

blueprint = Blueprint("upkeep", __name__)

_PROBLEMS_A_PAGE = 50


@page(blueprint, "/library", "library.html")
def overview() -> Data:
    summary = library.status()
    part, paging = requested_page(len(summary.problems), _PROBLEMS_A_PAGE)
    return vars(summary) | {
        "folders": [asdict(each) | {"query": folder_query(each.path)} for each in summary.folders],
        "problems": [problem._asdict() for problem in summary.problems[part]],
        "problem_count": len(summary.problems),
        "paging": paging,
        "notes": list(dict.fromkeys(summary.notes + indexing.notes)),
        "indexing": indexing.status(),
    }


@page(blueprint, "/progress", "progress.html")
def progress() -> Data:
    return indexing.status()


@action(blueprint, "/library/rescan")
def rescan() -> Done:
    indexing.rescan()
    return Done("Looking for new and changed photos.", location="/library")


@page(blueprint, "/library/folders/<int:folder_id>/remove", "remove_folder.html")
def confirm_removal(folder_id: int) -> Data:
    for folder in library.status().folders:
        if folder.id == folder_id:
            return {"folder": asdict(folder)}
    raise NotFoundError("There is no such folder.")


@action(blueprint, "/library/folders/<int:folder_id>/remove")
def remove_folder(folder_id: int) -> Done:
    photos = library.remove_folder(folder_id)
    indexing.edited()
    message = f"Removed the folder and its {counted(photos, 'photo')}. No file was deleted."
    return Done(message, location="/library")


@blueprint.get("/library/backup")
def backup() -> Response:
    library.backup(text := io.StringIO())
    response = Response(text.getvalue(), mimetype="application/json")
    name = f"tagfill-decisions-{date.today()}.json"
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response
