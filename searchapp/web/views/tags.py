"""The vocabulary: browsing it, renaming, merging, and what spreads."""

from flask import Blueprint

from indexer.photos.spreadsheet import format_tags
from indexer.photos.tagnames import name_key
from indexer.storage.tags import Tag
from searchapp.web import describe, parameters
from searchapp.web.parameters import requested_page
from searchapp.web.services import indexing, library
from searchapp.web.twins import Data, Done, action, page

blueprint = Blueprint("tags", __name__)

_TAGS_A_PAGE = 200
_COMPLETIONS = 8
_EXAMPLES = 24
_SPREADING = {
    "auto": (None, "tagfill will judge whether “{}” spreads."),
    "always": (True, "“{}” will spread to photos that look alike."),
    "never": (False, "“{}” now stays only where you put it."),
}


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
    before = library.tag(tag_id)
    renamed = library.rename_tag(before, parameters.text("name"))
    return _done(f"Renamed “{before.name}” to “{describe.label(renamed)}”.", renamed.id)


@page(blueprint, "/tags/<int:tag_id>/merge", "merge.html")
def confirm_merge(tag_id: int) -> Data:
    into = library.tag(parameters.text("into"))
    return {"tag": describe.tag_summary(tag_id), "into": describe.tag_summary(into.id)}


@action(blueprint, "/tags/<int:tag_id>/merge")
def merge(tag_id: int) -> Done:
    tag, into = library.tag(tag_id), library.tag(parameters.one_id("into_id"))
    merged = library.merge_tag(tag, into).id
    return _done(f"Merged “{tag.name}” into “{into.name}”.", merged)


@action(blueprint, "/tags/<int:tag_id>/spread")
def spread(tag_id: int) -> Done:
    parameters.required("spread")
    override, wording = _SPREADING[parameters.choice("spread", list(_SPREADING))]
    library.set_spreading(tag_id, override)
    return _done(wording.format(library.tag(tag_id).name), tag_id)


def _done(message: str, tag_id: int) -> Done:
    indexing.edited()
    return Done(message, location=f"/tags/{tag_id}")


def _as_outline(tags: list[Tag]) -> list[Tag]:
    """Return each parent followed by its children, with siblings in the order given."""
    rank = {tag.id: index for index, tag in enumerate(tags)}
    return sorted(tags, key=lambda tag: [rank.get(level, -1) for level in tag.lineage])
