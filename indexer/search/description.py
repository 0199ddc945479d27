"""A second reading of plain words, which the pages and `tagfill search` offer beside the first."""

import re
from typing import TYPE_CHECKING

from indexer.features.groups import EMBEDDING
from indexer.search.syntax import quote

if TYPE_CHECKING:
    from indexer.search.results import Results
    from indexer.storage.storage import Storage

FEW = 5

_SYNTAX = re.compile(r'[():*"“”„]|(?:^|\s)-|\b(?:AND|OR|NOT)\b')


def as_description(text: str, results: "Results", storage: "Storage") -> str | None:
    """The query that matches plain words by appearance alone, where tags may have hidden photos.

    They may if they cut the words into several terms, or if few photos have them.
    """
    words = " ".join(text.split())
    if not results.tags or _SYNTAX.search(words) or words in results.by_appearance:
        return None
    was_cut = len(words.split()) > len(storage.tags.get(results.tags[0]).name.split())
    if (was_cut or results.total < FEW) and EMBEDDING in storage.groups():
        return f"looks:{quote(words)}"
    return None
