"""Keywords that came from outside, kept apart by where they were read.

A keyword that a file or sidecar has lost was deleted by the owner, so its copies in the photo's
other files turn stale: they are remembered, and no longer count.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from indexer.photos.facts import Facts
from indexer.photos.keywords import flat_copies
from indexer.photos.tagnames import TagPath, name_key
from indexer.storage.catalogue import Catalogue
from indexer.storage.files import Reading
from indexer.storage.tags import Tags

CSV = "csv:"
"""Starts the source of a tag that came from a CSV file."""


class Keywords:
    """Call inside a transaction, and touch the photos afterwards."""

    def __init__(self, catalogue: Catalogue, tags: Tags) -> None:
        self._catalogue = catalogue
        self._tags = tags

    def learn_tags(self, facts: Iterable[Facts]) -> None:
        """Make the tags that `store_read` will need, many photos' at once."""
        facts = list(facts)
        self._tags.ensure(p for each in facts for paths in each.keywords.values() for p in paths)
        self._tags.mark_people({name for each in facts for name in each.people})

    def store_read(self, photo_id: int, readings: Sequence[Reading]) -> bool:
        """Store what the photo's files and their sidecars say now, and tell whether it is news."""
        stored = self._stored(photo_id)
        sources: dict[str, set[int]] = {}
        for reading in readings:
            others = [each.facts for each in readings if each is not reading]
            sources |= self._sources(reading, others, stored)
        # A sidecar or RAW file that is no longer there says nothing about the other files.
        vanished = [s for s in stored if s not in sources and not s.startswith(CSV)]
        for source in vanished:
            self._replace(photo_id, source, stored[source], set())
        lost = {source: stored[source] - now for source, now in sources.items()}
        new = {source: now - stored[source] for source, now in sources.items()}
        for source, now in sources.items():
            self._replace(photo_id, source, stored[source], now)
        moved = set().union(*new.values())
        for source in filter(lost.get, lost):
            self._outdate(photo_id, source, lost[source] - moved, moved)
        return bool(vanished or moved or any(lost.values()))

    def store_csv(self, file: Path, tags: Mapping[int, set[int]]) -> list[int]:
        """Replace what this CSV file last said of these photos; return those that changed."""
        source = CSV + file.resolve().as_uri()
        return [
            photo_id
            for photo_id, now in tags.items()
            if self._replace(photo_id, source, self._stored(photo_id)[source], now)
        ]

    def _sources(
        self, reading: Reading, others: list[Facts], stored: Mapping[str, set[int]]
    ) -> dict[str, set[int]]:
        facts = reading.facts
        prefix = "raw " if facts.details.format == "RAW" else ""
        copies = flat_copies(p for each in others for ps in each.keywords.values() for p in ps)
        sources = {}
        if facts.problems:  # Whatever could not be read keeps what it said before.
            sources = {s: ids for s, ids in stored.items() if s.startswith("raw ") == bool(prefix)}
        for source, paths in facts.keywords.items():
            own = (path for path in paths if not _is_among(path, copies))
            sources[prefix + source] = set(self._tags.ensure(own).values())
        return sources

    def _stored(self, photo_id: int) -> defaultdict[str, set[int]]:
        stored = defaultdict(set)
        for source, tag_id in self._catalogue.execute(
            "SELECT source, tag_id FROM keywords WHERE photo_id = ?", photo_id
        ):
            stored[source].add(tag_id)
        return stored

    def _replace(self, photo_id: int, source: str, before: set[int], now: set[int]) -> bool:
        for sql, tag_ids in (
            ("INSERT INTO keywords (photo_id, source, tag_id) VALUES (?, ?, ?)", now - before),
            ("DELETE FROM keywords WHERE (photo_id, source, tag_id) = (?, ?, ?)", before - now),
        ):
            if tag_ids:
                self._catalogue.execute_many(sql, [(photo_id, source, each) for each in tag_ids])
        return before != now

    def _outdate(self, photo_id: int, source: str, deleted: set[int], new: set[int]) -> None:
        """Flat copies of a deleted path show up as new, since the path no longer hides them."""
        tree = self._tags.tree()
        copies = flat_copies(tree[tag_id].path for tag_id in deleted)
        deleted = deleted | {tag_id for tag_id in new if _is_among(tree[tag_id].path, copies)}
        self._catalogue.execute_many(
            "UPDATE keywords SET stale = 1"
            f" WHERE photo_id = ? AND tag_id = ? AND source != ? AND source NOT LIKE '{CSV}%'",
            [(photo_id, tag_id, source) for tag_id in deleted],
        )


def _is_among(path: TagPath, flat_keys: set[str]) -> bool:
    return bool(flat_keys) and len(path) == 1 and name_key(path[0]) in flat_keys
