"""Adding, confirming and rejecting tags on photos, and undoing that."""

from flask import Blueprint

from indexer.records import Edit
from searchapp.web import parameters
from searchapp.web.selection import selected
from searchapp.web.services import indexing, library
from searchapp.web.twins import Data, Done, action, page

blueprint = Blueprint("edits", __name__)

_EDITS_A_PAGE = 50


@page(blueprint, "/edits", "edits.html")
def recent() -> Data:
    edits = library.edits()
    part, paging = parameters.requested_page(len(edits), _EDITS_A_PAGE)
    return {"edits": [edit._asdict() for edit in edits[part]], "paging": paging}


@action(blueprint, "/edits/add")
def add() -> Done:
    """Confirming a machine tag is adding it."""
    return _done("user", library.add_tag(selected(), *_tags()))


@action(blueprint, "/edits/reject")
def reject() -> Done:
    return _done("rejected", library.reject_tag(selected(), *_tags()))


@action(blueprint, "/edits/undo")
def undo() -> Done:
    redo = library.undo(parameters.one_id("edit"))
    indexing.edited()
    undone = next(edit.undone for edit in library.edits() if edit.id == redo)
    return Done("Undone." if undone else "Done again.", data={"redo": redo})


def _tags() -> list[int] | list[str]:
    return parameters.ids("tag_id") or [parameters.text("tag")]


def _done(state: str, edit: Edit) -> Done:
    indexing.edited()
    data = {"state": state, "tags": [tag.id for tag in edit.tags], "photos": edit.photo_ids}
    return Done(edit.description, edit.id, data=data)
