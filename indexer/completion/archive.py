"""Dataclasses of arrays, kept in one checksummed file that is replaced whole or not at all."""

import threading
import zipfile
from pathlib import Path
from typing import Any, TypeVar, get_origin, get_type_hints

import numpy as np

from indexer.atomic import replacing

T = TypeVar("T")

_reading = threading.Lock()
"""NumPy parses headers with `ast`, which is not thread-safe on Python 3.11."""


def save(path: Path, value: Any) -> None:
    """Save a dataclass whose fields are arrays, numbers, text or dictionaries of arrays."""
    arrays: dict[str, Any] = {}
    for name in get_type_hints(type(value)):
        field = getattr(value, name)
        parts = field if isinstance(field, dict) else {"": field}
        arrays |= {f"{name}.{key}": each for key, each in parts.items()}
    with replacing(path, durable=False) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load(path: Path, kind: type[T]) -> T | None:
    """Return None if the file is missing, damaged or of another shape: it can be made again."""
    try:
        with _reading, path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            return kind(**{n: _field(arrays, f"{n}.", t) for n, t in get_type_hints(kind).items()})
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
        return None


def _field(arrays: np.lib.npyio.NpzFile, name: str, kind: Any) -> Any:
    if get_origin(kind) is dict:
        return {key.removeprefix(name): arrays[key] for key in arrays if key.startswith(name)}
    return arrays[name] if kind is np.ndarray else kind(arrays[name])
