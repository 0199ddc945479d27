"""Help with typing a query: completions, and “did you mean”."""

import re
from collections.abc import Mapping, Sequence

from indexer.search.facets import Facet, TagCount
from indexer.search.parser import Clause
from indexer.search.snapshot import Snapshot
from indexer.search.syntax import FILTERS, LONGEST_QUERY, TAG_FILTERS, quote, tag_query
from indexer.search.tag_names import TagNames

_LAST_WORDS = 4
_WORD_START = re.compile(r'(?<![^\s(])-?(?:(?P<filter>[A-Za-z]+):)?(?P<quote>["“]?)(?=[^\s("“])')
_LOWER_CASE_OPERATOR = re.compile(r'"[^"]*"|(?<=\S )(or|not)(?= \S)')


def completions(
    text: str, names: TagNames, tag_counts: Mapping[int, TagCount], limit: int
) -> list[Facet]:
    """Return tags that finish the last words of the text: longest matches first, then commonest."""
    found: dict[int, Facet] = {}
    starts = list(_WORD_START.finditer(text)) if len(text) <= LONGEST_QUERY else []
    for start in starts[-_LAST_WORDS:]:
        name, begun = (start["filter"] or "").lower(), text[start.end() :]
        inside_quotes = text.count('"', 0, start.start()) % 2
        finished = begun.endswith((")", '"', "”"))
        if inside_quotes or finished or (name in FILTERS and name not in TAG_FILTERS):
            continue
        head = text[: start.start("filter" if name else "quote")]
        begun = begun if name in TAG_FILTERS else text[len(head) :].lstrip('"“')
        leading = set(names.starting(begun))
        counts = {tag: sum(tag_counts.get(tag, ())) for tag in names.starting(begun, any_word=True)}
        tags = [tag for tag, count in counts.items() if count]
        if begun[-1].isspace():
            # The last word is whole: only a longer name can finish it.
            longer = set(names.containing(begun)) - set(names.variants(begun))
            tags = [tag for tag in tags if tag in longer]
        for tag in sorted(tags, key=lambda tag: (tag not in leading, -counts[tag]))[:limit]:
            path = names.paths[tag]
            if name in TAG_FILTERS:
                clause = f"{name}:{quote('|'.join(path))}"
            else:
                clause = tag_query(path) if len(names.spelt(path[-1])) > 1 else quote(path[-1])
            found.setdefault(tag, Facet(names.label(tag), counts[tag], head + clause))
    return list(found.values())[:limit]


def correction(
    text: str, unknown: Sequence[Sequence[Clause]], names: TagNames, snapshot: Snapshot
) -> str:
    """Return the query with each unknown word changed to the nearest tag, and `or` to OR.

    Each of `unknown` lists the stretches of the query in which to look for that word's tag.
    """
    corrected, done = text, len(text)
    for stretches in sorted(unknown, key=lambda each: -each[-1].startchar):
        for clause in (each for each in stretches if each.endchar <= done and each.text != "not"):
            if tags := list(filter(snapshot.uses, names.resembling(clause.text))):
                name = f"{clause.fieldname}:" if clause.fieldname else ""
                better, done = name + quote(names.paths[tags[0]][-1]), clause.startchar
                corrected = corrected[:done] + better + corrected[clause.endchar :]
    if not names.variants(text):
        corrected = _LOWER_CASE_OPERATOR.sub(lambda m: m[0].upper() if m[1] else m[0], corrected)
    return corrected
