"""Telling, in milliseconds, that nothing has changed since completion last finished."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from indexer.completion import archive
from indexer.storage.storage import Storage

_FORMAT = 1
"""Rises when what is learnt, or how it is saved, changes."""


@dataclass(frozen=True)
class Receipt:
    revision: int
    inputs: str
    state: str
    """The `state_stamp` of the model whose suggestions have all been written."""


def state_path(storage: Storage) -> Path:
    return storage.root / "learning" / "model.npz"


def state_stamp(storage: Storage) -> str:
    """Changes whenever the saved model does."""
    try:
        status = state_path(storage).stat()
    except FileNotFoundError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def basis(storage: Storage) -> str:
    """What a model cannot outlast: the catalogue, and the way that features are computed."""
    versions = [(group, storage.features.version(group)) for group in storage.groups()]
    return repr((_FORMAT, storage.identity(), versions))


def inputs(storage: Storage, starter: list[str]) -> str:
    """A digest of all that completion reads, apart from the photos' own tags."""
    tags = [(t.id, t.path, t.person, t.override) for t in storage.tags.tree().values()]
    digest = hashlib.sha256(ascii((basis(storage), starter, tags)).encode())
    for group in storage.groups():
        digest.update(storage.features.fingerprints(group).tobytes())
    return digest.hexdigest()


def read(storage: Storage) -> Receipt | None:
    """The receipt of the saved model, if its suggestions were all written."""
    receipt = archive.load(_path(storage), Receipt)
    return receipt if receipt and receipt.state == state_stamp(storage) else None


def write(storage: Storage, revision: int, digest: str) -> None:
    archive.save(_path(storage), Receipt(revision, digest, state_stamp(storage)))


def _path(storage: Storage) -> Path:
    return storage.root / "learning" / "receipt.npz"
