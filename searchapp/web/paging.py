"""Cuts a long list into the page that the request asks for."""

import math

from searchapp.web import parameters

PHOTOS_A_PAGE = 100
LONGEST_PAGE = 1000


def requested_page(total: int, size: int = PHOTOS_A_PAGE) -> tuple[slice, dict[str, int]]:
    """The part of `total` items to show, and the `paging` object that says where it lies."""
    size = parameters.number("limit", 1, LONGEST_PAGE) or size
    page = parameters.number("page", 1, parameters.LARGEST_ID) or 1
    paging = {"page": page, "pages": math.ceil(total / size)}
    return slice((page - 1) * size, page * size), paging
