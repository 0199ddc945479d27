"""Counts of the library's photos, kept up to date by reading only the photos that changed."""

import os
import threading
from collections import defaultdict
from itertools import count

import numpy as np

from indexer.storage.catalogue import Catalogue
from indexer.storage.photos import UPRIGHT

_COLUMNS = {
    "id": ("id", np.int64),
    "fingerprint": (UPRIGHT, np.int64),
    "listed": ("state != 'gone'", bool),
    "offline": ("state = 'offline'", bool),
    "tagged": ("length(user_tags) > 0", bool),
    "video": ("duration IS NOT NULL", bool),
    "completed": ("id IN (SELECT photo_id FROM suggestions)", bool),
    "folder": ("path", np.int32),
}
_ROW = np.dtype([(name, kind) for name, (_, kind) in _COLUMNS.items()])
_SELECT = f"SELECT {', '.join(sql for sql, _ in _COLUMNS.values())} FROM photos WHERE revision > ?"


class Census:
    """Thread-safe. Not for use inside a transaction, which may yet be rolled back."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._lock = threading.Lock()
        self._revision = -1
        self._rows = np.zeros(0, _ROW)
        self._folders: dict[bytes, int] = defaultdict(count().__next__)

    def photos(self) -> np.ndarray:
        """Return a record for each photo in the library, with the fields in `_COLUMNS`."""
        with self._lock:
            revision, separator = self._catalogue.counter("revision"), os.sep.encode()
            if revision != self._revision:
                rows = (
                    (*values, self._folders[path[: path.rfind(separator) + 1]])
                    for *values, path in self._catalogue.execute(_SELECT, self._revision)
                )
                changed = np.fromiter(rows, _ROW)
                kept = self._rows.compress(~np.isin(self._rows["id"], changed["id"]))
                self._rows = np.concatenate([kept, changed[changed["listed"]]])
                self._revision = revision
            return self._rows

    def inside(self, photos: np.ndarray, folder: str) -> np.ndarray:
        """Return which of those records are of photos in a folder, at any depth."""
        prefix = os.fsencode(os.path.join(folder, ""))
        with self._lock:
            matches = np.array([each.startswith(prefix) for each in self._folders], bool)
        return matches[photos["folder"]]
