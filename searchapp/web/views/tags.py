"""The vocabulary: browsing it, renaming, merging and deleting tags, and rulings on them."""

from collections.abc import Sequence
from dataclasses import replace

from flask import Blueprint
from werkzeug.exceptions import BadRequest

from indexer.photos.spreadsheet import format_tags
from indexer.photos.tagnames import name_key
from indexer.records import Edit
from indexer.storage.tags import Tag
from indexer.tagging.kinds import Kind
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
    words = parameters.choice("words", ("all", "yours", "starter"))
    found = library.tags(query)
    if sort == "name":
        found.sort(key=lambda tag: name_key(tag.name))
    found = found if query else _as_outline(found)
    groups = {
        "yours": [t for t in found if t.user_defined],
        "starter": [t for t in found if not t.user_defined],
    }
    groups = {"all": groups["yours"] + groups["starter"]} | groups
    part, paging = requested_page(len(groups[words]), _TAGS_A_PAGE)
    return {
        "query": query,
        "sort": sort,
        "words": words,
        "totals": {name: len(group) for name, group in groups.items()},
        "total": len(groups[words]),
        "paging": paging,
        "tags": _summaries(groups[words][part]),
    }


@page(blueprint, "/tags/merges", "merges.html")
def suggested_merges() -> Data:
    merges = library.suggested_merges()
    part, paging = requested_page(len(merges), _TAGS_A_PAGE)
    tags, intos = (_summaries([getattr(m, side) for m in merges[part]]) for side in ("tag", "into"))
    return {
        "total": len(merges),
        "paging": paging,
        "merges": [
            {"tag": tag, "into": into, "reason": merge.reason}
            for tag, into, merge in zip(tags, intos, merges[part], strict=True)
        ],
    }


@action(blueprint, "/tags/merges")
def merge_each() -> Done:
    targets = {tag_id: parameters.one_id(f"into_{tag_id}") for tag_id in _chosen()}
    return _done(library.merge_tags(targets), stay=True)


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
        "tag": _summaries([tag])[0] | {"text": format_tags([tag.path])},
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
    return _done(library.merge_tag(tag_id, _target()))


@action(blueprint, "/tags/<int:tag_id>/spread")
def spread(tag_id: int) -> Done:
    parameters.required("spread")
    spreads = _SPREADING[parameters.choice("spread", list(_SPREADING))]
    return _done(library.set_spreading(tag_id, spreads))


@action(blueprint, "/tags/merge")
def merge_many() -> Done:
    tag_ids, into = _chosen(), library.tag(_target())
    others = [each for each in tag_ids if each != into.id]
    return _done(library.merge_tag(others or tag_ids, into), stay=True)


@action(blueprint, "/tags/kind")
def set_kind() -> Done:
    parameters.required("kind")
    kind = parameters.choice("kind", ["auto", *Kind])
    return _done(library.set_kind(_chosen(), None if kind == "auto" else kind), stay=True)


@action(blueprint, "/tags/delete")
def delete() -> Done:
    edit = library.delete_tag(_chosen())
    return replace(_done(edit, stay=True), location=None if parameters.flag("stay") else "/tags")


def _chosen() -> list[int]:
    if not (tag_ids := parameters.ids("tag_id")):
        raise BadRequest("Select at least one tag.")
    return tag_ids


def _target() -> int | str:
    return parameters.one_id("into_id") if parameters.text("into_id") else parameters.text("into")


def _done(edit: Edit, *, stay: bool = False) -> Done:
    indexing.edited()
    return Done(edit.description, edit.id, None if stay else f"/tags/{edit.tags[0].id}")


def _summaries(tags: Sequence[Tag]) -> list[Data]:
    return [
        summary | {"yours": tag.user_defined, "kind": tag.kind, "chosen_kind": tag.chosen_kind}
        for tag, summary in zip(tags, describe.tag_summaries(tags), strict=True)
    ]


def _as_outline(tags: list[Tag]) -> list[Tag]:
    """Return each parent followed by its children, with siblings in the order given."""
    rank = {tag.id: index for index, tag in enumerate(tags)}
    return sorted(tags, key=lambda tag: [rank.get(level, -1) for level in tag.lineage])
