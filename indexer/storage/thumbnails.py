"""Thumbnails on disk, named by fingerprint so that they follow a photo that moves."""

import threading
from pathlib import Path

from indexer.storage.photos import Photo


class Thumbnails:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, photo: Photo) -> Path:
        """The thumbnail's file, made now if it is missing. Raises `UnreadablePhoto`."""
        path = self._path(photo.fingerprint)
        if not path.exists():
            from indexer.photos import decode, thumbnails

            self.put(photo.fingerprint, thumbnails.encode(decode.decode(photo.path)))
        return path

    def put(self, fingerprint: int, jpeg: bytes) -> None:
        path = self._path(fingerprint)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{threading.get_native_id()}.partial")
        partial.write_bytes(jpeg)
        partial.replace(path)

    def discard(self, fingerprint: int) -> None:
        self._path(fingerprint).unlink(missing_ok=True)

    def _path(self, fingerprint: int) -> Path:
        name = fingerprint.to_bytes(8, signed=True).hex()
        return self._folder / name[:2] / f"{name}.jpg"
