"""Which neighbouring words of a query belong together, and which of them are tags."""

import re
from collections.abc import Sequence

from indexer.search.parser import Clause
from indexer.search.snapshot import Snapshot
from indexer.search.syntax import FILTERS, QueryError
from indexer.search.tag_names import TagNames
from indexer.search.words import stems

_LINKS = frozenset({"a", "an", "at", "by", "in", "of", "on", "the", "to", "with"})
"""With one of these, words are a sentence and not a list."""
FILLERS = _LINKS | {"and", "or"}
"""Between terms these mean nothing, as in `dog on a beach`, unless they are tags."""

_LONGEST_TAG = 12
_FILTER_LIKE = re.compile(r"([A-Za-z]+):")


class QueryWords:
    """Reads one query's words against the tags that some photo has now."""

    def __init__(self, snapshot: Snapshot, names: TagNames) -> None:
        self._snapshot = snapshot
        self._names = names
        self._tags: dict[str, list[int]] = {}

    def tags(self, text: str) -> list[int]:
        """The tags in use that the text names."""
        if text not in self._tags:
            named = self._names.variants(text) or self._names.at(text)
            self._tags[text] = [tag_id for tag_id in named if self._snapshot.uses(tag_id)]
        return self._tags[text]

    def is_taught(self, tag_id: int) -> bool:
        """False for a starter word that the owner has never used."""
        return self._names.tree[tag_id].owners

    def group(self, words: Sequence[str], bound: bool) -> list[int]:
        """The longest tags first; the other words join up to describe how a photo looks."""
        if len(words) == 1:
            return [1]
        lengths: list[int] = []
        start = 0
        while start < len(words):
            rest = words[start:]
            described = 0 if bound and not start else self._description_length(rest)
            length = max(self._tag_length(rest), described, 1)
            lengths.append(length)
            start += length
        return lengths

    def is_filler(self, clause: Clause) -> bool:
        return clause.plain and clause.text.lower() in FILLERS and not self.tags(clause.text)

    def is_sentence(self, clauses: Sequence[Clause]) -> bool:
        """Whether plain terms describe one scene, as in `white horse in a field`."""
        loose = (clause.text.lower().split() for clause in clauses if not self.tags(clause.text))
        meant = [clause for clause in clauses if not self.is_filler(clause)]
        return len(meant) > 1 and not all(map(_LINKS.isdisjoint, loose))

    def describes_looks(self, text: str) -> bool:
        """False for numbers and the names of folders or places."""
        return is_visual(text) and not self._is_place(text)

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
        """Starter words join a description, as in `rusty tractor`, but do not make one alone."""
        position, length, all_tags = 0, 0, True
        while position < len(words):
            step = self._tag_length(words[position:])
            if step:
                if any(map(self.is_taught, self.tags(" ".join(words[position:][:step])))):
                    break
            elif words[position].lower() in FILLERS:
                if not position:
                    break
                position += 1
                continue
            elif not self.describes_looks(words[position]):
                break
            all_tags &= bool(step)
            position = length = position + (step or 1)
        return 0 if all_tags else length

    def _is_place(self, word: str) -> bool:
        return bool(self._snapshot.having("place", *stems(word)).any())


def is_visual(text: str) -> bool:
    """Numbers, file names and slips of syntax say nothing of how a photo looks."""
    return bool(stems(text)) and any(not re.search(r"[\d:*]", word) for word in text.split())
