"""The vocabulary: browsing it, renaming, merging, and what spreads."""

from flask import Blueprint
from werkzeug.exceptions import BadRequest

from indexer.photos.spreadsheet import format_tags
from indexer.photos.tagnames import name_key
from indexer.records import Edit
from indexer.storage.tags import Tag
from searchapp.web import describe, parameters
from searchapp.web.parameters import requested_page
from searchapp.web.services import indexing, library
from searchapp.web.twins import Data, Done, action, page

blueprint = Blueprint("tags", __name__)

_TAGS_A_PAGE = 200
_COMPLETIONS = 8
_EXAMPLES = 24
_SPREADING = {"auto": None, "always": True, "never": False}


@page(blueprint, "/tags", "tags.html")
def tags() -> Data:
    query, sort = parameters.text("q"), parameters.choice("sort", ("count", "name"))
    found = library.tags(query)
    if sort == "name":
        found.sort(key=lambda tag: name_key(tag.name))
    part, paging = requested_page(len(found), _TAGS_A_PAGE)
    shown = (found if query else _as_outline(found))[part]
    return {
        "query": query,
        "sort": sort,
        "total": len(found),
        "paging": paging,
        "tags": describe.tag_summaries(shown),
    }


@blueprint.get("/api/tags/complete")
def complete() -> Data:
    """Completes the last of the tags in a box that takes tags, not a query."""
    head, separator, begun = parameters.text("q").rpartition(";")
    found, counts, key = library.tags(begun), library.tag_counts(), name_key(begun)
    best = sorted(found, key=lambda tag: not name_key(tag.name).startswith(key))[:_COMPLETIONS]
    return {
        "completions": [
            {
                "label": describe.label(tag),
                "count": sum(counts[tag.id]),
                "text": head + separator + format_tags([tag.path]),
            }
            for tag in best
        ]
    }


@page(blueprint, "/tags/<int:tag_id>", "tag.html")
def tag(tag_id: int) -> Data:
    tag = library.tag(tag_id)
    return {
        "tag": describe.tag_summary(tag_id) | {"text": format_tags([tag.path])},
        "children": [describe.tag_link(child) for child in library.child_tags(tag)],
        "photos": describe.cards(library.examples([tag.id], _EXAMPLES)[0]),
    }


@action(blueprint, "/tags/<int:tag_id>/rename")
def rename(tag_id: int) -> Done:
    return _done(library.rename_tag(tag_id, parameters.text("name")))


@page(blueprint, "/tags/<int:tag_id>/merge", "merge.html")
def confirm_merge(tag_id: int) -> Data:
    into = library.tag(parameters.text("into"))
    return {"tag": describe.tag_summary(tag_id), "into": describe.tag_summary(into.id)}


@action(blueprint, "/tags/<int:tag_id>/merge")
def merge(tag_id: int) -> Done:
    return _done(library.merge_tag(tag_id, parameters.one_id("into_id")))


@action(blueprint, "/tags/<int:tag_id>/spread")
def spread(tag_id: int) -> Done:
    parameters.required("spread")
    spreads = _SPREADING[parameters.choice("spread", list(_SPREADING))]
    return _done(library.set_spreading(tag_id, spreads))


@action(blueprint, "/tags/delete")
def delete() -> Done:
    return _done(library.delete_tag(_chosen()), "/tags")


def _chosen() -> list[int]:
    if not (tag_ids := parameters.ids("tag_id")):
        raise BadRequest("Select at least one tag.")
    return tag_ids


def _done(edit: Edit, location: str | None = None) -> Done:
    indexing.edited()
    return Done(edit.description, edit.id, location or f"/tags/{edit.tags[0].id}")


def _as_outline(tags: list[Tag]) -> list[Tag]:
    """Return each parent followed by its children, with siblings in the order given."""
    rank = {tag.id: index for index, tag in enumerate(tags)}
    return sorted(tags, key=lambda tag: [rank.get(level, -1) for level in tag.lineage])
