"""Adding and removing the library's folders, and what is left out of them.

The chooser shows the server's own folders. Like every page, it answers only that computer, or
whoever holds the token.
"""

import os
from dataclasses import asdict
from pathlib import Path

from flask import Blueprint
from werkzeug.exceptions import BadRequest

from indexer.errors import NotFoundError
from indexer.photos.errors import reason
from indexer.photos.ignored import is_ignored_folder
from indexer.wording import counted
from searchapp.web import parameters
from searchapp.web.services import indexing, library
from searchapp.web.twins import Data, Done, action, page

blueprint = Blueprint("folders", __name__)

_FOLDERS_A_PAGE = 200


@page(blueprint, "/library/folders", "choose_folder.html")
def choose() -> Data:
    folder = typed_folder("path") if parameters.text("path") else Path.home()
    try:
        with os.scandir(folder) as entries:
            names = [each.name for each in entries if os.path.isdir(each)]
        names = [name for name in names if not is_ignored_folder(folder.name, name)]
        problem = None
    except OSError as error:
        names, problem = [], f"That folder cannot be opened: {reason(error)}."
    part, paging = parameters.requested_page(len(names), _FOLDERS_A_PAGE)
    return {
        **_link(folder),
        "problem": problem,
        "above": [_link(each) for each in reversed(folder.parents)],
        "inside": [_link(folder / name) for name in sorted(names, key=str.casefold)[part]],
        "paging": paging,
    }


@action(blueprint, "/library/folders")
def add() -> Done:
    folder, before = typed_folder("path"), library.folders()
    library.configure(folder)
    indexing.rescan()
    name, is_new = folder.name or folder, len(library.folders()) > len(before)
    message = f"Added {name}." if is_new else f"{name} is in the library already."
    return Done(message, location="/library" if before else "/")


@page(blueprint, "/library/folders/<int:folder_id>", "folder.html")
def folder(folder_id: int) -> Data:
    for each in library.status().folders:
        if each.id == folder_id:
            return {"folder": asdict(each)}
    raise NotFoundError("There is no such folder.")


@action(blueprint, "/library/folders/<int:folder_id>")
def exclude(folder_id: int) -> Done:
    patterns = [line.strip() for line in parameters.text("exclude").splitlines()]
    library.configure(folder(folder_id)["folder"]["path"], exclude=patterns)
    indexing.rescan()
    return Done("Saved what to leave out.", location="/library")


@page(blueprint, "/library/folders/<int:folder_id>/remove", "remove_folder.html")
def confirm_removal(folder_id: int) -> Data:
    return folder(folder_id)


@action(blueprint, "/library/folders/<int:folder_id>/remove")
def remove(folder_id: int) -> Done:
    photos = library.remove_folder(folder_id)
    indexing.edited()
    message = f"Removed the folder and its {counted(photos, 'photo')}. No file was deleted."
    return Done(message, location="/library")


def typed_folder(name: str) -> Path:
    """Return a path that was typed, or pasted in the quotes that file managers put around it."""
    text = parameters.text(name)
    path = Path(os.path.expanduser(text if os.path.isdir(text) else text.strip().strip("\"'")))
    if not path.is_absolute() or "\0" in text:
        raise BadRequest(f"Give the folder’s whole path, such as {Path.home() / 'Pictures'}.")
    return path


def _link(folder: Path) -> dict[str, str]:
    return {"name": folder.name or str(folder), "path": str(folder)}
