"""Telling, in milliseconds, that nothing has changed since completion last finished."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from indexer.library.learning import archive
from indexer.library.library import Library

_FORMAT = 1
"""Rises when what is learnt, or how it is saved, changes."""


@dataclass(frozen=True)
class Receipt:
    revision: int
    inputs: str
    state: str
    """The `state_stamp` of the model whose suggestions have all been written."""


def state_path(library: Library) -> Path:
    return library.root / "learning" / "model.npz"


def state_stamp(library: Library) -> str:
    """Changes whenever the saved model does."""
    try:
        status = state_path(library).stat()
    except FileNotFoundError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def basis(library: Library) -> str:
    """What a model cannot outlast: the catalogue, and the way that features are computed."""
    versions = [(group, library.features.version(group)) for group in library.groups()]
    return repr((_FORMAT, library.identity(), versions))


def inputs(library: Library, starter: list[str]) -> str:
    """A digest of all that completion reads, apart from the photos' own tags."""
    tags = [(t.id, t.path, t.person, t.override) for t in library.tags.tree().values()]
    digest = hashlib.sha256(ascii((basis(library), starter, tags)).encode())
    for group in library.groups():
        digest.update(library.features.fingerprints(group).tobytes())
    return digest.hexdigest()


def read(library: Library) -> Receipt | None:
    """The receipt of the saved model, if its suggestions were all written."""
    receipt = archive.load(_path(library), Receipt)
    return receipt if receipt and receipt.state == state_stamp(library) else None


def write(library: Library, revision: int, digest: str) -> None:
    archive.save(_path(library), Receipt(revision, digest, state_stamp(library)))


def _path(library: Library) -> Path:
    return library.root / "learning" / "receipt.npz"
