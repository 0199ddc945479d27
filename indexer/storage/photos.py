"""Photos as the rest of the program sees them: details, user tags and machine tags."""

import os
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from indexer.errors import NotFoundError
from indexer.photos.facts import Details
from indexer.storage.catalogue import IN_LIST, Catalogue, id_list
from indexer.storage.tag_store import TagStore
from indexer.storage.tags import TagTree

DETAILS = tuple(field.name for field in fields(Details))
TAG_ID = np.dtype("<i4")
CONFIDENCE = np.dtype("<f4")

# Turning a photo leaves its file's fingerprint alone, but outdates its thumbnail and features.
UPRIGHT = "fingerprint + orientation - 1"
# A bare year is no time, though SQLite would read it as a number.
_HOURS = "iif(length(taken) >= 10, strftime('%s', taken) / 3600.0, NULL)"

_SELECT = f"""
SELECT id, {UPRIGHT}, state, path, raw_path, clip_path, user_tags, rejected_tags, tag_ids,
    confidences, {", ".join(DETAILS)}
FROM photos LEFT JOIN suggestions ON photo_id = id WHERE state != 'gone'
"""


@dataclass(frozen=True)
class StoredPhoto:
    id: int
    fingerprint: int
    """Identifies the picture as it is shown, so it changes when the photo is turned."""
    offline: bool
    path: str
    raw_path: str | None
    """The RAW half of a RAW+JPEG pair."""
    clip_path: str | None
    """The moving half of a Live Photo."""
    details: Details
    user_tags: tuple[int, ...]
    """The ids of the owner's tags on it, and of their ancestors."""
    rejected: tuple[int, ...]
    """A rejection also covers the tag's descendants, which are not listed."""
    machine: dict[int, float]
    """The confidence of each suggested tag that the owner has not ruled on, best first."""


class Labels(NamedTuple):
    """The tags, times and positions of n photos, as arrays in order of id."""

    ids: np.ndarray
    details: np.ndarray
    """(n, 4) hours since 1970, latitude and longitude, NaN where unknown, and a folder's number."""
    user: tuple[np.ndarray, np.ndarray]
    """(tag ids, n + 1 offsets): the `indices` and `indptr` of a sparse matrix."""
    rejected: tuple[np.ndarray, np.ndarray]


class Claims(NamedTuple):
    """The ids of the tags that a photo's keywords and decisions give it, and of those rejected."""

    claimed: set[int]
    rejected: set[int]

    def user_tags(self, tree: TagTree) -> set[int]:
        """Return the claimed tags that no rejection covers, with their ancestors."""
        lineages = (tree[tag_id].lineage for tag_id in self.claimed)
        return set().union(*filter(self.rejected.isdisjoint, lineages))


class PhotoStore:
    """Reads photos. A deleted one keeps its row and its decisions, but is never returned."""

    def __init__(self, catalogue: Catalogue, tags: TagStore) -> None:
        self._catalogue = catalogue
        self._tags = tags

    def __len__(self) -> int:
        return int(self._catalogue.value("SELECT count(*) FROM photos WHERE state != 'gone'"))

    def __bool__(self) -> bool:
        return bool(self._catalogue.value("SELECT 1 FROM photos WHERE state != 'gone' LIMIT 1"))

    def __iter__(self) -> Iterator[StoredPhoto]:
        return self.each(self.fingerprints()[0])

    def get(self, photo_id: int) -> StoredPhoto:
        for photo in self.many([photo_id]):
            return photo
        raise NotFoundError("There is no such photo.")

    def many(self, ids: Iterable[int]) -> list[StoredPhoto]:
        """Return those of the photos that exist, in the order given."""
        ids = [int(each) for each in ids]
        rows = self._catalogue.execute(f"{_SELECT} AND id {IN_LIST}", id_list(ids)).fetchall()
        tree = self._tags.tree()
        found = {row[0]: _photo(row, tree) for row in rows}
        return [found[each] for each in ids if each in found]

    def each(self, ids: Sequence[int] | np.ndarray) -> Iterator[StoredPhoto]:
        """Yield what `many` returns, reading a batch at a time."""
        for start in range(0, len(ids), 1000):
            yield from self.many(ids[start : start + 1000])

    def paths(self, ids: Iterable[int]) -> dict[int, str]:
        """Return the photos' paths by id, the newest photo first."""
        rows = self._catalogue.execute(
            f"SELECT id, path FROM photos WHERE id {IN_LIST} ORDER BY taken DESC, id", id_list(ids)
        )
        return {photo_id: os.fsdecode(path) for photo_id, path in rows}

    def fingerprints(
        self, *, offline: bool = True, among: Iterable[int] | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids and fingerprints of all photos, or of those `among` some, sorted by id."""
        where, parameters = ("", ()) if among is None else (f"AND id {IN_LIST}", (id_list(among),))
        rows = self._catalogue.execute(
            f"SELECT id, {UPRIGHT} FROM photos WHERE state IN ('present', ?) {where} ORDER BY id",
            "offline" if offline else "present",
            *parameters,
        )
        table = np.fromiter(rows, [("id", np.int64), ("fingerprint", np.int64)])
        return table["id"].copy(), table["fingerprint"].copy()

    def changed_since(self, revision: int) -> np.ndarray:
        """Return the ids of the photos that changed in any way, or left, after the revision."""
        return self._ids("revision", revision)

    def inputs_changed_since(self, revision: int) -> np.ndarray:
        """Return the ids of the photos whose files, details or user tags changed after it."""
        return self._ids("taught", revision)

    def labels(self, ids: Iterable[int] | None = None) -> Labels:
        """Return the labels of the given photos that exist, or of all."""
        where, parameters = ("", ()) if ids is None else (f"AND id {IN_LIST}", (id_list(ids),))
        rows = self._catalogue.execute(
            f"SELECT id, user_tags, rejected_tags, {_HOURS}, latitude, longitude, path FROM photos"
            f" WHERE state != 'gone' {where} ORDER BY id",
            *parameters,
        ).fetchall()
        details = [(*row[3:6], zlib.crc32(os.path.dirname(row[6])) + 1) for row in rows]
        return Labels(
            np.array([row[0] for row in rows], np.int64),
            np.array(details, float).reshape(-1, 4),
            _sparse([row[1] for row in rows]),
            _sparse([row[2] for row in rows]),
        )

    def any_tagged(self, tag_ids: Iterable[int]) -> bool:
        """Return whether a keyword or a decision gives any photo one of these tags."""
        return bool(
            self._catalogue.value(
                f"SELECT 1 FROM decisions WHERE tag_id {IN_LIST} AND verdict = 'user' UNION ALL"
                f" SELECT 1 FROM keywords WHERE tag_id {IN_LIST} AND NOT stale LIMIT 1",
                *[id_list(tag_ids)] * 2,
            )
        )

    def under(self, top_ids: Iterable[int]) -> set[int]:
        """Return the photos with a keyword, decision or suggestion in these tags' branches."""
        tree = self._tags.tree()
        tag_ids = {each for top in top_ids for each in tree.branch(top)}
        tag_ids |= {alias for alias, target in tree.aliases.items() if target in tag_ids}
        decided = self._catalogue.column(
            f"SELECT photo_id FROM keywords WHERE tag_id {IN_LIST}"
            f" UNION SELECT photo_id FROM decisions WHERE tag_id {IN_LIST}",
            *[id_list(tag_ids)] * 2,
        )
        rows = self._catalogue.execute("SELECT photo_id, tag_ids FROM suggestions").fetchall()
        suggested, offsets = _sparse([blob for _, blob in rows])
        found = np.flatnonzero(np.isin(suggested, list(tag_ids)))
        return {*decided, *(rows[row][0] for row in np.searchsorted(offsets, found, "right") - 1)}

    def claims(self, ids: Collection[int]) -> dict[int, Claims]:
        """Return what keywords and decisions say of each photo, leaving out deleted tags."""
        tree = self._tags.tree()
        claims = {photo_id: Claims(set(), set()) for photo_id in ids}
        for photo_id, tag_id, verdict in self._catalogue.execute(
            f"SELECT photo_id, tag_id, verdict FROM decisions WHERE photo_id {IN_LIST} UNION ALL"
            f" SELECT photo_id, tag_id, 'user' FROM keywords"
            f" WHERE photo_id {IN_LIST} AND NOT stale",
            *[id_list(ids)] * 2,
        ):
            if not (tag := tree[tag_id]).deleted:
                claimed, rejected = claims[photo_id]
                (claimed if verdict == "user" else rejected).add(tag.id)
        return claims

    def touch(self, ids: Iterable[int]) -> None:
        """Work out the photos' user tags again, after a change to keywords, decisions or tags.

        The column `revision` records any change to a photo, and `taught` one that comes this way.
        """
        if not (ids := set(map(int, ids))):
            return
        tree, revision = self._tags.tree(), self._catalogue.next_revision()
        self._catalogue.execute_many(
            "UPDATE photos SET revision = ?1, taught = ?1, user_tags = ?2, rejected_tags = ?3"
            " WHERE id = ?4",
            [
                (revision, _pack(claims.user_tags(tree)), _pack(claims.rejected), photo_id)
                for photo_id, claims in self.claims(ids).items()
            ],
        )

    def _ids(self, column: str, revision: int) -> np.ndarray:
        ids = self._catalogue.column(f"SELECT id FROM photos WHERE {column} > ?", int(revision))
        return np.sort(np.array(ids, np.int64))


def _photo(row: tuple, tree: TagTree) -> StoredPhoto:
    photo_id, fingerprint, state, path, raw, clip, user, rejected, tag_ids, confidences = row[:10]
    user, rejected = unpack(user), unpack(rejected)
    refused = set(rejected)
    machine: dict[int, float] = {}
    for tag_id, confidence in zip(unpack(tag_ids), unpack(confidences, CONFIDENCE), strict=True):
        tag = tree[tag_id]
        stopped = tag.deleted or tag.chosen_spreading is False
        if not stopped and tag.id not in user and refused.isdisjoint(tag.lineage):
            machine.setdefault(tag.id, confidence)
    paths = os.fsdecode(path), raw and os.fsdecode(raw), clip and os.fsdecode(clip)
    return StoredPhoto(
        photo_id,
        fingerprint,
        state == "offline",
        *paths,
        Details(*row[10:]),
        user,
        rejected,
        machine,
    )


def _pack(tag_ids: set[int]) -> bytes:
    return np.array(sorted(tag_ids), TAG_ID).tobytes()


def unpack(blob: bytes | None, dtype: np.dtype = TAG_ID) -> tuple:
    return tuple(np.frombuffer(blob, dtype).tolist()) if blob else ()


def _sparse(blobs: list[bytes]) -> tuple[np.ndarray, np.ndarray]:
    offsets = np.cumsum([0, *map(len, blobs)]) // TAG_ID.itemsize
    return np.frombuffer(b"".join(blobs), TAG_ID).copy(), offsets
