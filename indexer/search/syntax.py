"""The query language's names and limits, and how to write a query that means a given thing."""

import re
from typing import Literal

from indexer.errors import TagfillError
from indexer.photos.tagnames import TagPath

LONGEST_QUERY = 2000
MOST_TERMS = 64
DEEPEST_BRACKETS = 16

TAG_FILTERS = ("tag", "user", "machine")
FILTERS = (
    *TAG_FILTERS, "looks", "text", "folder", "date", "rating", "label", "camera", "lens", "is",
)  # fmt: skip

_PLAIN_WORD = re.compile(r'(?!-|(?:AND|OR|NOT)$)[^\s()"“”„*:]+')


class QueryError(TagfillError):
    """A malformed query. `position` is the index in its text of the character at fault."""

    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.position = position


def quote(name: str) -> str:
    """The query for exactly this word or phrase, whatever characters it holds."""
    return name if _PLAIN_WORD.fullmatch(name) else '"' + name.replace('"', '""') + '"'


def tag_query(path: TagPath, source: Literal["user", "machine"] | None = None) -> str:
    return f"{source or 'tag'}:{quote('|'.join(path))}"


def year_query(year: int) -> str:
    return f"date:{year:04}"


def folder_query(path: str) -> str:
    return f"folder:{quote(path)}"


def refine(text: str, clause: str) -> str:
    """The query for the results of `text` that also match `clause`."""
    text = text.strip()
    return f"({text}) {clause}" if re.search(r"\bOR\b", text) else f"{text} {clause}".lstrip()
