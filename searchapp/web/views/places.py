"""The places where photos were taken."""

from flask import Blueprint

from indexer.photos.places import place_label
from indexer.search.place_names import PlaceCount
from indexer.search.syntax import place_query
from searchapp.web import describe, parameters
from searchapp.web.services import library
from searchapp.web.twins import Data, page

blueprint = Blueprint("places", __name__)

_TOWNS_A_PAGE = 36


@page(blueprint, "/places", "places.html")
def places() -> Data:
    within = parameters.text("in")
    areas, towns = library.places(within)
    part, paging = parameters.requested_page(len(towns), _TOWNS_A_PAGE)
    path = within.split("|") if within else []
    return {
        "within": path,
        "query": place_query(path) if path else None,
        "areas": list(map(_summary, areas)),
        "places": [
            _summary(town) | {"photos": describe.cards(town.sample(3))} for town in towns[part]
        ],
        "paging": paging,
    }


def _summary(found: PlaceCount) -> Data:
    return {
        "name": found.place[-1],
        "path": found.place,
        "label": place_label(found.place),
        "total": found.photos,
        "query": place_query(found.place),
    }
