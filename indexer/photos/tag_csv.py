"""Tag CSVs, as spreadsheets save them and as people type them."""

import csv
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from indexer.photos.errors import BadTagCsv, reason
from indexer.photos.limits import MAX_CSV_BYTES
from indexer.photos.spreadsheet import parse_tags, unguard
from indexer.photos.tagnames import TagPath
from indexer.photos.text import to_text

_HEADER_WITHIN = 50
"""Lines. A title or notes may stand above the header."""


class Row(NamedTuple):
    path: str
    tags: tuple[TagPath, ...]
    split: str | None
    line: int


def read_tag_csv(file: Path) -> list[Row]:
    """The rows of a CSV with `path` and `tags` columns. Paths come back absolute."""
    try:
        if file.stat().st_size > MAX_CSV_BYTES:
            raise BadTagCsv(f"it is larger than the limit of {MAX_CSV_BYTES >> 20} MiB")
        lines = io.StringIO(to_text(file.read_bytes()), newline=None).readlines()
        return list(_rows(lines, os.path.dirname(os.path.abspath(file))))
    except (OSError, BadTagCsv) as error:
        raise BadTagCsv(f"Cannot read {file}: {reason(error)}.") from error


def _rows(lines: list[str], folder: str) -> Iterator[Row]:
    header_line, delimiter, header = _find_header(lines)
    reader = csv.reader(lines[header_line:], delimiter=delimiter, skipinitialspace=True)
    line = header_line + 1
    try:
        for cells in reader:
            named = dict(zip(header, (unguard(cell).strip() for cell in cells), strict=False))
            if path := named.get("path"):
                tags = parse_tags(named.get("tags", ""))
                yield Row(_locate(path, folder), tags, named.get("split", "").lower() or None, line)
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise BadTagCsv(f"line {line}: {error}") from error


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        for delimiter in ",;\t|":
            names = [cell.strip(" \"'\n").lower() for cell in line.split(delimiter)]
            if "path" in names and "tags" in names:
                return number, delimiter, names
    raise BadTagCsv("no header row names a `path` and a `tags` column")


def _locate(path: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, path.replace("\\", "/")))
