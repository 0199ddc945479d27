"""Many photos' tags at once, as arrays. The rules are those of `StoredPhoto.machine`."""

import zlib
from typing import NamedTuple

import numpy as np

from indexer.storage.catalogue import IN_LIST, id_list
from indexer.storage.photos import CONFIDENCE, DETAILS, TAG_ID
from indexer.storage.storage import Storage

MAX_MACHINE = 0.999
"""A confidence of 1 marks a user tag, so the machine's stops short of it."""

MIN_MACHINE = 0.02
"""Fainter confidences, which are half of those stored, are left out."""

REJECTED = -1
"""In place of a confidence."""

_SELECT = f"""
SELECT id, CAST(json_array(hex(path), hex(raw_path), {", ".join(DETAILS)}) AS BLOB),
    user_tags, rejected_tags, coalesce(tag_ids, x''), coalesce(confidences, x'')
FROM photos LEFT JOIN suggestions ON photo_id = id WHERE state != 'gone' AND id {IN_LIST}
ORDER BY id
"""


class TagPairs(NamedTuple):
    """n photos in order of id, and k pairs of a photo and a tag in order of photo."""

    ids: np.ndarray
    checksums: np.ndarray
    """(n,) of each photo's path and details, and of the folders that the library follows."""
    places: np.ndarray
    """(k,) the photo's position in `ids`."""
    tag_ids: np.ndarray
    confidences: np.ndarray


def tag_pairs(storage: Storage, ids: np.ndarray) -> TagPairs:
    """Return the tags of the photos that exist. A parent is as likely as its likeliest child."""
    seed = zlib.crc32(ascii([folder.path for folder in storage.folders.all()]).encode())
    rows = storage.catalogue.execute(_SELECT, id_list(ids)).fetchall()
    found, facts, user, rejected, suggested, confidences = list(zip(*rows, strict=True)) or [()] * 6
    tree = storage.tags.tree()  # Read after the photos, so that it has all their tags.

    def pairs(blobs: tuple[bytes, ...]) -> np.ndarray:
        """Each pair as one number: the photo's place times the tree's size, plus the tag's id."""
        counts = np.fromiter(map(len, blobs), np.int64) // TAG_ID.itemsize
        places = np.arange(len(blobs)).repeat(counts)
        return places * tree.size + np.frombuffer(b"".join(blobs), TAG_ID)

    given, refused = pairs(user), pairs(rejected)
    values = np.frombuffer(b"".join(confidences), CONFIDENCE)
    likely = values >= MIN_MACHINE
    places, tag_ids = np.divmod(pairs(suggested)[likely], tree.size)
    tags = {each: tree[each] for each in np.flatnonzero(np.bincount(tag_ids)).tolist()}
    # A row of ids for each tag, from the root down and padded with 0. A stopped tag's is all 0.
    lineages = np.zeros((tree.size, max((len(t.path) for t in tags.values()), default=1)), np.int64)
    for tag_id, tag in tags.items():
        if not (tag.deleted or tag.chosen_spreading is False):
            lineages[tag_id, : len(tag.lineage)] = tag.lineage
    levels = lineages[tag_ids]
    guessed = places[:, None] * tree.size + levels
    counted = (levels > 0) & ~np.isin(guessed, refused).any(axis=1, keepdims=True)
    values = np.minimum(values[likely], MAX_MACHINE).repeat(counted.sum(axis=1))
    values = np.concatenate([np.full(len(refused), REJECTED), np.ones(len(given)), values])
    # Suggestions are stored best first, so a pair's first confidence is the one that counts.
    keys, first = np.unique(np.concatenate([refused, given, guessed[counted]]), return_index=True)
    checksums = np.array([zlib.crc32(each, seed) for each in facts], np.uint32)
    places, tag_ids = np.divmod(keys, tree.size)
    return TagPairs(
        np.array(found, np.int64), checksums, places, tag_ids, values[first].astype(np.float32)
    )
