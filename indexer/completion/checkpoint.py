"""What the stored machine tags were worked out from, so that stale ones can be told."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from indexer.completion import archive
from indexer.storage.storage import Storage

_FORMAT = 4
"""Rises when what is learnt, or how it is saved, changes."""


@dataclass(frozen=True)
class Checkpoint:
    rows: np.ndarray
    columns: np.ndarray
    """The completer's `stamps` for the photos and tags whose machine tags are stored."""
    revision: int = -1
    inputs: str = ""
    """With these, a finished run tells in milliseconds that nothing has changed since."""
    name_photos: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    """Photos whose faces settle whether a tag that reads like a name is a person's or a pet's."""

    @staticmethod
    def load(storage: Storage) -> "Checkpoint":
        nothing = np.zeros(0, np.uint64)
        return archive.load(_path(storage), Checkpoint) or Checkpoint(nothing, nothing)

    def save(self, storage: Storage) -> None:
        archive.save(_path(storage), self)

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


def model_path(storage: Storage) -> Path:
    """Return the file of the completer's state, which only spares work."""
    return storage.root / "learning" / "model.npz"


def model_stamp(storage: Storage) -> str:
    """Return text that changes whenever that file does."""
    try:
        status = model_path(storage).stat()
    except FileNotFoundError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def _path(storage: Storage) -> Path:
    return storage.root / "learning" / "checkpoint.npz"
