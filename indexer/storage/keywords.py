"""Keywords that came from outside the library, kept apart by the source that states them.

A keyword that one of the photo's files has lost was deleted by the owner, so its copies in the
other files turn stale: they are remembered, and no longer count. A keyword keeps the tag that it
meant when it was first read, whatever the tags have been renamed to since.
"""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from indexer.photos.keywords import copies_across, flat_copies
from indexer.photos.scan import current_stamp
from indexer.photos.tagnames import TagPath, path_key
from indexer.storage.catalogue import Catalogue
from indexer.storage.files import Reading
from indexer.storage.history import History
from indexer.storage.keyword_sources import (
    IMPORTED,
    UNLISTED,
    is_sidecar,
    may_exist,
    sources_of,
)
from indexer.storage.photos import PhotoStore
from indexer.storage.tag_store import TagStore
from indexer.wording import counted

ChangeCause = Literal["edited", "exported", "new"]
"""Why files differ from their last reading. A lost keyword is a deletion only if `edited`."""

_Spellings = dict[str, int]
"""A source's keywords: the `path_key` of each as it is written there, and the id of its tag."""


@dataclass
class _Stored:
    """One photo's rows, by source."""

    rows: dict[str, set[tuple[str, int]]] = field(default_factory=lambda: defaultdict(set))
    stale: set[tuple[str, int]] = field(default_factory=set)

    def tag_ids(self, source: str) -> set[int]:
        return {tag_id for _, tag_id in self.rows.get(source, ())}

    def meanings(self, source: str) -> _Spellings:
        """Return the tags that known spellings stand for, with this source's own winning."""
        others = (row for rows in self.rows.values() for row in sorted(rows))
        return dict(others) | dict(self.rows.get(source, ()))


@dataclass
class Keywords:
    """The `keywords` table. Call inside a transaction, then touch the photos that changed."""

    _catalogue: Catalogue
    _tags: TagStore
    _photos: PhotoStore
    _history: History

    def store_read(
        self, photos: Mapping[int, Sequence[Reading]], change: ChangeCause = "edited"
    ) -> list[int]:
        """Store what the photos' files say now, and return the ids of those that changed."""
        said = {photo_id: sources_of(*readings) for photo_id, readings in photos.items()}
        stored = {photo_id: self._stored(photo_id) for photo_id in photos}
        resolved = self._resolve(said, stored, afresh=change == "exported")
        changed: list[int] = []
        withdrawn: list[tuple[int, int]] = []
        for photo_id, readings in photos.items():
            before, now = stored[photo_id], resolved[photo_id]
            lost = self._lost(before, now) if change == "edited" else {}
            if lost and not all(map(_is_current, readings)):
                continue  # An export has written since, and the next scan will read that.
            # A file that is no longer there says nothing about the others.
            absent = (each for each in before.rows.keys() - now if not may_exist(each, readings))
            if self._replace(photo_id, before, now | {source: {} for source in absent}):
                changed.append(photo_id)
            for source, tag_ids in lost.items():
                self._spread_deletion(photo_id, source, tag_ids, _gained(before, now))
                withdrawn += ((photo_id, tag_id) for tag_id in tag_ids if is_sidecar(source))
        self._withdraw(withdrawn)
        self._tags.mark_people(
            (_without_copies(said[photo_id]), names)
            for photo_id, readings in photos.items()
            if (names := [name for each in readings for name in each.facts.people])
        )
        return changed

    def store_imported(
        self, source: str, photos: Mapping[int, Sequence[TagPath]], *, deletes: bool = False
    ) -> list[int]:
        """Replace what an imported source last said of these photos; return those that changed."""
        stored = {photo_id: self._stored(photo_id) for photo_id in photos}
        resolved = self._resolve({each: {source: photos[each]} for each in photos}, stored)
        changed = [each for each in photos if self._replace(each, stored[each], resolved[each])]
        for each in changed if deletes else ():
            for tag_ids in self._lost(stored[each], resolved[each]).values():
                self._spread_deletion(each, source, tag_ids, set())
        return changed

    def meanings(self, photo_id: int, source: str) -> _Spellings:
        """Return the id of the tag that each known spelling, by `path_key`, means in a source."""
        return self._stored(photo_id).meanings(source)

    def confirmed(self, photo_id: int) -> list[int]:
        """Return the ids of the tags that the owner has given the photo in the library itself."""
        return self._catalogue.column(
            "SELECT tag_id FROM decisions WHERE photo_id = ? AND verdict = 'user'", photo_id
        )

    def _stored(self, photo_id: int) -> _Stored:
        stored = _Stored()
        for source, written, tag_id, stale in self._catalogue.execute(
            "SELECT source, written, tag_id, stale FROM keywords WHERE photo_id = ?", photo_id
        ):
            stored.rows[source].add((written, tag_id))
            if stale:
                stored.stale.add((source, tag_id))
        return stored

    def _resolve(
        self,
        said: Mapping[int, Mapping[str, Sequence[TagPath]]],
        stored: Mapping[int, _Stored],
        *,
        afresh: bool = False,
    ) -> dict[int, dict[str, _Spellings]]:
        """Return each keyword's tag, by photo and source, making all new tags in one step.

        A flat copy of another source's path is left out, unless it names a tag that the photo
        has anyway. With `afresh`, sidecars are taken to use the tags' present names.
        """
        resolved: dict[int, dict[str, _Spellings]] = {}
        new: list[tuple[_Spellings, TagPath]] = []
        copies: list[tuple[int, _Spellings, TagPath, int | None]] = []
        for photo_id, sources in said.items():
            repeats = copies_across(sources) if len(sources) > 1 else set()
            resolved[photo_id] = {source: {} for source in sources}
            for source, paths in sources.items():
                known = {} if afresh and is_sidecar(source) else stored[photo_id].meanings(source)
                spellings = resolved[photo_id][source]
                for path in paths:
                    tag_id = known.get(key := path_key(path))
                    if (source, path) in repeats:
                        copies.append((photo_id, spellings, path, tag_id))
                    elif tag_id:
                        spellings[key] = tag_id
                    else:
                        new.append((spellings, path))
        tag_ids = self._tags.ensure(path for _, path in new)
        for spellings, path in new:
            spellings[path_key(path)] = tag_ids[path]
        for photo_id, spellings, path, tag_id in copies:
            if tag_id is None and (tag := self._tags.tree().find(path)):
                tag_id = tag.id
            if tag_id and any(tag_id in each.values() for each in resolved[photo_id].values()):
                spellings[path_key(path)] = tag_id
        return resolved

    def _lost(self, before: _Stored, now: Mapping[str, _Spellings]) -> dict[str, set[int]]:
        """Return the tags that each source has lost, except those that moved or gained a child."""
        lost = {}
        for source, spellings in now.items():
            if missing := before.tag_ids(source).difference(spellings.values()):
                tree = self._tags.tree()
                listed = {each: now[each] for each in now if not each.endswith(UNLISTED)}
                staying = _gained(before, listed).union(spellings.values())
                if missing := missing.difference(*(tree[each].lineage for each in staying)):
                    lost[source] = missing
        return lost

    def _replace(self, photo_id: int, before: _Stored, now: Mapping[str, _Spellings]) -> bool:
        changed = [each for each in now if set(now[each].items()) != before.rows.get(each, set())]
        for source in changed:
            self._catalogue.execute(
                "DELETE FROM keywords WHERE photo_id = ? AND source = ?", photo_id, source
            )
            self._catalogue.execute_many(
                "INSERT INTO keywords (photo_id, source, written, tag_id, stale)"
                " VALUES (?, ?, ?, ?, ?)",
                [
                    (photo_id, source, written, tag_id, (source, tag_id) in before.stale)
                    for written, tag_id in now[source].items()
                ],
            )
        return bool(changed)

    def _spread_deletion(
        self, photo_id: int, source: str, deleted: set[int], gained: set[int]
    ) -> None:
        """Make the keywords that one file has lost stale in the others."""
        tree = self._tags.tree()
        # Flat copies of a deleted path look new, since the path no longer hides them.
        copies = flat_copies(tree[tag_id].path for tag_id in deleted)
        uncovered = {each for each in gained if path_key(tree[each].path) in copies}
        self._catalogue.execute_many(
            "UPDATE keywords SET stale = 1"
            f" WHERE photo_id = ? AND tag_id = ? AND source != ? AND NOT {IMPORTED}",
            [(photo_id, tag_id, source) for tag_id in deleted | uncovered],
        )

    def _withdraw(self, deleted: Sequence[tuple[int, int]]) -> None:
        """Take tags that were deleted from sidecars off the photos, whoever gave them.

        This can be undone, since a program that overwrites a sidecar unread looks the same.
        """
        claims = self._photos.claims([photo_id for photo_id, _ in deleted]) if deleted else {}
        if pairs := [pair for pair in deleted if pair[1] in claims[pair[0]].claimed]:
            photo_ids = {photo_id for photo_id, _ in pairs}
            done = f"Removed tags deleted from the sidecars of {counted(len(photo_ids), 'photo')}."
            logging.getLogger(__name__).warning("%s The Library page can undo that.", done)
            with self._history.record(done):
                write, where = self._catalogue.execute_many, "WHERE photo_id = ? AND tag_id = ?"
                write(f"UPDATE keywords SET stale = 1 {where}", pairs)
                write(f"DELETE FROM decisions {where} AND verdict = 'user'", pairs)
                self._photos.touch(photo_ids)


def _without_copies(sources: Mapping[str, Sequence[TagPath]]) -> list[TagPath]:
    copies = copies_across(sources)
    return [path for source in sources for path in sources[source] if (source, path) not in copies]


def _gained(before: _Stored, now: Mapping[str, _Spellings]) -> set[int]:
    """Return the ids of the tags that are new to any of the sources."""
    return set().union(*(set(now[source].values()) - before.tag_ids(source) for source in now))


def _is_current(reading: Reading) -> bool:
    path, sidecars, stamp = reading.found
    try:
        return current_stamp(path, sidecars) == stamp
    except OSError:
        return False
