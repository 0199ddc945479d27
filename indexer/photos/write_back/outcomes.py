"""What came of writing one photo's tags."""

import errno
import os
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from indexer.photos.ignored import in_bundle

Status = Literal["created", "updated", "unchanged", "skipped", "failed"]

IN_BUNDLE = "it is inside another program's library, where tagfill writes nothing"


class Outcome(NamedTuple):
    status: Status
    paths: tuple[str, ...] = ()
    """The files that were written, or would be in a dry run, or the one at fault."""
    reason: str | None = None
    """Why it failed or was skipped."""


def tally(outcomes: Iterable[Outcome]) -> dict[str, int]:
    """Return how many had each status. `skipped` is there only if some were."""
    counts = Counter(outcome.status for outcome in outcomes)
    return {each: counts[each] for each in get_args(Status) if counts[each] or each != "skipped"}


def check_writable(path: str) -> None:
    """Raise what writing would. Replacing a file ignores its read-only flag, but we do not."""
    if in_bundle(path):
        raise PermissionError(errno.EACCES, IN_BUNDLE)
    nearest = real = os.path.realpath(path)
    while not os.path.exists(nearest := os.path.dirname(nearest)) and os.path.basename(nearest):
        pass
    if not os.access(nearest, os.W_OK):
        raise PermissionError(errno.EACCES, "the folder is read-only")
    if os.path.exists(real) and not os.access(real, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
