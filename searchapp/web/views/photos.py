"""One photo: its details and tags, why it has a tag, and the photos like it."""

from flask import Blueprint

from indexer.errors import TagfillError
from indexer.photos.places import place_label
from indexer.records import Photo
from indexer.search.syntax import folder_query, near_query, place_query, quote
from searchapp.web import describe, parameters
from searchapp.web.services import library
from searchapp.web.twins import Data, page

blueprint = Blueprint("photos", __name__)

_SIMILAR = 20
_MIN_SHOWN = 0.03
"""The confidence, or the share of one, below which there is nothing worth showing."""


@page(blueprint, "/photos/<int:photo_id>", "photo.html")
def photo(photo_id: int) -> Data:
    photo = library.photo(photo_id)
    details, folder = photo.details, str(photo.path.parent)
    filters = {"camera": details.camera, "lens": details.lens, "label": details.label}
    filters["date"] = details.taken and details.taken[:10]
    return {
        "photo": describe.card(photo),
        "preview": f"/photos/{photo.id}/preview?v={photo.version}",
        "raw_path": photo.raw_path and str(photo.raw_path),
        "clip_path": photo.clip_path and str(photo.clip_path),
        "folder": folder,
        "details": vars(details),
        "queries": {name: f"{name}:{quote(value)}" for name, value in filters.items() if value}
        | {"folder": folder_query(folder)}
        | _place_queries(photo),
        "place": place_label(photo.place) or None,
        "tags": _tags(photo),
        "similar": _most_similar(photo) if parameters.flag("similar", True) else [],
    }


@page(blueprint, "/photos/<int:photo_id>/similar", "similar.html")
def similar(photo_id: int) -> Data:
    name = library.photo(photo_id).name
    return {**describe.listing(library.similar(photo_id)), "name": name, "photo_id": photo_id}


@page(blueprint, "/photos/<int:photo_id>/why/<int:tag_id>", "why.html")
def why(photo_id: int, tag_id: int) -> Data:
    photo = library.photo(photo_id)
    explanation = library.explain(photo_id, tag_id)
    shares = sorted(explanation.shares.items(), key=lambda pair: -pair[1])
    return {
        "photo": describe.card(photo),
        "tag": describe.tag_link(library.tag(tag_id)),
        "shares": [{"name": n, "share": float(s)} for n, s in shares if s >= _MIN_SHOWN],
        "reasons": explanation.reasons,
        "neighbours": describe.cards(explanation.neighbours),
        "given": describe.tag_links(explanation.given),
    }


def _place_queries(photo: Photo) -> dict[str, str]:
    latitude, longitude = photo.details.latitude, photo.details.longitude
    queries = {"place": place_query(photo.place)} if photo.place else {}
    if latitude is not None and longitude is not None:
        queries["near"] = near_query(latitude, longitude)
    return queries


def _tags(photo: Photo) -> list[Data]:
    """Return the photo's tags, without those parents that a child's label already names."""
    parents = {(tag.path[:-1], tag.source) for tag in photo.tags}
    tags = [
        *(tag for tag in photo.tags if (tag.path, tag.source) not in parents),
        *(tag for tag in photo.doubtful_tags if tag.confidence >= _MIN_SHOWN),
        *photo.rejected_tags,
    ]
    return [describe.tag_link(tag) | tag._asdict() for tag in tags]


def _most_similar(photo: Photo) -> list[Data]:
    try:
        return list(map(describe.card, library.similar(photo)[:_SIMILAR]))
    except TagfillError:  # It has no features yet, which must not hide the rest of its page.
        return []
