"""Named arrays, numbers and texts in one checksummed file, replaced whole or not at all."""

import threading
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from indexer.atomic import replacing

T = TypeVar("T")

_reading = threading.Lock()
"""NumPy parses headers with `ast`, which is not thread-safe on Python 3.11."""


def save(path: Path, **values: Any) -> None:
    with replacing(path, durable=False) as file:
        np.savez(file, allow_pickle=False, **values)


def load(path: Path, make: Callable[..., T]) -> T | None:
    """Return `make(**values)`, or None if the file is missing, damaged or has other names."""
    try:
        with _reading, path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            # Version 0.2 ended every name with a dot, and its word vectors are worth keeping.
            return make(**{k.rstrip("."): v if v.ndim else v.item() for k, v in arrays.items()})
    except (OSError, ValueError, TypeError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
        return None
