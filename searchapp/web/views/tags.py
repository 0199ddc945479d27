"""The vocabulary: browsing it, renaming, merging, and what spreads."""

from flask import Blueprint

from indexer.errors import TagfillError
from indexer.photos.spreadsheet import format_tags
from indexer.photos.tagnames import name_key
from searchapp.web import describe, parameters, vocabulary
from searchapp.web.paging import requested_page
from searchapp.web.services import indexing, searcher, storage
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
    found = list(vocabulary.in_use(query))
    if sort == "name":
        found.sort(key=lambda tag: name_key(tag.name))
    part, paging = requested_page(len(found), _TAGS_A_PAGE)
    shown = (found if query else vocabulary.as_outline(found))[part]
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
    counts, key = vocabulary.in_use(begun), name_key(begun)
    best = sorted(counts, key=lambda tag: not name_key(tag.name).startswith(key))[:_COMPLETIONS]
    return {
        "completions": [
            {
                "label": describe.label(tag),
                "count": counts[tag],
                "text": head + separator + format_tags([tag.path]),
            }
            for tag in best
        ]
    }


@page(blueprint, "/tags/<int:tag_id>", "tag.html")
def tag(tag_id: int) -> Data:
    tag = storage.tags.get(tag_id)
    return {
        "tag": describe.tag_summary(tag_id) | {"text": format_tags([tag.path])},
        "children": [describe.tag_link(child) for child in storage.tags.tree().children(tag.id)],
        "photos": describe.cards(searcher.surest([tag.id], _EXAMPLES)[0]),
    }


@action(blueprint, "/tags/<int:tag_id>/rename")
def rename(tag_id: int) -> Done:
    tag, path = storage.tags.get(tag_id), vocabulary.typed_path(parameters.text("name"))
    holder = storage.tags.tree().find(path)
    if holder and holder.owners and holder.id != tag.id:
        raise TagfillError(f"“{describe.label(holder)}” already exists. Use Merge to join the two.")
    renamed = storage.curation.rename(tag.id, path)
    return _done(f"Renamed “{tag.name}” to “{' › '.join(path)}”.", renamed)


@page(blueprint, "/tags/<int:tag_id>/merge", "merge.html")
def confirm_merge(tag_id: int) -> Data:
    into = vocabulary.existing(vocabulary.typed_path(parameters.text("into")))
    return {"tag": describe.tag_summary(tag_id), "into": describe.tag_summary(into.id)}


@action(blueprint, "/tags/<int:tag_id>/merge")
def merge(tag_id: int) -> Done:
    tag, into = storage.tags.get(tag_id), storage.tags.get(parameters.one_id("into_id"))
    merged = storage.curation.merge(tag.id, into.id)
    return _done(f"Merged “{tag.name}” into “{into.name}”.", merged)


@action(blueprint, "/tags/<int:tag_id>/spread")
def spread(tag_id: int) -> Done:
    parameters.required("spread")
    override, wording = _SPREADING[parameters.choice("spread", list(_SPREADING))]
    storage.curation.set_spreading(tag_id, override)
    return _done(wording.format(storage.tags.get(tag_id).name), tag_id)


def _done(message: str, tag_id: int) -> Done:
    indexing.edited()
    return Done(message, location=f"/tags/{tag_id}")
