"""Photos and their tags as JSON Lines or as a CSV table."""

import json
from collections.abc import Iterable
from typing import TextIO

from indexer.errors import TagfillError
from indexer.photos.keywords import deepest
from indexer.photos.spreadsheet import format_tags, write_csv
from indexer.records import Photo

_CSV_DETAILS = ("width", "height", "taken", "title", "caption")


def _write_json_lines(photos: Iterable[Photo], stream: TextIO) -> None:
    for photo in photos:
        tags = [
            {
                "name": tag.name,
                "path": tag.path,
                "source": tag.source,
                "confidence": float(f"{tag.confidence:.9g}"),
            }
            for tag in photo.tags
        ]
        files = {"path": photo.stored.path, "raw_path": photo.stored.raw_path}
        line = {**files, "offline": photo.offline, **vars(photo.details), "tags": tags}
        print(json.dumps(line), file=stream)


def _write_table(photos: Iterable[Photo], stream: TextIO) -> None:
    """Write one row a photo. `tags` holds only the owner's, so `index --tags` can read the file."""
    header = ("path", "tags", "machine_tags", "confidences", *_CSV_DETAILS)
    write_csv(stream, header, map(_row, photos))


def _row(photo: Photo) -> list[object]:
    machine = [t for t in photo.tags if t.source == "machine" and t.id in photo.stored.machine]
    return [
        # Bytes of a file name that are not UTF-8 are escaped as in JSON, to keep the file valid.
        photo.stored.path.encode(errors="backslashreplace").decode(),
        format_tags(deepest(tag.path for tag in photo.tags if tag.source == "user")),
        format_tags(tag.path for tag in machine),
        ";".join(f"{tag.confidence:.3f}" for tag in machine),
        *(getattr(photo.details, name) for name in _CSV_DETAILS),
    ]


def export(photos: Iterable[Photo], stream: TextIO, format: str) -> None:
    writers = {"jsonl": _write_json_lines, "csv": _write_table}
    if format not in writers:
        raise TagfillError(f"The format must be one of: {', '.join(writers)}.")
    writers[format](photos, stream)
