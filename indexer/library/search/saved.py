"""The saved NumPy copy of the index: a file for each segment, and a manifest that lists them.

Files are written once and never changed. A new manifest appears by a rename, after everything it
lists, so whenever a publisher dies, readers find a whole index, new or old.
"""

import json
import os
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from indexer.library.library import Library
from indexer.library.search.segment import Segment
from indexer.library.search.snapshot import Snapshot

FORMAT = 2
"""Rises when photos would be indexed differently, which rebuilds the index."""

Stamps = dict[str, tuple[int, int]]


class SavedIndex:
    """Not thread-safe. Keeps the segments it has checked while their files stay the same."""

    def __init__(self, library: Library) -> None:
        self.folder = library.root / "index" / "arrays"
        self.whoosh_folder = library.root / "index" / "whoosh"
        self._library = library
        self._identity = [FORMAT, library.identity()]
        self._checksums: dict[str, list[int]] = {}
        self._opened: dict[tuple[str, tuple[int, int] | None], Segment] = {}

    def stamps(self) -> Stamps:
        """The size and time of each file. They differ after any publish, or damage."""
        stamps = {}
        with suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                with suppress(OSError):
                    stamps[entry.name] = entry.stat().st_size, entry.stat().st_mtime_ns
        return stamps

    def load(self, stamps: Stamps) -> Snapshot:
        """What was last published for this catalogue, with any damaged part left pending."""
        try:
            with open(self.folder / _manifests(stamps)[-1], "rb") as file, np.load(file) as arrays:
                header = json.loads(arrays["header"].item())
                alive, pending = arrays["alive"], arrays["pending"]
        except _UNREADABLE:
            return Snapshot()
        if header["identity"] != self._identity or header["revision"] > self._library.revision():
            return Snapshot()
        self._checksums = header["checksums"]
        opened, masks = {}, [alive[:0]]
        for name, size in header["sizes"].items():
            mask, alive = alive[:size], alive[size:]
            key = name, stamps.get(f"{name}.npy")
            if segment := self._opened.get(key) or self._open(name):
                opened[key] = segment
                masks.append(mask)
        self._opened = opened
        segments, revision = tuple(opened.values()), header["revision"]
        snapshot = Snapshot(segments, np.concatenate(masks), revision, pending, header["settled"])
        if len(segments) == len(header["sizes"]):
            return snapshot
        everything = self._library.photos.changed_since(0)
        return snapshot.expecting(np.setdiff1d(everything, snapshot.photos_in(segments)), revision)

    def matches_whoosh(self, segment: Segment) -> bool:
        """Whether Whoosh's file for a loaded segment is as it was written."""
        name = str(segment.name)
        return _checksum(self.whoosh_folder / f"{name}.seg") == self._checksums[name][1]

    def save(self, snapshot: Snapshot) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        names = {str(segment.name): segment for segment in snapshot.segments}
        for name in names.keys() - self._checksums.keys():
            names[name].save(self.folder / f"{name}.npy")
            files = self.folder / f"{name}.npy", self.whoosh_folder / f"{name}.seg"
            self._checksums[name] = [_checksum(file) for file in files]
        header = {
            "identity": self._identity,
            "revision": snapshot.revision,
            "settled": snapshot.settled,
            "sizes": {name: len(segment) for name, segment in names.items()},
            "checksums": {name: self._checksums[name] for name in names},
        }
        draft = self.folder / "draft.npz"
        np.savez(draft, header=json.dumps(header), alive=snapshot.alive, pending=snapshot.pending)
        # Windows can neither replace nor delete a file that a reader has open: hence a new name
        # each time, and a tidying that may be left to the next publish.
        last = max((int(Path(name).stem) for name in _manifests(self.stamps())), default=0)
        manifest = draft.rename(self.folder / f"{last + 1:012}.npz")
        for file in self.folder.iterdir():
            if file != manifest and file.stem not in names:
                with suppress(OSError):
                    file.unlink()

    def _open(self, name: str) -> Segment | None:
        file = self.folder / f"{name}.npy"
        with suppress(OSError):
            if _checksum(file) == self._checksums[name][0]:
                return Segment.load(file)
        return None


# What a missing, cut or garbled zip file can raise.
_UNREADABLE = (OSError, LookupError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile)


def _manifests(stamps: Stamps) -> list[str]:
    return sorted(name for name in stamps if name.endswith(".npz") and name[:-4].isdecimal())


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
