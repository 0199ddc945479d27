"""Home, results, completion as you type, help, and search by image."""

from typing import cast

from flask import Blueprint, request
from werkzeug.exceptions import BadRequest

from indexer.photos.errors import UnreadablePhoto
from indexer.search.facets import Facet
from indexer.search.results import Sort
from indexer.search.syntax import quote, refine
from searchapp.web import describe, parameters
from searchapp.web.selection import requested_hits
from searchapp.web.services import library
from searchapp.web.twins import Data, page

blueprint = Blueprint("search", __name__)

_HOME_TAGS = 14
_EXAMPLES = {
    "Words": {
        "red jeep in Rome in June 2019": "Dates, places, people and tags, then look-alikes",
        "beach AND sunset": "Both",
        "cat OR dog": "Either",
        "dog -puppy": "One without the other; NOT works too",
        "(cat OR dog) snow": "Brackets group",
        '"golden retriever"': "Exactly this phrase",
        "flow*": "Starts with",
        'looks:"red car"': "By appearance alone",
        "text:birthday": "In titles, captions, places and names alone",
    },
    "Filters": {
        "tag:People|Rose": "This tag, and those under it",
        "user:dog": "Tagged by you",
        "machine:dog": "Tagged by tagfill",
        "place:Munich": "Taken in a town, region or country",
        "is:untagged": "With no tag of yours",
        "is:video": "Videos",
        "date:2019-06..2020": "Taken in a year, month, day or range",
        "rating:4.. label:red": "Stars and colour label",
        "camera:nikon lens:50mm": "Camera and lens",
        "folder:holidays": "In or under a folder",
    },
}


@page(blueprint, "/", "home.html")
def home() -> Data:
    commonest = library.tags()[:_HOME_TAGS]
    sort = cast(Sort, parameters.choice("sort", ("date", "oldest")))
    return {
        "sort": sort,
        **describe.listing(library.search(sort=sort), stacked=parameters.flag("stack", True)),
        "tags": describe.tag_summaries(commonest),
    }


@page(blueprint, "/search", "search.html")
def search() -> Data:
    query, hits = parameters.text("q"), requested_hits()
    results, phrases = hits.results, hits.results.by_appearance
    return {
        "query": query,
        "sort": results.sort,
        "min_confidence": results.min_confidence,
        "less_certain": results.less_certain,
        "tags": describe.tag_links(results.tags),
        "by_appearance": phrases,
        "without_appearance": results.without_appearance,
        "did_you_mean": results.did_you_mean,
        "as_description": f"looks:{quote(phrases[0])}" if phrases and results.tags else None,
        "chips": [chip._asdict() for chip in results.chips],
        "facets": {
            kind: [_facet(query, facet) for facet in facets if facet.count < results.total]
            for kind, facets in library.facets(hits).items()
        },
        **describe.listing(hits, stacked=parameters.flag("stack", True)),
    }


def _facet(query: str, facet: Facet) -> Data:
    narrowed = {"query": refine(query, facet.query), "exclude": refine(query, f"-{facet.query}")}
    return {"label": facet.label, "count": facet.count} | narrowed


@blueprint.get("/api/complete")
def complete() -> Data:
    found = library.completions(parameters.text("q"))
    return {"completions": [{"label": f.label, "count": f.count, "text": f.query} for f in found]}


@page(blueprint, "/help", "help.html")
def syntax() -> Data:
    return {"examples": _EXAMPLES}


@page(blueprint, "/search/image", "upload.html")
def upload() -> Data:
    return {"upload_limit": request.max_content_length}


@page(blueprint, "/search/image", "similar.html", methods=["POST"])
def by_image() -> Data:
    """One page only: the image is not kept, so there is no address for a second."""
    if not (file := request.files.get("image")):
        raise BadRequest("Choose an image to search by.")
    try:
        hits = library.search_by_image(file.read())
    except UnreadablePhoto as error:
        raise BadRequest(f"{file.filename} cannot be read as an image: {error}.") from error
    listing = describe.listing(hits)
    return {**listing, "paging": {"page": 1, "pages": 1}, "name": file.filename, "photo_id": None}
