"""Feature vectors on disk, one memory-mapped file a group, with a photo's id as its row.

Beside each row stands the fingerprint of the picture that it describes, written after the row.
So a row is trusted only if it was finished, and only until the photo's pixels change.
"""

import json
import os
from pathlib import Path

import numpy as np

_VALUE = np.dtype("<f4")
_FINGERPRINT = np.dtype("<i8")
_IMPLAUSIBLE = 1e9


class FeatureStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def prepare(self, group: str, version: str, dimensions: int) -> None:
        """Make the group ready for `write`, dropping vectors that were computed another way."""
        header = {"version": version, "dimensions": dimensions}
        if self._header(group) != header:
            self._folder.mkdir(exist_ok=True)
            for suffix in ("fingerprints", "vectors"):
                _discard(self._file(group, suffix))
            self._file(group, "json").write_text(json.dumps(header))
        self._forget_garbled_rows(group)

    def version(self, group: str) -> str | None:
        return self._header(group).get("version")

    def write(
        self, group: str, rows: np.ndarray, fingerprints: np.ndarray, vectors: np.ndarray
    ) -> None:
        # A vectors file that was cut short must not pass its lost rows off as zeros.
        marks = self._file(group, "fingerprints")
        if marks.exists() and marks.stat().st_size > (size := len(self.array(group)) * 8):
            _discard(marks, size)
        self._put(self._file(group, "vectors"), rows, vectors.astype(_VALUE))
        self._put(marks, rows, fingerprints.astype(_FINGERPRINT))

    def array(self, group: str) -> np.ndarray:
        """Return the (rows, d) vectors, read-only. They end at the last row written."""
        dimensions = self._header(group).get("dimensions", 0)
        return self._map(self._file(group, "vectors"), _VALUE, dimensions)

    def fingerprints(self, group: str) -> np.ndarray:
        """Return the (rows,) fingerprints of the pictures described, or 0 for an unwritten row."""
        marks = self._map(self._file(group, "fingerprints"), _FINGERPRINT, 1)
        return marks[: len(self.array(group)), 0]

    def has(
        self, group: str, rows: np.ndarray, fingerprints: np.ndarray | None = None
    ) -> np.ndarray:
        """Return which rows are written or, given fingerprints, which describe those pictures."""
        marks = self.fingerprints(group)
        stored = np.zeros(len(rows), _FINGERPRINT)
        inside = rows < len(marks)
        stored[inside] = marks[rows[inside]]
        return stored != 0 if fingerprints is None else stored == fingerprints

    def _forget_garbled_rows(self, group: str) -> None:
        """Mark implausible rows as unwritten, if something else has changed the vectors' file."""
        vectors, marks = self._file(group, "vectors"), self._file(group, "fingerprints")
        both_exist = vectors.exists() and marks.exists()
        if both_exist and vectors.stat().st_mtime_ns > marks.stat().st_mtime_ns:
            array = self.array(group)[: len(self.fingerprints(group))]
            peaks = np.maximum(array.max(axis=1), -array.min(axis=1))
            garbled = np.flatnonzero(~((peaks > 0) & (peaks < _IMPLAUSIBLE)))
            self._put(marks, garbled, np.zeros(len(garbled), _FINGERPRINT))

    def _file(self, group: str, suffix: str) -> Path:
        return self._folder / f"{group}.{suffix}"

    def _header(self, group: str) -> dict:
        try:
            return dict(json.loads(self._file(group, "json").read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    @staticmethod
    def _map(path: Path, dtype: np.dtype, width: int) -> np.ndarray:
        rows = path.stat().st_size // (dtype.itemsize * width) if width and path.exists() else 0
        if not rows:
            return np.zeros((0, width), dtype)
        return np.asarray(np.memmap(path, dtype, "r", shape=(rows, width)))

    @staticmethod
    def _put(path: Path, rows: np.ndarray, values: np.ndarray) -> None:
        # Plain writes report a full disk; writing through a memory map would crash on it.
        path.touch()
        with path.open("r+b") as file:
            for row, value in zip(rows.tolist(), values, strict=True):
                file.seek(row * value.nbytes)
                file.write(value.tobytes())


def _discard(path: Path, start: int = 0) -> None:
    """Drop a file's bytes from `start` on. Zeros count as unwritten rows."""
    try:
        if start:
            os.truncate(path, start)
        else:
            path.unlink(missing_ok=True)
    except PermissionError:  # Windows neither deletes nor cuts a file that a reader has mapped.
        size = path.stat().st_size
        with path.open("r+b") as file:
            file.seek(start)
            while file.tell() < size:
                file.write(bytes(min(size - file.tell(), 2**20)))
