"""The photos that a request is about: those it names, or the results of its query."""

import base64
import zlib
from typing import cast, get_args

import numpy as np
from werkzeug.exceptions import BadRequest

from indexer.records import Hits
from indexer.search.results import Sort
from searchapp.web import parameters
from searchapp.web.services import library

_MAX_IDS = 2**24


def requested_hits() -> Hits:
    return library.search(
        parameters.text("q"),
        min_confidence=parameters.number("min_confidence", 0.0, 1.0),
        sort=cast(Sort, parameters.choice("sort", get_args(Sort))),
    )


def selected() -> list[int]:
    """Return the ids in `photo`, or with `all` those of a whole search but for the `except` ones.

    A page sends the results that it has `shown`, since the search may find others by now.
    """
    if parameters.flag("all"):
        shown, left_out = parameters.text("shown"), set(parameters.ids("except"))
        if shown:
            every = _unpacked(shown) + parameters.ids("photo")
        else:
            hits = requested_hits()
            every = (hits if parameters.flag("look_alikes") else hits.best).ids
        ids = [each for each in dict.fromkeys(every) if each not in left_out]
    else:
        ids = parameters.ids("photo")
    if not ids:
        raise BadRequest("Select at least one photo.")
    return ids


def packed(hits: Hits) -> str:
    """Return the hits' ids as a compressed bitmap, short enough for a form to carry."""
    bitmap = np.packbits(np.bincount(hits.results.snapshot.ids[hits.results.rows]) > 0)
    return base64.urlsafe_b64encode(zlib.compress(bitmap.tobytes(), 1)).decode()


def _unpacked(text: str) -> list[int]:
    try:
        bitmap = zlib.decompressobj().decompress(base64.urlsafe_b64decode(text), _MAX_IDS // 8)
    except (ValueError, zlib.error) as error:
        raise BadRequest("shown must be as a page of results gave it.") from error
    return np.flatnonzero(np.unpackbits(np.frombuffer(bitmap, np.uint8))).tolist()
