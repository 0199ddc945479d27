"""The saved NumPy copy of the index: a file for each segment, and a manifest that lists them.

Files are written once and never changed. A new manifest appears by a rename, after everything it
lists, so whenever a publisher dies, readers find a whole index, new or old. The files are raw
arrays that the manifest describes, because `np.load` is not thread-safe on Python 3.11.
"""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from indexer.search.segment import Segment
from indexer.search.snapshot import Snapshot
from indexer.storage.storage import Storage

FORMAT = 3
"""Rises when photos would be indexed differently, which rebuilds the index."""

Stamps = dict[str, tuple[int, int]]


class SavedIndex:
    """Not thread-safe. Keeps the segments it has checked while their files stay the same."""

    def __init__(self, storage: Storage) -> None:
        self._folder = storage.root / "index" / "arrays"
        self.whoosh_folder = storage.root / "index" / "whoosh"
        self._storage = storage
        self._identity = [FORMAT, storage.identity()]
        self._entries: dict[str, dict] = {}
        self._contents: dict[str, int] = {}
        self._opened: dict[tuple[str, tuple[int, int] | None], Segment] = {}

    def stamps(self) -> Stamps:
        """The size and time of each file. They differ after any publish, or damage."""
        stamps = {}
        with suppress(OSError), os.scandir(self._folder) as files:
            for file in files:
                with suppress(OSError):
                    stamps[file.name] = file.stat().st_size, file.stat().st_mtime_ns
        return stamps

    def load(self, stamps: Stamps) -> Snapshot:
        """What was last published for this catalogue, with any damaged part left pending."""
        try:
            packed = (self._folder / _manifests(stamps)[-1]).read_bytes()
            manifest = json.loads(zlib.decompress(packed))
        except (IndexError, OSError, zlib.error):
            return Snapshot()
        revision = manifest["revision"]
        if manifest["identity"] != self._identity or revision > self._storage.revision():
            return Snapshot()
        self._contents = manifest["contents"]
        self._entries, opened, alive = manifest["segments"], {}, [np.empty(0, bool)]
        for name, entry in self._entries.items():
            key = name, stamps.get(name)
            if segment := self._opened.get(key) or self._open(name):
                opened[key] = segment
                bits = np.frombuffer(bytes.fromhex(entry["alive"]), np.uint8)
                alive.append(np.unpackbits(bits, count=len(segment)).view(bool))
        self._opened, segments = opened, tuple(opened.values())
        pending = np.array(manifest["pending"], np.int64)
        snapshot = Snapshot(segments, np.concatenate(alive), revision, pending, manifest["settled"])
        if len(segments) == len(self._entries):
            return snapshot
        everything = self._storage.photos.changed_since(0)
        return snapshot.expecting(np.setdiff1d(everything, snapshot.photos_in(segments)), revision)

    def whoosh_is_readable(self) -> bool:
        """False if Whoosh's table of contents is the one last loaded, but garbled."""
        return all(
            self._contents.get(name, crc) == crc for name, crc in self._whoosh_contents().items()
        )

    def matches_whoosh(self, segment: Segment) -> bool:
        """Whether Whoosh's file for a loaded segment is as it was written."""
        return self._whoosh_checksum(segment.name) == self._entries[segment.name]["whoosh"]

    def save(self, snapshot: Snapshot) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._entries = {
            segment.name: (self._entries.get(segment.name) or self._write(segment))
            | {"alive": np.packbits(snapshot.alive[rows]).tobytes().hex()}
            for segment, rows in snapshot.spans
        }
        manifest = {
            "identity": self._identity,
            "revision": snapshot.revision,
            "settled": snapshot.settled,
            "pending": snapshot.pending.tolist(),
            "segments": self._entries,
            "contents": self._whoosh_contents(),
        }
        draft = self._folder / "draft"
        draft.write_bytes(zlib.compress(json.dumps(manifest).encode(), 1))
        # Windows can neither replace nor delete a file that a reader has open: hence a new name
        # each time, and a tidying that may be left to the next publish.
        last = max((int(Path(name).stem) for name in _manifests(self.stamps())), default=0)
        latest = draft.rename(self._folder / f"{last + 1:012}.manifest")
        for file in self._folder.iterdir():
            if file != latest and file.name not in self._entries:
                with suppress(OSError):
                    file.unlink()

    def _write(self, segment: Segment) -> dict:
        content, layout = segment.record.tobytes(), segment.record.dtype
        (self._folder / segment.name).write_bytes(content)
        return {
            "layout": [
                (key, layout[key].base.str, layout[key].shape) for key in layout.names or ()
            ],
            "arrays": zlib.crc32(content),
            "whoosh": self._whoosh_checksum(segment.name),
        }

    def _open(self, name: str) -> Segment | None:
        file, entry = self._folder / name, self._entries[name]
        with suppress(OSError):
            # Read, not mapped: the check takes every byte anyway, and later damage does no harm.
            content = np.fromfile(file, np.uint8)
            if zlib.crc32(content.data) == entry["arrays"]:
                layout = np.dtype(
                    [(*part[:2], tuple(part[2])) for part in entry["layout"]], align=True
                )
                return Segment(np.ndarray((), layout, content), name)
        return None

    def _whoosh_contents(self) -> dict[str, int]:
        return {file.name: _checksum(file) for file in self.whoosh_folder.glob("*.toc")}

    def _whoosh_checksum(self, name: str) -> int:
        return _checksum(self.whoosh_folder / f"{name}.seg")


def _manifests(stamps: Stamps) -> list[str]:
    return sorted(name for name in stamps if name.removesuffix(".manifest").isdecimal())


def _checksum(file: Path) -> int:
    """-1 for a file that cannot be read."""
    checksum = 0
    try:
        with open(file, "rb") as stream:
            while block := stream.read(1 << 18):
                checksum = zlib.crc32(block, checksum)
    except OSError:
        return -1
    return checksum
