"""Adding, confirming and rejecting tags on photos, and undoing that."""

from flask import Blueprint

from indexer.photos.tagnames import TagPath
from indexer.storage.tags import Tag
from searchapp.web import describe, parameters, vocabulary
from searchapp.web.selection import selected
from searchapp.web.services import indexing, storage
from searchapp.web.twins import Done, action
from searchapp.wording import counted

blueprint = Blueprint("edits", __name__)


@action(blueprint, "/edits/add")
def add() -> Done:
    """Confirming a machine tag is adding it."""
    photos = selected()
    paths = [tag.path for tag in _tags_by_id()] or _typed_paths()
    edit = storage.edits.add(photos, paths)
    tags = list(map(vocabulary.existing, paths))
    return _done("Added {} to {}.", "user", edit, tags, photos)


@action(blueprint, "/edits/reject")
def reject() -> Done:
    photos = selected()
    tags = _tags_by_id() or list(map(vocabulary.existing, _typed_paths()))
    edit = storage.edits.decide([tag.id for tag in tags], rejected=photos)
    return _done("Rejected {} on {}.", "rejected", edit, tags, photos)


@action(blueprint, "/edits/undo")
def undo() -> Done:
    redo = storage.edits.undo(parameters.one_id("edit"))
    indexing.edited()
    return Done("Undone.", data={"redo": redo})


def _tags_by_id() -> list[Tag]:
    return [storage.tags.get(tag_id) for tag_id in parameters.ids("tag_id")]


def _typed_paths() -> list[TagPath]:
    return list(map(vocabulary.in_full, vocabulary.typed_paths(parameters.text("tag"))))


def _done(wording: str, state: str, edit: int, tags: list[Tag], photos: list[int]) -> Done:
    indexing.edited()
    names = ", ".join(f"“{describe.label(tag)}”" for tag in tags)
    return Done(
        wording.format(names, counted(len(photos), "photo")),
        edit,
        data={"state": state, "tags": [tag.id for tag in tags], "photos": photos},
    )
