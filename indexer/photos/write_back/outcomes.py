"""Writing one exported file, and what came of it."""

import errno
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from indexer.atomic import replacing
from indexer.photos.ignored import in_bundle

WriteStatus = Literal["created", "updated", "unchanged", "skipped", "failed"]

IN_BUNDLE = "it is inside another program's library, where tagfill writes nothing"
IN_THE_WAY = "another file is already there"


class WriteOutcome(NamedTuple):
    status: WriteStatus
    paths: tuple[str, ...] = ()
    """The files that were written, or would be in a dry run, or the one at fault."""
    reason: str | None = None
    """Why it failed or was skipped."""


def tally(outcomes: Iterable[WriteOutcome]) -> dict[str, int]:
    """Return how many had each status. `skipped` is there only if some were."""
    counts = Counter(outcome.status for outcome in outcomes)
    return {
        each: counts[each] for each in get_args(WriteStatus) if counts[each] or each != "skipped"
    }


def write_file(target: str, data: bytes, *, dry_run: bool) -> WriteOutcome:
    """Create or replace a file, unless it holds these bytes already. Raises `OSError`."""
    exists = os.path.exists(target)
    if exists and Path(target).read_bytes() == data:
        return WriteOutcome("unchanged")
    check_writable(target)
    if not dry_run:
        with replacing(target) as stream:
            stream.write(data)
    return WriteOutcome("updated" if exists else "created", (target,))


def check_writable(path: str) -> None:
    """Raise `PermissionError` for a path in a bundle, or a read-only file or folder."""
    if in_bundle(path):
        raise PermissionError(errno.EACCES, IN_BUNDLE)
    nearest = real = os.path.realpath(path)
    while not os.path.exists(nearest := os.path.dirname(nearest)) and os.path.basename(nearest):
        pass
    if not os.access(nearest, os.W_OK):
        raise PermissionError(errno.EACCES, "the folder is read-only")
    if os.path.exists(real) and not os.access(real, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
