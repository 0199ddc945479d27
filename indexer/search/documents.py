"""What the index holds of a photo: for each field, its terms and their weights."""

import os
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from indexer.photos.tagnames import tidy
from indexer.search.words import fold, pairs, stems
from indexer.storage.folders import is_within
from indexer.storage.photos import Photo
from indexer.storage.storage import Storage
from indexer.storage.tags import TagTree

FIELDS = (
    "tag",
    "rejected",
    "text",
    "place",
    "folder",
    "camera",
    "lens",
    "label",
    "rating",
    "state",
)

MOST_MACHINE = 0.999
"""A weight of 1 marks a user tag, so the machine's confidence stops short of it."""

LEAST_MACHINE = 0.02
"""Half of a photo's candidates are fainter than this. They are worked out on demand."""

UNDATED = -(1 << 40)

_LONGEST_VALUE = 200
_MOST_WORDS = 2000
_EPOCH, _SECOND = datetime(1970, 1, 1), timedelta(seconds=1)


class Document(NamedTuple):
    id: int
    taken: int
    """Seconds since 1970, or `UNDATED`."""
    fields: dict[str, dict[bytes, float]]


def documents(storage: Storage, ids: np.ndarray) -> Iterator[Document]:
    """Of those of the photos that exist."""
    roots = tuple(folder.path for folder in storage.folders.all())
    for start in range(0, len(ids), 1000):
        photos = storage.photos.many(ids[start : start + 1000])
        tree = storage.tags.tree()  # Read after the photos, so that it has all their tags.
        yield from (_document(photo, tree, roots) for photo in photos)


def tag_term(tag_id: int) -> bytes:
    """Tags are indexed by id, so that renaming one changes no postings."""
    return b"%d" % tag_id


def value_term(value: str) -> bytes:
    """For the fields that hold one whole value, such as the camera's name."""
    return fold(tidy(value))[:_LONGEST_VALUE].encode()


def folder_term(path: str) -> bytes:
    """Ends in a separator, so that it is a prefix of its subfolders' terms and of no others."""
    return os.path.join(path, "").encode(errors="surrogatepass")


def folder_path(term: bytes) -> str:
    return os.path.normpath(term.decode(errors="surrogatepass"))


def _document(photo: Photo, tree: TagTree, roots: tuple[str, ...]) -> Document:
    details = photo.details
    folder, name = os.path.split(photo.path)
    place = _text_terms((details.place or "").split(",")) | _folder_terms(folder, roots)
    fields = {
        "tag": _tag_terms(photo, tree),
        "rejected": dict.fromkeys(map(tag_term, photo.rejected), 1.0),
        "text": _text_terms([os.path.splitext(name)[0], details.title, details.caption]),
        "place": place,
        "folder": {folder_term(folder): 1.0},
        "camera": _whole(details.camera),
        "lens": _whole(details.lens),
        "label": _whole(details.label),
        "rating": _whole(str(details.rating or 0)),
        "state": _whole(None if photo.user_tags else "untagged"),
    }
    taken = (
        (datetime.fromisoformat(details.taken) - _EPOCH) // _SECOND if details.taken else UNDATED
    )
    return Document(photo.id, taken, {field: terms for field, terms in fields.items() if terms})


def _tag_terms(photo: Photo, tree: TagTree) -> dict[bytes, float]:
    """A parent is as likely as its likeliest child, which is how it finds its children."""
    weights = dict.fromkeys(photo.user_tags, 1.0)
    for tag_id, confidence in photo.machine.items():
        for each in tree[tag_id].lineage:
            if each not in weights and confidence >= LEAST_MACHINE:
                weights[each] = min(confidence, MOST_MACHINE)
    return {tag_term(tag_id): weight for tag_id, weight in weights.items()}


def _text_terms(texts: Sequence[str | None]) -> dict[bytes, float]:
    terms: dict[bytes, float] = {}
    for text in filter(None, texts):
        words = stems(text)[:_MOST_WORDS]
        terms |= {term.encode(): 1.0 for term in words + pairs(words)}
    return terms


@lru_cache(maxsize=256)
def _folder_terms(folder: str, roots: tuple[str, ...]) -> dict[bytes, float]:
    """From the name of the library's folder down: `/home/anna` says nothing of a photo."""
    root = min((root for root in roots if is_within(folder, root)), key=len, default=folder)
    return _text_terms(folder[len(os.path.dirname(root)) :].split(os.sep))


def _whole(value: str | None) -> dict[bytes, float]:
    return {value_term(value): 1.0} if value else {}
