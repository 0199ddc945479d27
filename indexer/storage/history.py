"""The history of the owner's edits, and undoing any of them.

While an edit is recorded, triggers log each row that it changes in the `_TABLES`, and each photo's
user tags before and after. Undoing reverts those rows, last first, and is itself recorded.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from indexer.errors import NotFoundError, TagfillError
from indexer.photos.tagnames import path_key
from indexer.storage.catalogue import Catalogue
from indexer.storage.photos import PhotoStore, unpack
from indexer.storage.tag_store import TagStore

KEPT = 1000
"""How many edits can be undone."""

_TABLES = ("tags", "decisions", "keywords", "face_marks")
"""None may have a BLOB column. Change them by INSERT, UPDATE and DELETE: REPLACE is not logged."""
_RECORDING = "(SELECT value FROM counters WHERE name = 'edit')"
_CONFLICT = "Its tags have been changed since. Undo the later edits of those tags first."

_Columns = dict[str, Any]


class PastEdit(NamedTuple):
    id: int
    description: str
    made: str | None
    """ISO 8601, in local time."""
    undone: bool
    """Whether it takes back what is described, so that undoing it does that again."""


class _Change(NamedTuple):
    table: str
    before: _Columns | None
    after: _Columns | None


@dataclass
class History:
    _catalogue: Catalogue
    _tags: TagStore
    _photos: PhotoStore

    @contextmanager
    def record(self, description: str, *, undone: bool = False) -> Iterator[int]:
        """Run the block as one transaction and one edit, whose id it gets. Inner edits join it."""
        run = self._catalogue.execute
        with self._catalogue.transaction():
            if outer := self._catalogue.counter("edit"):
                yield outer
                return
            self._create_triggers()
            edit_id, now = self._catalogue.next_revision(), datetime.now().astimezone().isoformat()
            run("INSERT INTO edits VALUES (?, ?, ?, ?)", edit_id, description, now, undone)
            run("UPDATE counters SET value = ? WHERE name = 'edit'", edit_id)
            yield edit_id
            run("UPDATE counters SET value = 0 WHERE name = 'edit'")
            for old in self._catalogue.column(
                "SELECT id FROM edits ORDER BY id DESC LIMIT -1 OFFSET ?", KEPT
            ):
                self._forget(old)

    def recent(self, limit: int = KEPT) -> list[PastEdit]:
        """Return the edits that can be undone, newest first."""
        rows = self._catalogue.execute("SELECT * FROM edits ORDER BY id DESC LIMIT ?", limit)
        return [PastEdit(id_, text, made, bool(undone)) for id_, text, made, undone in rows]

    def get(self, edit_id: int) -> PastEdit:
        row = self._catalogue.execute("SELECT * FROM edits WHERE id = ?", edit_id).fetchone()
        if row is None:
            raise NotFoundError("There is no such edit to undo.")
        return PastEdit._make((*row[:3], bool(row[3])))

    def undo(self, edit_id: int) -> int:
        """Take an edit back, keeping later decisions. Undoing the returned id redoes it."""
        with self._catalogue.transaction():
            edit = self.get(edit_id)
            with self.record(edit.description, undone=not edit.undone) as redo:
                self._revert(edit_id)
            self._forget(edit_id)
            return redo

    def _revert(self, edit_id: int) -> None:
        run = self._catalogue.execute
        changes = [
            _Change(table, json.loads(before or "null"), json.loads(after or "null"))
            for table, before, after in run(
                "SELECT name, before, after FROM edit_rows WHERE edit_id = ? ORDER BY rowid DESC",
                edit_id,
            )
        ]
        photos = run("SELECT photo_id, before, after FROM edit_photos WHERE edit_id = ?", edit_id)
        tags = {photo_id: (unpack(before), unpack(after)) for photo_id, before, after in photos}
        tag_changes = [
            (before, after) for table, before, after in changes if table == "tags" and after
        ]
        changed = {after["id"] for _, after in tag_changes}
        tree = self._tags.tree()
        merged = {old: new for old, new in tree.aliases.items() if old not in changed}

        for change in changes:
            if change.table != "tags":
                self._revert_row(change, merged)
        had = {each: {merged.get(tag, tag) for tag in old} for each, (old, _) in tags.items()}
        given = {each: {merged.get(tag, tag) for tag in new} for each, (_, new) in tags.items()}
        # An export since may have written what the edit gave to a sidecar, or removed what it took.
        self._catalogue.execute_many(
            "UPDATE keywords SET stale = 1 WHERE photo_id = ?1 AND tag_id = ?2"
            " AND NOT EXISTS (SELECT 1 FROM decisions WHERE photo_id = ?1 AND tag_id = ?2)",
            [(each, tag_id) for each in tags for tag_id in given[each] - had[each]],
        )
        for before, after in tag_changes:
            self._revert_tag(before, after)
        affected = set(tags)
        if changed:
            affected |= self._photos.under(changed)
            self._tags.changed()
            if not self._tags.tree().is_whole:
                raise TagfillError(_CONFLICT)
            affected |= self._photos.under(changed) | self._unmerge_keywords(tag_changes)
        self._restore_lost_tags({each: set(old) - set(new) for each, (old, new) in tags.items()})
        self._photos.touch(affected)

    def _revert_row(self, change: _Change, merged: Mapping[int, int]) -> None:
        """Revert a change to a decision, keyword or face mark, unless it has changed again."""
        table, before, after = change
        for row in filter(None, (before, after)):
            row["tag_id"] = merged.get(row["tag_id"], row["tag_id"])
        if after:
            matching = " AND ".join(f"{column} IS ?" for column in after)
            found = self._catalogue.execute(
                f"DELETE FROM {table} WHERE {matching}", *after.values()
            )
            if not found.rowcount:
                return
        if before:
            columns, values = ", ".join(before), ", ".join("?" * len(before))
            self._catalogue.execute(
                f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({values})", *before.values()
            )

    def _revert_tag(self, before: _Columns | None, after: _Columns) -> None:
        tag_id = after["id"]
        before = before or after | {"deleted": 1, "owners": 0, "parent_id": -tag_id}
        columns = [column for column in after if before[column] != after[column]]
        if not columns or ("owners" in columns and self._is_needed(after)):
            return
        into = before["alias_of"] if "alias_of" in columns else None
        if into and self._tags.current_id(into) == tag_id:
            raise TagfillError(_CONFLICT)
        reverted = self._catalogue.execute(
            f"UPDATE OR IGNORE tags SET {', '.join(f'{column} = ?' for column in columns)}"
            f" WHERE id = ? AND {' AND '.join(f'{column} IS ?' for column in columns)}",
            *(*map(before.get, columns), tag_id, *map(after.get, columns)),
        )
        is_old_name = all(row["alias_of"] or row["deleted"] for row in (before, after))
        if not reverted.rowcount and not is_old_name:
            raise TagfillError(_CONFLICT)
        if into:
            self._tags.move_rows(tag_id, self._tags.current_id(into))

    def _unmerge_keywords(
        self, tag_changes: Iterable[tuple[_Columns | None, _Columns]]
    ) -> set[int]:
        """Give unmerged tags the keywords read while they were merged, and return those photos."""
        tree = self._tags.tree()
        return {
            photo_id
            for before, after in tag_changes
            if before and after["alias_of"] and not before["alias_of"]
            for photo_id in self._catalogue.column(
                "UPDATE OR IGNORE keywords SET tag_id = ? WHERE tag_id = ? AND written = ?"
                " RETURNING photo_id",
                *(after["id"], tree[after["alias_of"]].id, path_key(tree[after["id"]].path)),
            )
        }

    def _is_needed(self, tag: _Columns) -> bool:
        """Return whether a tag that an edit made the owner's has found another use since."""
        if not tag["owners"] or tag["alias_of"]:
            return False
        return self._photos.any_tagged([tag["id"]]) or self._catalogue.value(
            "SELECT count(*) > 0 FROM tags WHERE iif(alias_of, id, parent_id) = ? AND NOT deleted",
            tag["id"],
        )

    def _restore_lost_tags(self, lost: Mapping[int, set[int]]) -> None:
        """Add as decisions the tags that an edit took from photos, if no keyword returns them."""
        tree, rows = self._tags.tree(), []
        for photo_id, claims in self._photos.claims([each for each in lost if lost[each]]).items():
            tags = [tree[each] for each in lost[photo_id]]
            covered = claims.user_tags(tree).union(*(tag.lineage[:-1] for tag in tags))
            rows += [
                (photo_id, tag.id)
                for tag in tags
                if tag.id not in covered and claims.rejected.isdisjoint(tag.lineage)
            ]
        self._catalogue.execute_many("INSERT OR IGNORE INTO decisions VALUES (?, ?, 'user')", rows)

    def _forget(self, edit_id: int) -> None:
        for table, key in ("edits", "id"), ("edit_rows", "edit_id"), ("edit_photos", "edit_id"):
            self._catalogue.execute(f"DELETE FROM {table} WHERE {key} = ?", edit_id)

    def _create_triggers(self) -> None:
        """Create this connection's triggers that log changes, from the tables' present columns."""
        for table in _TABLES:
            columns = self._catalogue.column("SELECT name FROM pragma_table_info(?)", table)
            old, new = (
                f"json_object({', '.join(f'{column!r}, {row}.{column}' for column in columns)})"
                for row in ("old", "new")
            )
            rows = {"INSERT": f"NULL, {new}", "UPDATE": f"{old}, {new}", "DELETE": f"{old}, NULL"}
            for event, images in rows.items():
                self._catalogue.execute(
                    f"CREATE TEMP TRIGGER IF NOT EXISTS {table}_{event} AFTER {event} ON {table}"
                    f" WHEN {_RECORDING} BEGIN"
                    f" INSERT INTO edit_rows VALUES ({_RECORDING}, '{table}', {images}); END"
                )
        self._catalogue.execute(
            "CREATE TEMP TRIGGER IF NOT EXISTS user_tags AFTER UPDATE OF user_tags ON photos"
            f" WHEN {_RECORDING} BEGIN INSERT INTO edit_photos"
            f" VALUES ({_RECORDING}, new.id, old.user_tags, new.user_tags)"
            " ON CONFLICT DO UPDATE SET after = excluded.after; END"
        )
