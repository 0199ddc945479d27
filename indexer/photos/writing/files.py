"""Putting a file in place whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO


def check_writable(path: str) -> None:
    """Raise what writing would. Replacing a file ignores its read-only flag, but we do not."""
    nearest = real = os.path.realpath(path)
    while not os.path.exists(nearest := os.path.dirname(nearest)) and os.path.basename(nearest):
        pass
    if not os.access(nearest, os.W_OK):
        raise PermissionError(errno.EACCES, "the folder is read-only")
    if os.path.exists(real) and not os.access(real, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """A stream whose bytes become `path` on a clean exit, with the old file's permissions."""
    path = os.path.realpath(path)
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".tagfill-{secrets.token_hex(6)}.tmp")
    try:
        with open(draft, "xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(OSError):  # There is no old file, or the file system has no permissions.
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)
