"""Photo search that finishes your tagging. `Library` is the way in; see docs/python.md."""

from indexer.api import Library
from indexer.errors import NotFoundError, TagfillError
from indexer.progress import Cancelled, Progress
from indexer.records import Edit, Hits, Photo, PhotoTag
from indexer.search.syntax import QueryError
from indexer.storage.tags import Tag

__all__ = [
    "Cancelled",
    "Edit",
    "Hits",
    "Library",
    "NotFoundError",
    "Photo",
    "PhotoTag",
    "Progress",
    "QueryError",
    "Tag",
    "TagfillError",
]
