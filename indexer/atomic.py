"""Replacing a file whole or not at all."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

DRAFTS = ".tagfill-*.tmp"
"""The names of unfinished files. Only a process that is killed leaves one behind."""

_IN_USE = (5, 32)
"""Windows' errors for a file that some program has open, as a virus scanner briefly may."""
_WAITS = (0.01, 0.03, 0.1, 0.3, 1.0)


@contextmanager
def replacing(path: str | Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a stream whose bytes become `path` if the block ends without an exception.

    Missing folders are made, a link is followed, and the old file's permissions are kept. Pass
    `durable=False` for a file that can be made again, to skip the wait for the disk.
    """
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(DRAFTS.replace("*", secrets.token_hex(6)))
    try:
        with draft.open("xb") as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        with suppress(OSError):  # There is no old file, or the file system has no permissions.
            shutil.copymode(target, draft)
        _replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, target: Path) -> None:
    for wait in _WAITS:
        try:
            return os.replace(draft, target)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
            time.sleep(wait)
    return os.replace(draft, target)
