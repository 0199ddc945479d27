"""Which neighbouring words of a query belong together, and which of them are tags."""

import re
from collections.abc import Sequence

from indexer.library.search.snapshot import Snapshot
from indexer.library.search.words import stems
from searchapp.query.lexicon import Lexicon
from searchapp.query.parser import Clause
from searchapp.query.syntax import FILTERS, QueryError

FILLERS = frozenset({"a", "an", "and", "at", "by", "in", "of", "on", "or", "the", "to", "with"})
"""Between terms these mean nothing, as in `dog on a beach`, unless they are tags."""

_LONGEST_TAG = 12
_FILTER_LIKE = re.compile(r"([A-Za-z]+):")


class Terms:
    """Reads one query's words against the tags that some photo has now."""

    def __init__(self, snapshot: Snapshot, lexicon: Lexicon) -> None:
        self._snapshot = snapshot
        self._lexicon = lexicon
        self._tags: dict[str, list[int]] = {}

    def tags(self, text: str) -> list[int]:
        """The tags in use that the text names."""
        if text not in self._tags:
            named = self._lexicon.twins(text) or self._lexicon.at(text)
            self._tags[text] = [tag_id for tag_id in named if self._snapshot.uses(tag_id)]
        return self._tags[text]

    def group(self, words: Sequence[str], bound: bool) -> list[int]:
        """The longest tags first; the other words join up to describe how a photo looks."""
        if len(words) == 1:
            return [1]
        lengths: list[int] = []
        start = 0
        while start < len(words):
            rest = words[start:]
            length = self._tag_length(rest)
            if not length:
                length = 1 if bound and not start else self._description_length(rest)
            lengths.append(length)
            start += length
        return lengths

    def is_filler(self, clause: Clause) -> bool:
        plain = not (clause.fieldname or clause.quoted or clause.prefix)
        return plain and clause.text.lower() in FILLERS and not self.tags(clause.text)

    def check(self, clause: Clause) -> None:
        """Refuse a slip of syntax that would otherwise be searched for as a word."""
        if clause.quoted or self.tags(clause.text):
            return
        if "*" in clause.text:
            message = "A * can only end a word, as in tig*."
        elif not clause.fieldname and (name := _FILTER_LIKE.match(clause.text)):
            if name[1].lower() in FILTERS:
                message = f"{name[0]} needs a word right after it."
            else:
                message = f"There is no filter {name[0]}. Use {', '.join(FILTERS)}, or quote it."
        else:
            return
        raise QueryError(message, clause.startchar)

    def _tag_length(self, words: Sequence[str]) -> int:
        lengths = range(min(len(words), _LONGEST_TAG), 0, -1)
        return next((length for length in lengths if self.tags(" ".join(words[:length]))), 0)

    def _description_length(self, words: Sequence[str]) -> int:
        length = 1
        if words[0].lower() not in FILLERS and self._describes(words):
            for position in range(1, len(words)):
                if not self._describes(words[position:]):
                    break
                if words[position].lower() not in FILLERS:
                    length = position + 1
        return length

    def _describes(self, words: Sequence[str]) -> bool:
        """Whether the first word is about looks, and not a tag, a place, a folder or a number."""
        if self._tag_length(words) or not is_visual(words[0]):
            return False
        places = [term.encode() for term in stems(words[0])]
        return words[0].lower() in FILLERS or not len(self._snapshot.rows_with("place", *places))


def is_visual(text: str) -> bool:
    """Numbers, file names and slips of syntax say nothing of how a photo looks."""
    return not any(re.search(r"[\d:*]", word) for word in text.split()[:1]) and bool(stems(text))
