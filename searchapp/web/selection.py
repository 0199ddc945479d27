"""The photos that a request is about: those it names, or the results of its query."""

from typing import cast, get_args

from werkzeug.exceptions import BadRequest

from indexer.records import Hits
from indexer.search.results import Sort
from searchapp.web import parameters
from searchapp.web.services import library


def requested_hits() -> Hits:
    return library.search(
        parameters.text("q"),
        min_confidence=parameters.number("min_confidence", 0.0, 1.0),
        sort=cast(Sort, parameters.choice("sort", get_args(Sort))),
    )


def selected() -> list[int]:
    """The ids in `photo`, or with `all` every result of the query `q`."""
    ids = requested_hits().ids if parameters.flag("all") else parameters.ids("photo")
    if not ids:
        raise BadRequest("Select at least one photo.")
    return ids
