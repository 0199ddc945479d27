"""Reads a request's parameters alike from its address, its form or its JSON body."""

import math
from collections.abc import Sequence
from typing import TypeVar
from urllib.parse import parse_qsl

from flask import Request, request
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import BadRequest
from werkzeug.utils import cached_property

LARGEST_ID = 2**31 - 1
PHOTOS_A_PAGE = 100
MAX_LIMIT = 1000

Number = TypeVar("Number", int, float)


class LosslessRequest(Request):
    """Keeps the bytes of an address that are not text, as a folder's name may hold them."""

    @cached_property
    def args(self) -> MultiDict[str, str]:
        query = self.query_string.decode(errors="surrogateescape")
        return MultiDict(parse_qsl(query, keep_blank_values=True, errors="surrogateescape"))


def text(name: str, default: str = "") -> str:
    given = _values(name)
    return given[-1] if given else default


def required(name: str) -> str:
    if not (given := text(name).strip()):
        raise BadRequest(f"The {name} is missing.")
    return given


def choice(name: str, choices: Sequence[str]) -> str:
    """Return one of `choices`: the first unless another is given."""
    if (given := text(name) or choices[0]) not in choices:
        raise BadRequest(f"{name} must be one of: {', '.join(choices)}.")
    return given


def flag(name: str, default: bool = False) -> bool:
    if not text(name):
        return default
    return choice(name, ("1", "0", "true", "false")) in ("1", "true")


def number(name: str, low: Number, high: Number) -> Number | None:
    """Return a number of the same type as its bounds, or None if it is not given."""
    given = text(name)
    return _parse(name, given, low, high) if given else None


def one_id(name: str) -> int:
    return _parse(name, required(name), 0, LARGEST_ID)


def ids(name: str) -> list[int]:
    """Return distinct ids in the order given, whether repeated, joined by commas or a JSON list."""
    parts = (part for value in _values(name) for part in value.split(",") if part)
    return list(dict.fromkeys(_parse(name, part, 0, LARGEST_ID) for part in parts))


def requested_page(total: int, size: int = PHOTOS_A_PAGE) -> tuple[slice, dict[str, int]]:
    """Return the slice of `total` items to show, and the `paging` object that describes it."""
    size = number("limit", 1, MAX_LIMIT) or size
    page = number("page", 1, LARGEST_ID) or 1
    paging = {"page": page, "pages": math.ceil(total / size)}
    return slice((page - 1) * size, page * size), paging


def _parse(name: str, given: str, low: Number, high: Number) -> Number:
    try:
        if low <= (value := type(low)(given)) <= high:
            return value
    except ValueError:
        pass
    kind = "whole number" if isinstance(low, int) else "number"
    raise BadRequest(f"{name} must be a {kind} from {low:,} to {high:,}.")


def _values(name: str) -> list[str]:
    if not (request.is_json and request.content_length):
        return request.values.getlist(name)
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise BadRequest("The body must be a flat JSON object.")
    given = body.get(name, request.args.getlist(name))
    values = given if isinstance(given, list) else [given]
    if any(isinstance(value, dict | list) for value in values):
        raise BadRequest(f"{name} must be text, a number or a list of them.")
    return [str(int(v) if isinstance(v, bool) else v) for v in values if v is not None]
