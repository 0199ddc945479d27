"""The clauses that a photo simply meets or not. Each returns the mask of those that do."""

import os
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce

import numpy as np

from indexer.search.dates import Period, seconds
from indexer.search.documents import UNDATED, folder_path, folder_term, outside_bundles, value_term
from indexer.search.parser import Clause
from indexer.search.place_names import place_names
from indexer.search.snapshot import Snapshot
from indexer.search.syntax import QueryError
from indexer.search.words import fold, pairs, stem, stems, words

_DATE = re.compile(r"\d{4}(-\d\d){0,2}", re.ASCII)
_SUFFIX = re.compile(r"\.(?=[A-Za-z][A-Za-z0-9]{1,3}$)")
_EARTH_KM = 6371
_RATING = re.compile(r"-1|[0-5]")
_COMPARISON = re.compile(r"([<>])(=?)(.*)", re.DOTALL)


def text(
    snapshot: Snapshot, clause: Clause, fields: Sequence[str] = ("text", "place_text")
) -> np.ndarray:
    """Match words in a title, caption, place, file name or folder name."""

    def having(term: str, prefix: bool = False) -> np.ndarray:
        return reduce(np.logical_or, (snapshot.having(f, term, prefix=prefix) for f in fields))

    whole = _SUFFIX.sub("\n", clause.text)
    pieces = whole.splitlines() if clause.quoted else whole.split()
    if clause.prefix and (begun := words(clause.text)):
        last = having(begun[-1], prefix=True) | having(stem(begun[-1]))
        found = [*(having(stem(word)) for word in begun[:-1]), last]
    else:
        found = [having(term) for piece in map(stems, pieces) for term in pairs(piece) or piece]
    return reduce(np.logical_and, found) if found else snapshot.having("text")


def folder(snapshot: Snapshot, clause: Clause) -> np.ndarray:
    """Match photos under this absolute path, or under a folder whose path has these names."""
    path = os.path.expanduser(clause.text) if clause.text.startswith(("~/", "~\\")) else clause.text
    if os.path.isabs(path):
        start = folder_term(outside_bundles(os.path.normpath(path)))
        return snapshot.having(
            "folder", start.rstrip("/\\") if clause.prefix else start, prefix=True
        )
    names = "/" + fold(path).replace("\\", "/").strip("/") + ("" if clause.prefix else "/")
    return _where(snapshot, "folder", lambda term: names in _folded_path(term))


def place(snapshot: Snapshot, clause: Clause) -> np.ndarray:
    """Match photos taken in a place with this name, or with the words in their own place names."""
    names = place_names(snapshot)
    terms = names.starting(clause.text) if clause.prefix else names.at(clause.text)
    found = snapshot.having("place", *terms)
    return found if "|" in clause.text else found | text(snapshot, clause, ["place_text"])


def near(snapshot: Snapshot, clause: Clause) -> np.ndarray:
    """Match photos within a number of kilometres, by default one, of a latitude and longitude."""
    try:
        latitude, longitude, *more = map(float, clause.text.split(","))
        (km,) = more or [1.0]
        if not (abs(latitude) <= 90 and abs(longitude) <= 180 and km > 0):
            raise ValueError
    except ValueError:
        message = "Write a position like near:48.137,11.575, or near:48.137,11.575,20 for 20 km."
        raise QueryError(message, clause.startchar) from None
    here, there = np.radians([latitude, longitude], dtype=np.float32), snapshot.positions
    north, east = (np.sin((there - here) / 2) ** 2).T
    haversine = north + np.cos(here[0]) * np.cos(there[:, 0]) * east
    return haversine <= np.sin(min(km / _EARTH_KM, np.pi) / 2) ** 2


def date(snapshot: Snapshot, clause: Clause) -> np.ndarray:
    def span(text: str) -> tuple[int, int]:
        if not _DATE.fullmatch(text):
            raise ValueError
        return seconds(np.datetime64(text))

    return Period(*_range(clause, span, "2019, 2019-06, 2019-06-21 or 2019..2021")).mask(snapshot)


def rating(snapshot: Snapshot, clause: Clause) -> np.ndarray:
    def stars(text: str) -> tuple[int, int]:
        if not _RATING.fullmatch(text):
            raise ValueError
        return int(text), int(text) + 1

    start, stop = _range(clause, stars, "4, 3..5 or 3.., from 0 to 5")
    return snapshot.having("rating", *(str(n) for n in range(-1, 6) if start <= n < stop))


def label(snapshot: Snapshot, clause: Clause) -> np.ndarray:
    return snapshot.having("label", value_term(clause.text), prefix=clause.prefix)


def equipment(snapshot: Snapshot, clause: Clause) -> np.ndarray:
    """Match photos whose camera's or lens's name has all these words."""
    wanted = words(clause.text)

    def fits(name: str) -> bool:
        have = words(name)
        if clause.prefix:
            have += [word[: len(wanted[-1])] for word in have]
        return set(wanted) <= set(have)

    return _where(snapshot, clause.fieldname, lambda name: bool(wanted) and fits(name))


def state(snapshot: Snapshot, clause: Clause) -> np.ndarray:
    match clause.text.lower():
        case "video":
            return snapshot.having("state", "video")
        case "tagged":
            return snapshot.tagged
        case "untagged":
            return ~snapshot.tagged
        case "undated":
            return snapshot.taken == UNDATED
    raise QueryError("Write is:untagged, is:tagged, is:undated or is:video.", clause.startchar)


def _where(snapshot: Snapshot, field: str, fits: Callable[[str], bool]) -> np.ndarray:
    terms = map(bytes.decode, snapshot.terms(field).tolist())
    return snapshot.having(field, *filter(fits, terms))


@lru_cache(1 << 15)
def _folded_path(term: str) -> str:
    return fold(folder_path(term)).replace("\\", "/") + "/"


def _range(
    clause: Clause, span: Callable[[str], tuple[int, int]], forms: str
) -> tuple[float, float]:
    """Return the start and exclusive stop of `a`, `a..b`, `a..`, `..b`, `>a`, `<=b` and so on."""
    try:
        if clause.prefix or clause.text == "..":
            raise ValueError
        if comparison := _COMPARISON.fullmatch(clause.text):
            sign, or_equal, value = comparison.groups()
            start, stop = span(value)
            if sign == ">":
                return start if or_equal else stop, np.inf
            return -np.inf, stop if or_equal else start
        first, dots, last = clause.text.partition("..")
        last = last if dots else first
        bounds = span(first)[0] if first else -np.inf, span(last)[1] if last else np.inf
    except ValueError:
        message = f"“{clause.text}” is not a {clause.fieldname}. Write it like {forms}."
        raise QueryError(message, clause.startchar) from None
    if bounds[0] >= bounds[1]:
        raise QueryError(f"The range “{clause.text}” ends before it starts.", clause.startchar)
    return bounds


BY_NAME: dict[str, Callable[[Snapshot, Clause], np.ndarray]] = {
    "text": text,
    "folder": folder,
    "place": place,
    "near": near,
    "date": date,
    "rating": rating,
    "label": label,
    "camera": equipment,
    "lens": equipment,
    "is": state,
}
