"""What the search index holds of each photo."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from indexer.photos.facts import start_of
from indexer.photos.places import Place, place_of
from indexer.photos.tagnames import tidy
from indexer.search.words import fold, pairs, stems
from indexer.storage.folders import is_within
from indexer.storage.photos import StoredPhoto
from indexer.storage.storage import Storage
from indexer.storage.tags import TagTree

FIELDS = (
    "text", "place_text", "place", "folder", "camera", "lens", "label", "rating", "state",
    "rejected",
)  # fmt: skip
"""The fields whose terms a photo simply has or lacks."""

TAG_IDS = "tag_ids"
"""The arrays' further field: a photo's tags by id, each weighted by its confidence."""

MAX_MACHINE = 0.999
"""A weight of 1 marks a user tag, so the machine's confidence stops short of it."""

MIN_MACHINE = 0.02
"""Fainter confidences, which are half of those stored, are worked out on demand."""

UNDATED = -(1 << 40)

_LONGEST_VALUE = 200
_MOST_WORDS = 2000
_EPOCH, _SECOND = datetime(1970, 1, 1), timedelta(seconds=1)


class StoredFields(NamedTuple):
    id: int
    taken: int
    """Seconds since 1970, or `UNDATED`."""
    position: tuple[float, float] | None
    """Latitude and longitude."""
    confidences: dict[int, float]
    """By tag id, whatever the cut."""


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
        photos = storage.photos.many(ids[start : start + 1000])
        tree = storage.tags.tree()  # Read after the photos, so that it has all their tags.
        yield from (_document(photo, tree, roots) for photo in photos)


def value_term(value: str) -> str:
    """Return the term for a field that holds one whole value, such as the colour label."""
    return fold(tidy(value))[:_LONGEST_VALUE]


def folder_term(path: str) -> str:
    """Return a folder's term, which is a prefix of its subfolders' terms and of no others.

    It is escaped because a path need not be valid Unicode, and Whoosh's terms must be.
    """
    return os.path.join(path, "").encode("unicode_escape").decode()


def folder_path(term: str) -> str:
    return os.path.normpath(term.encode().decode("unicode_escape"))


def term_place(term: str) -> Place:
    """Return the place of a term such as `Italy|Tuscany|`. A photo has one for each level."""
    return tuple(term.split("|")[:-1])


def _document(photo: StoredPhoto, tree: TagTree, roots: tuple[str, ...]) -> Document:
    details = photo.details
    folder, name = os.path.split(photo.path)
    name = details.original_name or name
    suffixes = [os.path.splitext(path)[1] for path in (name, photo.raw_path or "")]
    folders, folder_words = _folder_terms(folder, roots)
    place = [tidy(name)[:_LONGEST_VALUE] + "|" for name in place_of(details)]
    terms: dict[str, Iterable[str]] = {
        "rejected": map(str, photo.rejected),
        "text": _text_terms([os.path.splitext(name)[0], *suffixes, details.title, details.caption])
        + folder_words,
        "place_text": _text_terms((details.place or "").split(",")),
        "place": accumulate(place),
        "folder": folders,
        "camera": [tidy(details.camera or "")[:_LONGEST_VALUE]],
        "lens": [value_term(details.lens or "")],
        "label": [value_term(details.label or "")],
        "rating": [str(details.rating or 0)],
        "state": ["untagged" * (not photo.user_tags), "video" * (details.duration is not None)],
    }
    taken = (start_of(details.taken) - _EPOCH) // _SECOND if details.taken else UNDATED
    latitude, longitude = details.latitude, details.longitude
    position = None if latitude is None or longitude is None else (latitude, longitude)
    stored = StoredFields(photo.id, taken, position, _confidences(photo, tree))
    distinct = {field: list(filter(None, dict.fromkeys(each))) for field, each in terms.items()}
    return Document(photo.path, stored, distinct, tree)


def _confidences(photo: StoredPhoto, tree: TagTree) -> dict[int, float]:
    """A parent is as likely as its likeliest child, which is how it finds its children."""
    confidences = dict.fromkeys(photo.user_tags, 1.0)
    for tag_id, confidence in photo.machine.items():
        if confidence >= MIN_MACHINE:
            for each in tree[tag_id].lineage:
                confidences.setdefault(each, min(confidence, MAX_MACHINE))
    return confidences


def _text_terms(texts: Sequence[str | None]) -> list[str]:
    each = (stems(text)[:_MOST_WORDS] for text in texts if text)
    return [term for words in each for term in words + pairs(words)]


@lru_cache(maxsize=256)
def _folder_terms(folder: str, roots: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The folders from the library's own down, and their words. `/home/anna` says nothing."""
    root = min((root for root in roots if is_within(folder, root)), key=len, default=folder)
    names = folder[len(os.path.dirname(root)) :].strip(os.sep).split(os.sep)
    paths = list(accumulate(names, os.path.join, initial=os.path.dirname(root)))[1:]
    return list(map(folder_term, paths)), _text_terms(names)
