"""The HPM paper's semantic groups: tags that go together, found by factorising a library's tags."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from indexer.storage.storage import Storage
from indexer.tagging.completion.lesson import spaced
from indexer.tagging.nmf import factorise

_PHOTOS = 10_000
_MOST_TOPICS = 36
_PHOTOS_PER_TOPIC = 10


class Topic(NamedTuple):
    """Both lists have the most typical first."""

    tag_ids: list[int]
    photo_ids: list[int]


def topics(storage: Storage) -> list[Topic]:
    """From the user tags that spread and the machine tags above the cut, largest topic first."""
    cut, ids = storage.settings.cut, spaced(storage.photos.fingerprints()[0], _PHOTOS)
    photos, tree = list(storage.photos.each(ids)), storage.tags.tree()
    entries = [
        (row, tag_id, confidence)
        for row, photo in enumerate(photos)
        for tag_id, confidence in (photo.machine | dict.fromkeys(photo.user_tags, 1)).items()
        if confidence >= cut and tree[tag_id].spreads
    ]
    if not entries:
        return []
    rows, tag_ids, confidences = zip(*entries, strict=True)
    used, columns = np.unique(tag_ids, return_inverse=True)
    tags = csr_array((np.array(confidences, np.float32), (rows, columns)))
    factors = factorise(tags, min(len(photos) // _PHOTOS_PER_TOPIC + 1, _MOST_TOPICS))
    return [
        Topic(used[top_tags].tolist(), [photos[row].id for row in top_photos])
        for top_tags, top_photos in factors.topics(6, 200)
    ]
