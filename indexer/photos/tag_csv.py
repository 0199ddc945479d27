"""Tag CSVs, as spreadsheets save them and as people type them."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from indexer.photos.errors import (
    MAX_CSV_BYTES,
    MAX_KEYWORDS,
    MAX_TAG_LENGTH,
    MAX_TAG_LEVELS,
    BadTagCsv,
    reason,
)
from indexer.photos.keywords import within_limits
from indexer.photos.sources import SourceRecord
from indexer.photos.spreadsheet import parse_tags, unguard
from indexer.photos.tagnames import TagPath, name_key
from indexer.photos.text import file_text

ADVICE = "Paths count from the CSV's own folder."

_HEADER_WITHIN = 50
"""Lines. A title or notes may stand above the header."""
_HEADER_LENGTH = 100_000
_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")
"""How an export spells a byte of a file name that is not UTF-8."""
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TAG_JOINERS = {";": ";", "\t": ";", "|": "|"}
"""The other delimiters, and what each means where an unquoted last `tags` cell runs over."""


class CsvRow(NamedTuple):
    path: str
    tags: tuple[TagPath, ...]
    split: str | None
    line: int


def recognises(file: Path) -> bool:
    """Any file may be a CSV, whatever its name, so this source is tried last."""
    return not file.is_dir()


def read(file: Path, warn: Callable[[str], None]) -> Iterator[SourceRecord]:
    return (
        SourceRecord(row.path, row.tags, where=f"line {row.line}") for row in read_tag_csv(file)
    )


def read_tag_csv(file: Path) -> list[CsvRow]:
    """Return the rows of a CSV with `path` and `tags` columns, with the paths made absolute."""
    try:
        if file.stat().st_size > MAX_CSV_BYTES:
            raise BadTagCsv(f"it is larger than the limit of {MAX_CSV_BYTES >> 20} MiB")
        if (data := file.read_bytes()).startswith(_WORKBOOKS):
            raise BadTagCsv("it is a workbook; save it from the spreadsheet as CSV")
        lines = io.StringIO(file_text(data, file), newline=None).readlines()
        folder = os.path.dirname(os.path.abspath(file))
        return [row._replace(path=_locate(row.path, folder)) for row in _rows(lines)]
    except UnicodeError as error:
        raise BadTagCsv(
            f'Cannot read {file}: its encoding is unknown or mixed; save it as "CSV UTF-8".'
        ) from error
    except (OSError, BadTagCsv) as error:
        raise BadTagCsv(f"Cannot read {file}: {reason(error)}.") from error


def _rows(lines: list[str]) -> Iterator[CsvRow]:
    header_line, delimiter, header = _find_header(lines)
    # Strict, or an unclosed quote swallows the rest. That takes no space after a closing quote.
    padded_cell = re.compile(rf'("(?:[^"]|"")*+")( +(?=[{delimiter}\n]|$))?')
    body = (padded_cell.sub(r"\1", line) for line in lines[header_line:])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            if row := _row([unguard(cell).strip() for cell in cells], header, delimiter, line):
                yield row
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise BadTagCsv(
            f"line {line} has a stray or unclosed quote ({error}); put quotes around the whole "
            'cell, and write a quote inside it as ""'
        ) from error


def _row(cells: list[str], header: list[str], delimiter: str, line: int) -> CsvRow | None:
    """Return the row, or None for a blank line, a note or a repeated header."""
    if any(cells[len(header) :]):
        if header[-1] != "tags" or delimiter == ",":
            raise BadTagCsv(
                f"line {line} has more cells than the header; separate tags with ; and put "
                f"quotes around a cell that holds {delimiter!r}"
            )
        cells[len(header) - 1 :] = [_TAG_JOINERS[delimiter].join(cells[len(header) - 1 :])]
    named = list(zip(header, cells, strict=False))
    path, split = dict(named).get("path", ""), dict(named).get("split", "")
    tags = parse_tags(";".join(cell for name, cell in named if name == "tags"))
    if not path or path.lower() == "path" or (len(cells) == 1 and "." not in path):
        return None
    if "\0" in path:
        raise BadTagCsv(f"line {line} holds a zero byte")
    if len(tags) > MAX_KEYWORDS or not all(map(within_limits, tags)):
        raise BadTagCsv(
            f"line {line} is past the limit of {MAX_KEYWORDS:,} tags, each of "
            f"{MAX_TAG_LEVELS} levels of {MAX_TAG_LENGTH:,} characters"
        )
    return CsvRow(path, tags, name_key(split).rstrip(".") or None, line)


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Return the header's line number, the delimiter and the column names."""
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        for delimiter in ",", *_TAG_JOINERS:
            cells = next(csv.reader([line[:_HEADER_LENGTH]], delimiter=delimiter), [])
            names = [name_key(cell).strip("\ufeff\"' ") for cell in cells]
            while names and not names[-1]:
                names.pop()
            if "path" in names and "tags" in names:
                return number, delimiter, names
    raise BadTagCsv("no header row names a `path` and a `tags` column")


def _locate(path: str, folder: str) -> str:
    """Return the absolute path, with slashes and accents spelled so that it exists, if it can."""
    path = _ESCAPED_BYTE.sub(lambda match: chr(int(match[1], 16)), path)
    slashed = path.replace("\\", "/")
    forms = slashed, unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed)
    spellings = [
        os.path.normpath(
            os.path.join(folder, os.path.expanduser(form) if form[:2] == "~/" else form)
        )
        for form in dict.fromkeys((*forms, path))
    ]
    if len(spellings) == 1:
        return spellings[0]
    return next(filter(os.path.exists, spellings), spellings[0])
