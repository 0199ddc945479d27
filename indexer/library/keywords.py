"""Keywords that came from outside, kept apart by where they were read."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from indexer.library.catalogue import Catalogue

CSV = "csv:"
"""Starts the source of a tag that came from a CSV file."""


def csv_source(file: Path) -> str:
    return CSV + file.resolve().as_uri()


def replace_keywords(
    catalogue: Catalogue, photo_id: int, sources: Mapping[str, set[int] | None]
) -> bool:
    """Store what some sources now say, by tag id, and tell whether that was news.

    A keyword that a file or sidecar has lost was deleted by the owner, so its copies in the
    photo's other files turn stale, until it is added again. A source given as None no longer
    exists, which says nothing about the copies.
    """
    stored = defaultdict(set)
    for source, tag_id in catalogue.execute(
        "SELECT source, tag_id FROM keywords WHERE photo_id = ?", photo_id
    ):
        stored[source].add(tag_id)
    changed = {source: now for source, now in sources.items() if (now or set()) != stored[source]}
    added: set[int] = set()
    deleted: set[int] = set()
    for source, now in changed.items():
        new, lost = (now or set()) - stored[source], stored[source] - (now or set())
        catalogue.execute_many(
            "INSERT INTO keywords (photo_id, source, tag_id) VALUES (?, ?, ?)",
            [(photo_id, source, tag_id) for tag_id in new],
        )
        catalogue.execute_many(
            "DELETE FROM keywords WHERE photo_id = ? AND source = ? AND tag_id = ?",
            [(photo_id, source, tag_id) for tag_id in lost],
        )
        added |= new
        if now is not None and not source.startswith(CSV):
            deleted |= lost
    if deleted - added:
        catalogue.execute_many(
            "UPDATE keywords SET stale = 1"
            f" WHERE photo_id = ? AND tag_id = ? AND source NOT LIKE '{CSV}%'",
            [(photo_id, tag_id) for tag_id in deleted - added],
        )
    return bool(changed)
