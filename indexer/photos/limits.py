"""Sizes past which input is refused. Each is well above what cameras and programs write."""

from indexer.photos.errors import MalformedMetadata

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


def check_metadata_size(length: int) -> None:
    if length > MAX_METADATA_BYTES:
        raise MalformedMetadata(f"larger than the limit of {MAX_METADATA_BYTES >> 20} MiB")
