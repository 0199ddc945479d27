"""The faces that were found in photos. All of it is derived, and lives in one folder.

Faces are appended to one array and never move. A second array says where each photo's faces are.
"""

import shutil
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from indexer.atomic import replacing
from indexer.storage.features import FeatureStore

_BOX = 4


class FaceStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._arrays = FeatureStore(folder)

    def prepare(self, version: str, dimensions: int) -> None:
        """Make it ready for `write`, dropping faces that were found another way."""
        if self._arrays.version("faces") != version:
            self.clear()
        self._arrays.prepare("faces", version, _BOX + dimensions)
        self._arrays.prepare("photos", version, 2)

    def clear(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._folder)

    def write(self, ids: np.ndarray, fingerprints: np.ndarray, found: Sequence[np.ndarray]) -> None:
        """Store each photo's (k, 4 + d) boxes and vectors."""
        counts = np.array([len(faces) for faces in found])
        start = len(self._arrays.fingerprints("faces")) or 1  # A row of zeros reads as damaged.
        rows = start + np.arange(counts.sum())
        self._arrays.write("faces", rows, fingerprints.repeat(counts), np.vstack(found))
        spans = np.column_stack([start + counts.cumsum() - counts, counts])
        self._arrays.write("photos", ids, fingerprints, spans)

    def spans(self, ids: np.ndarray, fingerprints: np.ndarray) -> np.ndarray:
        """Return (n, 2) each photo's first face and number of faces, or -1 if not looked at."""
        spans = np.full((len(ids), 2), -1)
        known = self._arrays.has("photos", ids, fingerprints)
        spans[known] = self._arrays.array("photos")[ids[known]].reshape(-1, 2)
        first, counts = spans.T
        for end in first, first + counts - 1:
            spans[(counts > 0) & ~self._arrays.has("faces", end.clip(0), fingerprints)] = -1
        return spans

    def boxes(self) -> np.ndarray:
        """Return (f, 4) left, top, right and bottom, as fractions of the upright picture."""
        return self._arrays.array("faces")[:, :_BOX]

    def vectors(self) -> np.ndarray:
        return self._arrays.array("faces")[:, _BOX:]

    def stamp(self) -> str:
        """Return a text that changes whenever faces are stored, lost or deleted."""
        return "".join(map(self._file_stamp, ["photos.fingerprints", "faces.vectors"]))

    def groups_stamp(self) -> str:
        return self._file_stamp("groups.npz")

    def groups(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the faces that were last grouped, group by group, and each one's group."""
        try:
            with np.load(self._folder / "groups.npz") as saved:
                return saved["faces"], saved["groups"]
        except (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile):
            return np.zeros(0, np.int32), np.zeros(0, np.int32)

    def set_groups(self, faces: np.ndarray, groups: np.ndarray) -> None:
        with replacing(self._folder / "groups.npz") as stream:
            np.savez(stream, faces=faces.astype(np.int32), groups=groups.astype(np.int32))

    @property
    def problem(self) -> str | None:
        """Why the last search for faces could not start."""
        file = self._folder / "problem.txt"
        return file.read_text("utf-8", "replace") if file.exists() else None

    @problem.setter
    def problem(self, text: str | None) -> None:
        if text:
            self._folder.mkdir(exist_ok=True)
            (self._folder / "problem.txt").write_text(text, "utf-8", "replace")
        else:
            (self._folder / "problem.txt").unlink(missing_ok=True)

    def _file_stamp(self, name: str) -> str:
        try:
            stat = (self._folder / name).stat()
        except FileNotFoundError:
            return ""
        return f"{stat.st_size} {stat.st_mtime_ns} "
