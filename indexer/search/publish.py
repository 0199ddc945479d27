"""The search index on disk: loading it, and bringing it up to date with the catalogue.

`index/whoosh` is the index of record, and `index/arrays` caches each of its segments.
`index/manifest` is written after each commit, and says which of the catalogue's changes Whoosh
has. If a publisher dies between the two, the same photos are simply published again.
"""

import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from indexer.atomic import DRAFTS, replacing
from indexer.progress import Progress
from indexer.search import whoosh_index
from indexer.search.documents import TAG_IDS, documents
from indexer.search.segment import MAX_ROWS, IndexSegment
from indexer.search.snapshot import Snapshot
from indexer.storage.storage import Storage

FORMAT = 6
"""Rises when photos would be indexed differently, which rebuilds the index."""

_TIERS = (0, 100, 1000, MAX_ROWS // 4)
_MAX_IN_A_TIER = 8


def publish(storage: Storage, progress: Progress) -> None:
    """Index the photos that changed, or all of them if the index is missing or damaged.

    Each batch is saved as it is done, so stopping at any moment loses only the batch in hand.
    """
    from indexer.locking import sole_holder  # Slow to import, and a search takes no lock.

    with sole_holder(storage.root / "index.lock", progress, "publishing"):
        SavedIndex(storage).update(progress)


class SavedIndex:
    """A library's index on disk. Not thread-safe."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._folder = storage.root / "index"
        self._whoosh, self._arrays = self._folder / "whoosh", self._folder / "arrays"
        self._identity = [FORMAT, storage.identity()]
        self._manifest: dict[str, Any] = {}
        self._segments: dict[str, IndexSegment] = {}
        self._cached: set[str] = set()

    def stamp(self) -> tuple[int, int, int] | None:
        """Return a value that changes whenever a batch is published."""
        with suppress(OSError):
            status = (self._folder / "manifest").stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
        return None

    def load(self) -> Snapshot | None:
        """Return what was last published for this catalogue, or None if it is lost or damaged."""
        with suppress(Exception):  # Whoosh unpickles its files, so damage can raise anything.
            manifest = self._manifest = json.loads(_read_checked(self._folder / "manifest"))
            revision, settled = manifest["revision"], manifest["settled"]
            is_ours = manifest["identity"] == self._identity
            contents = (file.name for file in self._whoosh.glob("*.toc"))
            if is_ours and revision <= self._storage.revision() and self._is_intact(contents):
                pending = np.array(manifest["pending"], np.int64)
                return self._with_rows(
                    Snapshot(revision=revision, pending=pending, settled=settled)
                )
        return None

    def update(self, progress: Progress) -> None:
        """Do the work of `publish`, whose lock the caller holds."""
        storage, cut = self._storage, self._storage.settings.cut
        snapshot = self.load()
        if snapshot is None or not self._is_intact(f"{name}.seg" for name in self._segments):
            (self._folder / "manifest").unlink(missing_ok=True)
            whoosh_index.create(self._whoosh)
            snapshot, self._manifest = Snapshot(), {"cut": cut, "commit": 0, "checksums": {}}
        revision = storage.revision()
        changed = storage.photos.changed_since(snapshot.revision)
        moved = _between(snapshot, self._manifest["cut"], cut)
        snapshot = snapshot.expecting(np.union1d(changed, moved), revision)
        if len(todo := snapshot.pending):
            todo = np.append(todo, np.setdiff1d(_worth_merging(snapshot), todo))
            progress.start("Publishing", len(todo))
        elif not self.stamp() or self._cached != self._segments.keys():
            self._save(snapshot, cut)
        for start in range(0, len(todo), MAX_ROWS):
            ids = todo[start : start + MAX_ROWS]
            outdated = np.flatnonzero(snapshot.alive & np.isin(snapshot.ids, ids))
            batch = documents(storage, ids)
            whoosh_index.write(self._whoosh, outdated, batch, cut, progress)
            snapshot = self._with_rows(snapshot.replacing(ids))
            self._save(snapshot, cut)

    def _with_rows(self, snapshot: Snapshot) -> Snapshot:
        """Give the snapshot Whoosh's present documents as its rows."""
        commit, segments = whoosh_index.last_commit(self._whoosh)
        if segments and commit < self._manifest["commit"]:
            raise ValueError("The Whoosh index is older than the manifest.")
        self._manifest["commit"] = commit
        self._segments = {s.name: self._segments.get(s.name) or self._read(s) for s in segments}
        self._cached &= self._segments.keys()
        alive = np.concatenate([snapshot.alive[:0], *(segment.alive for segment in segments)])
        return replace(snapshot, segments=tuple(self._segments.values()), alive=alive)

    def _read(self, segment: whoosh_index.WhooshSegment) -> IndexSegment:
        with suppress(OSError):
            arrays = safetensors.numpy.load(_read_checked(self._arrays / segment.name))
            self._cached.add(segment.name)
            return IndexSegment(arrays, segment.name)
        if not self._is_intact([f"{segment.name}.seg"]):
            raise ValueError("The Whoosh segment is damaged.")
        return segment.arrays()

    def _save(self, snapshot: Snapshot, cut: float) -> None:
        for name in self._segments.keys() - self._cached:
            _write_checked(self._arrays / name, safetensors.numpy.save(self._segments[name].arrays))
        self._cached = set(self._segments)
        known = self._manifest["checksums"]
        files = [*self._whoosh.glob("*.toc"), *self._whoosh.glob("*.seg")]
        self._manifest |= {
            "identity": self._identity,
            "revision": snapshot.revision,
            "settled": snapshot.settled,
            "pending": snapshot.pending.tolist(),
            "cut": cut,
            "checksums": {f.name: known.get(f.name) or self._checksum(f.name) for f in files},
        }
        _write_checked(self._folder / "manifest", json.dumps(self._manifest).encode())
        for file in [*self._arrays.glob("*"), *self._folder.glob(DRAFTS)]:
            if file.name not in self._segments:
                with suppress(OSError):  # Windows cannot delete a file that a reader has open.
                    file.unlink()

    def _is_intact(self, names: Iterable[str]) -> bool:
        """Return whether Whoosh's files are as they were written. Newer ones are taken on trust."""
        known = self._manifest["checksums"]
        with suppress(OSError):
            return all(self._checksum(name) == known[name] for name in names if name in known)
        return False

    def _checksum(self, name: str) -> int:
        return zlib.crc32((self._whoosh / name).read_bytes())


def _read_checked(file: Path) -> bytes:
    with file.open("rb") as stream:
        checksum, content = stream.read(4), stream.read()
    if checksum != zlib.crc32(content).to_bytes(4):
        raise OSError(f"{file} is damaged.")
    return content


def _write_checked(file: Path, content: bytes) -> None:
    with replacing(file, durable=False) as stream:
        stream.writelines([zlib.crc32(content).to_bytes(4), content])


def _between(snapshot: Snapshot, one: float, other: float) -> np.ndarray:
    """Return the ids of the photos whose `tags` in Whoosh differ under these two cuts."""
    found = [snapshot.ids[:0]]
    for segment in snapshot.segments if one != other else ():
        crossed = (segment.confidences >= one) != (segment.confidences >= other)
        found.append(segment.ids[segment.fields[TAG_IDS].rows[crossed]])
    return np.concatenate(found)


def _worth_merging(snapshot: Snapshot) -> np.ndarray:
    """Return the photos of mostly outdated segments, and of small ones once there are several."""
    current = snapshot.replacing(snapshot.pending)
    sizes = {segment: int(current.alive[rows].sum()) for segment, rows in current.spans}
    merged = [segment for segment, size in sizes.items() if size < len(segment) // 3]
    for smallest, largest in pairwise(_TIERS):
        tier = [segment for segment, size in sizes.items() if smallest <= size < largest]
        merged += tier if len(tier) >= _MAX_IN_A_TIER else []
    return current.photos_in(merged)
