"""Streams files as a zip, without holding more than a block of it in memory."""

import io
import itertools
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from indexer.photos.errors import UnreadablePhoto, reason

_BLOCK = 2**20
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]')


def download_name(path: str) -> str:
    """Return the file's name without the characters that some system cannot save."""
    return _UNSAFE.sub("_", Path(path).name)


class Member(NamedTuple):
    """One file of a zip."""

    path: str
    name: str
    open: Callable[[], IO[bytes]]


def zipped(members: Iterable[Member]) -> Iterator[bytes]:
    """Yield a zip of the files side by side. `missing.txt` lists those left out, and why."""
    buffer = _UnseekableBuffer()
    taken = {"missing.txt"}
    missing = []
    with zipfile.ZipFile(buffer, "w") as archive:
        for member in members:
            name = _unused(download_name(member.name), taken)
            try:
                entry = zipfile.ZipInfo.from_file(member.path, name, strict_timestamps=False)
                content = member.open()
            except (OSError, UnreadablePhoto) as error:
                missing.append(f"{member.path}: {reason(error)}\n")
                continue
            with content, archive.open(entry, "w") as copy:
                while block := content.read(_BLOCK):
                    copy.write(block)
                    yield buffer.drain()
        if missing:
            archive.writestr("missing.txt", "".join(missing).encode("utf-8", "replace"))
    yield buffer.drain()


def _unused(name: str, taken: set[str]) -> str:
    """Return the name, numbered if it is taken in any letter case, and add it to `taken`."""
    file = PurePosixPath(name)
    numbered = (f"{file.stem} ({number}){file.suffix}" for number in itertools.count(2))
    free = next(n for n in itertools.chain([name], numbered) if n.casefold() not in taken)
    taken.add(free.casefold())
    return free


class _UnseekableBuffer(io.BytesIO):
    """Refuses `tell`, so that `zipfile` never goes back to bytes that have been sent."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written
