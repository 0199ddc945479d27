"""How machine tags are spelled in files, so that they never come back as the owner's.

Every level carries the marker, and carries it in front. It therefore survives programs that keep
only the leaves or copy each level to a flat list, and IPTC's cut at 64 bytes.
"""

import re

from indexer.photos.tagnames import TagPath, tidy

ROOT = "tagfill suggestions"
MARKER = "tagfill:"


def mark(tag: TagPath) -> TagPath:
    # A program that split a name at one of these would leave a piece with no marker.
    return (ROOT, *(tidy(f"{MARKER} {re.sub('[,;|/]', ' ', name)}") for name in tag))


def is_marked(tag: TagPath) -> bool:
    return any(MARKER in name or name.startswith(ROOT) for name in map(str.lower, tag))
