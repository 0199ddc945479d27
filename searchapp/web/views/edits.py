"""Adding, confirming and rejecting tags on photos, and undoing that."""

from flask import Blueprint

from indexer.records import Edit
from searchapp.web import describe, parameters
from searchapp.web.selection import selected
from searchapp.web.services import indexing, library
from searchapp.web.twins import Done, action
from searchapp.wording import counted

blueprint = Blueprint("edits", __name__)


@action(blueprint, "/edits/add")
def add() -> Done:
    """Confirming a machine tag is adding it."""
    return _done("Added {} to {}.", "user", library.add_tag(selected(), *_tags()))


@action(blueprint, "/edits/reject")
def reject() -> Done:
    return _done("Rejected {} on {}.", "rejected", library.reject_tag(selected(), *_tags()))


@action(blueprint, "/edits/undo")
def undo() -> Done:
    redo = library.undo(parameters.one_id("edit"))
    indexing.edited()
    return Done("Undone.", data={"redo": redo})


def _tags() -> list[int] | list[str]:
    return parameters.ids("tag_id") or [parameters.text("tag")]


def _done(wording: str, state: str, edit: Edit) -> Done:
    indexing.edited()
    names = ", ".join(f"“{describe.label(tag)}”" for tag in edit.tags)
    return Done(
        wording.format(names, counted(len(edit.photo_ids), "photo")),
        edit.id,
        data={"state": state, "tags": [tag.id for tag in edit.tags], "photos": edit.photo_ids},
    )
