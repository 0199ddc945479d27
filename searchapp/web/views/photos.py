"""One photo: its details and tags, why it has a tag, and the photos like it."""

import os

from flask import Blueprint

from indexer.errors import TagfillError
from indexer.search.syntax import folder_query, quote
from indexer.storage.photos import Photo
from searchapp.web import describe, parameters
from searchapp.web.describe import Plain
from searchapp.web.services import searcher, storage
from searchapp.web.twins import Data, page

blueprint = Blueprint("photos", __name__)

_SIMILAR = 20
_LEAST_SHOWN = 0.03
"""The confidence, or the share of one, below which there is nothing worth showing."""


@page(blueprint, "/photos/<int:photo_id>", "photo.html")
def photo(photo_id: int) -> Data:
    photo = storage.photos.get(photo_id)
    details, folder = photo.details, os.path.dirname(photo.path)
    filters = {"camera": details.camera, "lens": details.lens, "label": details.label}
    filters["date"] = details.taken and details.taken[:10]
    return {
        "photo": _card(photo),
        "preview": f"/photos/{photo.id}/preview?v={photo.fingerprint}",
        "raw_path": photo.raw_path,
        "folder": folder,
        "details": vars(details),
        "queries": {name: f"{name}:{quote(value)}" for name, value in filters.items() if value}
        | {"folder": folder_query(folder)},
        "tags": _tags(photo),
        "similar": _most_similar(photo) if parameters.flag("similar", True) else [],
    }


@page(blueprint, "/photos/<int:photo_id>/similar", "similar.html")
def similar(photo_id: int) -> Data:
    name = _card(storage.photos.get(photo_id))["name"]
    return {**describe.listing(searcher.similar(photo_id)), "name": name, "photo_id": photo_id}


@page(blueprint, "/photos/<int:photo_id>/why/<int:tag_id>", "why.html")
def why(photo_id: int, tag_id: int) -> Data:
    photo = storage.photos.get(photo_id)
    explanation = searcher.advisor.explain(photo_id, tag_id)
    shares = sorted(explanation.shares.items(), key=lambda pair: -pair[1])
    return {
        "photo": _card(photo),
        "tag": describe.tag_link(storage.tags.get(tag_id)),
        "shares": [{"name": n, "share": float(s)} for n, s in shares if s >= _LEAST_SHOWN],
        "neighbours": describe.cards(explanation.neighbours),
        "given": describe.tag_links(explanation.given),
    }


def _card(photo: Photo) -> Plain:
    return describe.card(photo, storage.tags.tree(), storage.settings.cut)


def _tags(photo: Photo) -> list[Plain]:
    """Parents are left out where a child's label already names them."""
    tree, cut = storage.tags.tree(), storage.settings.cut
    users_parents = {tree[tag_id].parent_id for tag_id in photo.user_tags}
    parents = {tree[tag_id].parent_id for tag_id, sure in photo.machine.items() if sure >= cut}
    rulings = [
        *((tag_id, "user", 1.0) for tag_id in photo.user_tags if tag_id not in users_parents),
        *(
            (tag_id, "machine" if confidence >= cut else "doubtful", confidence)
            for tag_id, confidence in photo.machine.items()
            if confidence >= min(cut, _LEAST_SHOWN) and tag_id not in parents
        ),
        *((tag_id, "rejected", 0.0) for tag_id in photo.rejected),
    ]
    return [
        describe.tag_link(tree[tag_id]) | {"source": source, "confidence": confidence}
        for tag_id, source, confidence in rulings
    ]


def _most_similar(photo: Photo) -> list[Plain]:
    try:
        return describe.cards(*searcher.similar(photo.id).page(0, _SIMILAR))
    except TagfillError:  # It has no features yet, which must not hide the rest of its page.
        return []
