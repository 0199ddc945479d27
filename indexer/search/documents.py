"""What the search index holds of each photo."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import accumulate
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from indexer.photos.facts import start_of
from indexer.photos.ignored import is_bundle
from indexer.photos.places import Place, place_of
from indexer.photos.tagnames import tidy
from indexer.search.words import fold, pairs, stems
from indexer.storage.folders import is_within
from indexer.storage.photos import StoredPhoto
from indexer.storage.storage import Storage
from indexer.storage.tag_pairs import tag_pairs
from indexer.storage.tags import TagTree

FIELDS = ("text", "place_text", "place", "folder", "camera", "lens", "label", "rating", "state")
"""The fields whose terms a photo simply has or lacks."""

TAG_IDS = "tag_ids"
"""The arrays' further field: a photo's tags by id, each with its confidence."""

UNDATED = -(1 << 40)

_LONGEST_VALUE = 200
_MOST_WORDS = 2000
_EPOCH, _SECOND = datetime(1970, 1, 1), timedelta(seconds=1)


class StoredFields(NamedTuple):
    id: int
    checksum: int
    """Of all that the document is made from, apart from its tags."""
    taken: int
    """Seconds since 1970, or `UNDATED`. A year's first second means that no month is known."""
    position: tuple[float, float] | None
    """Latitude and longitude."""
    confidences: dict[int, float]
    """By tag id, whatever the cut, as `tag_pairs` gives them."""


class Document(NamedTuple):
    path: str
    stored: StoredFields
    terms: dict[str, list[str]]
    """By field."""
    tree: TagTree
    """Has the tags' names."""


def documents(storage: Storage, ids: np.ndarray) -> Iterator[Document]:
    """Yield a document for each of the photos that still exists."""
    roots = tuple(folder.path for folder in storage.folders.all())
    for start in range(0, len(ids), 1000):
        # In this order, a checksum is never newer than its photo, and the tree has every tag.
        pairs = tag_pairs(storage, ids[start : start + 1000])
        photos, tree = storage.photos.many(pairs.ids), storage.tags.tree()
        checksums = dict(zip(pairs.ids.tolist(), pairs.checksums.tolist(), strict=True))
        tags: dict[int, dict[int, float]] = defaultdict(dict)
        columns = pairs.ids[pairs.places], pairs.tag_ids, pairs.confidences
        for photo_id, tag_id, confidence in zip(*(c.tolist() for c in columns), strict=True):
            tags[photo_id][tag_id] = confidence
        for photo in photos:
            latitude, longitude = photo.details.latitude, photo.details.longitude
            position = None if latitude is None or longitude is None else (latitude, longitude)
            taken = _seconds(photo.details.taken)
            stored = StoredFields(photo.id, checksums[photo.id], taken, position, tags[photo.id])
            yield Document(photo.path, stored, _terms(photo, roots), tree)


def value_term(value: str) -> str:
    """Return the term for a field that holds one whole value, such as the colour label."""
    return fold(tidy(value))[:_LONGEST_VALUE]


def folder_term(path: str) -> str:
    """Return a folder's term, which is a prefix of its subfolders' terms and of no others.

    It is escaped because a path need not be valid Unicode, and Whoosh's terms must be.
    """
    return os.path.join(path, "").encode("unicode_escape").decode()


def outside_bundles(folder: str) -> str:
    """Return the folder, or the bundle that it is in: Apple Photos' own folders mean nothing."""
    outer = (str(each) for each in reversed(PurePath(folder).parents) if is_bundle(each.name))
    return next(outer, folder)


def folder_path(term: str) -> str:
    return os.path.normpath(term.encode().decode("unicode_escape"))


def term_place(term: str) -> Place:
    """Return the place of a term such as `Italy|Tuscany|`. A photo has one for each level."""
    return tuple(term.split("|")[:-1])


def _terms(photo: StoredPhoto, roots: tuple[str, ...]) -> dict[str, list[str]]:
    details = photo.details
    folder, name = os.path.split(photo.path)
    name = details.original_name or name
    suffixes = [os.path.splitext(path)[1] for path in (name, photo.raw_path or "")]
    folders, folder_words = _folder_terms(folder, roots)
    place = [tidy(name)[:_LONGEST_VALUE] + "|" for name in place_of(details)]
    terms: dict[str, Iterable[str]] = {
        "text": _text_terms([os.path.splitext(name)[0], *suffixes, details.title, details.caption])
        + folder_words,
        "place_text": _text_terms((details.place or "").split(",")),
        "place": accumulate(place),
        "folder": folders,
        "camera": [tidy(details.camera or "")[:_LONGEST_VALUE]],
        "lens": [value_term(details.lens or "")],
        "label": [value_term(details.label or "")],
        "rating": [str(details.rating or 0)],
        "state": ["video" * (details.duration is not None)],
    }
    return {field: list(filter(None, dict.fromkeys(each))) for field, each in terms.items()}


def _seconds(taken: str | None) -> int:
    if not taken:
        return UNDATED
    start = start_of(taken)
    return (start - _EPOCH) // _SECOND + (len(taken) > 4 and start == start_of(taken[:4]))


def _text_terms(texts: Sequence[str | None]) -> list[str]:
    each = (stems(text)[:_MOST_WORDS] for text in texts if text)
    return [term for words in each for term in words + pairs(words)]


@lru_cache(maxsize=256)
def _folder_terms(folder: str, roots: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Return the terms and the words of the folders from the followed one down to this one."""
    folder = outside_bundles(folder)
    root = min((root for root in roots if is_within(folder, root)), key=len, default=folder)
    names = folder[len(os.path.dirname(root)) :].strip(os.sep).split(os.sep)
    paths = list(accumulate(names, os.path.join, initial=os.path.dirname(root)))[1:]
    return list(map(folder_term, paths)), _text_terms(names)
