"""Thumbnails on disk, named by fingerprint so that they follow a photo that moves."""

import os
from collections.abc import Iterable
from pathlib import Path

from indexer.atomic import replacing
from indexer.storage.photos import StoredPhoto

_END_OF_JPEG = b"\xff\xd9"


class Thumbnails:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, photo: StoredPhoto) -> Path:
        """Return the thumbnail's file, made now if missing or cut. Raises `UnreadablePhoto`."""
        path = self._path(photo.fingerprint)
        if not (path.exists() and path.read_bytes().endswith(_END_OF_JPEG)):
            from indexer.photos.thumbnails import preview

            self.put(photo.fingerprint, preview(photo.path, photo.details.orientation))
        return path

    def put(self, fingerprint: int, jpeg: bytes) -> None:
        with replacing(self._path(fingerprint), durable=False) as stream:
            stream.write(jpeg)

    def keep_only(self, fingerprints: Iterable[int]) -> None:
        """Delete the thumbnails of all other pictures."""
        wanted = set(map(_name, fingerprints))
        for folder, _, names in os.walk(self._folder):
            for name in names:
                if name not in wanted and name.endswith(".jpg"):
                    Path(folder, name).unlink(missing_ok=True)

    def _path(self, fingerprint: int) -> Path:
        name = _name(fingerprint)
        return self._folder / name[:2] / name


def _name(fingerprint: int) -> str:
    return f"{fingerprint % 2**64:016x}.jpg"
