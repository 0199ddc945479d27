"""The query language's names and limits, and how to write a query that means a given thing."""

import re
from collections.abc import Sequence

from indexer.errors import TagfillError
from indexer.photos.tagnames import TagPath

LONGEST_QUERY = 2000
MOST_TERMS = 64
DEEPEST_BRACKETS = 16

TAG_FILTERS = ("tag", "user", "machine", "has")
FILTERS = (
    *TAG_FILTERS, "looks", "text", "folder", "place", "near", "date", "rating", "label", "camera",
    "lens", "is",
)  # fmt: skip

_QUOTED = re.compile(r'"[^"]*"|[“„][^“”]*[“”]')
_OR = re.compile(r'(?<![^\s"”])OR(?![^\s"])')
_PLAIN_WORD = re.compile(r'(?![-–—−]|(?:AND|OR|NOT)$)[^\s()"“”„*:]+')


class QueryError(TagfillError):
    """A malformed query. `position` is the index in its text of the character at fault."""

    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.position = position


def quote(name: str) -> str:
    """Return the query for exactly this word or phrase, whatever characters it holds."""
    return name if _PLAIN_WORD.fullmatch(name) else '"' + name.replace('"', '""') + '"'


def tag_query(path: TagPath, source: str | None = None) -> str:
    return f"{source or 'tag'}:{quote('|'.join(path))}"


def place_query(place: Sequence[str]) -> str:
    return f"place:{quote('|'.join(place))}"


def near_query(latitude: float, longitude: float) -> str:
    return f"near:{latitude:.4f},{longitude:.4f}"


def folder_query(path: str) -> str:
    return f"folder:{quote(path)}"


def refine(text: str, clause: str) -> str:
    """Return the query for the results of `text` that also match `clause`."""
    text, outer = text.strip(), _QUOTED.sub('""', text)
    for _ in range(DEEPEST_BRACKETS):
        outer = re.sub(r"\([^()]*\)", " ", outer)
    return f"({text}) {clause}" if _OR.search(outer) else f"{text} {clause}".lstrip()
