"""The HPM paper's semantic groups: tags that go together, found by factorising a library's tags."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from indexer.storage.storage import Storage
from indexer.tagging.completion.training_set import spaced
from indexer.tagging.nmf import factorise

_PHOTOS = 10_000
_MAX_TOPICS = 36
_PHOTOS_PER_TOPIC = 10
_TAGS = 6
_MIN_WEIGHT = 0.2
"""Of the leading tag's, for another tag to be part of the topic."""


class Topic(NamedTuple):
    """Both lists have the most typical first."""

    tag_ids: list[int]
    photo_ids: list[int]


def topics(storage: Storage) -> list[Topic]:
    """Return the topics of the tags that spread, with machine tags from the cut, largest first."""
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
    factors = factorise(tags, min(len(photos) // _PHOTOS_PER_TOPIC + 1, _MAX_TOPICS))
    present = (tags > 0).astype(np.float32)
    found: dict[int, Topic] = {}
    for weights in factors.tags[np.argsort(-factors.photos.sum(0) * factors.tags.sum(1))]:
        best = np.argsort(-weights)[:_TAGS]
        best = best[weights[best] > _MIN_WEIGHT * weights[best[0]]]
        if not len(best):
            continue
        # A photo belongs if it has the leading tag, or others that together weigh as much.
        members = np.flatnonzero(present[:, best] @ weights[best] >= weights[best[0]])
        members = members[np.argsort(-(tags[members][:, best] @ weights[best]), kind="stable")]
        found.setdefault(best[0], Topic(used[best].tolist(), [photos[row].id for row in members]))
    return sorted(found.values(), key=lambda topic: -len(topic.photo_ids))
