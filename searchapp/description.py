"""A second reading of plain words, which the pages and `tagfill search` offer beside the first."""

import re
from typing import TYPE_CHECKING

from indexer.features.groups import EMBEDDING
from searchapp.query.syntax import quote

if TYPE_CHECKING:
    from indexer.library.library import Library
    from searchapp.query.results import Results

_SYNTAX = re.compile(r'[():*"“”„]|(?:^|\s)-|\b(?:AND|OR|NOT)\b')


def as_description(text: str, results: "Results", library: "Library") -> str | None:
    """The query that matches plain words as one description, if tags cut them into terms."""
    words = " ".join(text.split())
    whole = {name.casefold() for name in results.by_appearance}
    whole |= {library.tags.get(tag_id).name.casefold() for tag_id in results.tags}
    was_cut = results.tags and " " in words and words.casefold() not in whole
    if was_cut and not _SYNTAX.search(words) and EMBEDDING in library.groups():
        return f"looks:{quote(words)}"
    return None
