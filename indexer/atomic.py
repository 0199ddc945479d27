"""Replacing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

DRAFTS = ".tagfill-*.tmp"
"""The names of unfinished files. Only a process that is killed leaves one behind."""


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
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
