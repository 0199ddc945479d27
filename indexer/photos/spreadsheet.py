"""Writing CSVs that a spreadsheet never runs as formulas, and the syntax of a `tags` cell."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from indexer.photos.tagnames import TagPath, tidy

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_TAGS_TOKEN = re.compile(r"\\[\\;|]|.", re.DOTALL)


def write_csv(stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write rows, with an apostrophe before any text that would start a formula."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_guard, header))
    writer.writerows(map(_guard, row) for row in rows)


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    """Return the text that `write_csv` was given for this cell."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def format_tags(tags: Iterable[TagPath]) -> str:
    r"""Return a `tags` cell: `;` between tags, `|` between levels, `\` before a literal one."""
    return ";".join("|".join(re.sub(r"[\\;|]", r"\\\g<0>", name) for name in tag) for tag in tags)


def parse_tags(cell: str) -> tuple[TagPath, ...]:
    """Return the tags in a cell, as `format_tags` writes them. A line break also separates tags."""
    tags = [[""]]
    for token in _TAGS_TOKEN.findall(cell):
        if token in (";", "\n"):
            tags.append([""])
        elif token == "|":
            tags[-1].append("")
        else:
            tags[-1][-1] += token[-1]
    paths = (tuple(filter(None, map(tidy, levels))) for levels in tags)
    return tuple(dict.fromkeys(filter(None, paths)))
