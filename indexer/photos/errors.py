"""What can be wrong with a photo, a sidecar or a tag CSV, and the limits on their size.

Each limit is well above what cameras and programs write.
"""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from indexer.errors import TagfillError

MAX_PIXELS = 500_000_000
MAX_METADATA_BYTES = 32 * 2**20
"""Of one sidecar or one embedded block. Lightroom's masks can take several megabytes."""
MAX_XML_DEPTH = 256
"""libxml2's own limit, which it enforces while it parses."""
MAX_KEYWORDS = 5_000
"""Of one file or sidecar."""
MAX_TAG_LENGTH = 1_000
MAX_TAG_LEVELS = 32
MAX_CSV_BYTES = 512 * 2**20

CUT_SHORT = "the file is cut short; it may still be being copied"
END_MISSING = "its last bytes are missing, and it is shown without them"


class UnreadablePhoto(TagfillError):
    """The file cannot be used as a photo. The text is the reason, without the file's name."""


class TemporarilyUnreadable(UnreadablePhoto):
    """The cause may lie outside the file, as with a lack of memory or a failing network drive."""


class MalformedMetadata(TagfillError):
    """A sidecar, or a block of metadata inside a photo, cannot be read."""


class BadTagCsv(TagfillError):
    """A tag CSV cannot be read. The text names the file and, where there is one, the line."""


def check_metadata_size(length: int) -> None:
    if length > MAX_METADATA_BYTES:
        raise MalformedMetadata(f"larger than the limit of {MAX_METADATA_BYTES >> 20} MiB")


def reason(error: BaseException) -> str:
    """Return the cause in a few words, without the path that the system's messages repeat."""
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


@contextmanager
def as_unreadable() -> Iterator[None]:
    """Turn whatever a decoder raises into `UnreadablePhoto`: on damaged input, that is anything."""
    try:
        yield
    except UnreadablePhoto:
        raise
    except MemoryError as error:
        raise TemporarilyUnreadable("not enough memory to decode it") from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise TemporarilyUnreadable(reason(error)) from error
        raise UnreadablePhoto(f"damaged or incomplete ({reason(error)})") from error
