"""What the stored machine tags were worked out from, so that stale ones can be told."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from indexer.completion import archive
from indexer.storage.storage import Storage

_FORMAT = 5
"""Rises when what is learnt, or how it is saved, changes."""


class Checkpoint(NamedTuple):
    rows: np.ndarray = np.zeros(0, np.uint64)
    columns: np.ndarray = np.zeros(0, np.uint64)
    """The completer's `stamps` for the photos and tags whose machine tags are stored."""
    revision: int = -1
    inputs: str = ""
    """With these, a finished run tells in milliseconds that nothing has changed since."""
    name_photos: np.ndarray = np.zeros(0, int)
    """Photos whose faces settle whether a tag that reads like a name is a person's or a pet's."""

    @staticmethod
    def load(storage: Storage) -> "Checkpoint":
        return archive.load(_path(storage, "checkpoint"), Checkpoint) or Checkpoint()

    def save(self, storage: Storage) -> None:
        archive.save(_path(storage, "checkpoint"), **self._asdict())

    def is_current(self, storage: Storage, starter: list[str]) -> bool:
        same = self.inputs == digest_inputs(storage, starter) + model_stamp(storage)
        return same and not len(storage.photos.inputs_changed_since(self.revision))


def basis(storage: Storage) -> str:
    """Return what nothing learnt can outlast: the catalogue, and how features are computed."""
    versions = [(group, storage.features.version(group)) for group in storage.groups()]
    return repr((_FORMAT, storage.identity(), versions))


def digest_inputs(storage: Storage, starter: list[str]) -> str:
    """Return a digest of all that completion reads, apart from the photos' own tags and details."""
    tags = [
        (t.id, t.path, t.person, t.chosen_spreading, t.chosen_kind)
        for t in storage.tags.tree().values()
    ]
    digest = hashlib.sha256(ascii((basis(storage), starter, tags, storage.faces.stamp())).encode())
    for group in storage.groups():
        digest.update(storage.features.fingerprints(group).tobytes())
    return digest.hexdigest()


def load_model(storage: Storage) -> dict[str, np.ndarray]:
    """Return the completer's saved state, which only spares work, or nothing if it is outdated."""
    state: dict = archive.load(_path(storage, "model"), dict) or {}
    return state if state.pop("basis", None) == basis(storage) else {}


def save_model(storage: Storage, state: dict[str, np.ndarray]) -> None:
    archive.save(_path(storage, "model"), basis=basis(storage), **state)


def model_stamp(storage: Storage) -> str:
    """Return text that changes whenever the saved state does."""
    try:
        status = _path(storage, "model").stat()
    except FileNotFoundError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def _path(storage: Storage, name: str) -> Path:
    return storage.root / "learning" / f"{name}.npz"
