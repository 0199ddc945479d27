"""Editing the vocabulary: renaming, merging, deleting, and choosing how tags spread.

An old name stays in the catalogue as an alias, so files that still carry it keep leading to
the same tag.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from indexer.errors import TagfillError
from indexer.photos.tagnames import TagPath, name_key
from indexer.storage.catalogue import IN_LIST, Catalogue, id_list
from indexer.storage.edits import Edits
from indexer.storage.history import History
from indexer.storage.photos import PhotoStore
from indexer.storage.tag_store import AUTOMATIC, TagStore, check_path
from indexer.storage.tags import ROOT, Tag
from indexer.tagging.kinds import Kind
from indexer.wording import quoted

_SPREADING = {
    None: "tagfill will judge whether {} spreads.",
    True: "{} will spread to other photos.",
    False: "{} now stays only where you put it.",
}


@dataclass
class VocabularyEditor:
    """Edits of tags. Each method commits, and returns the id that `History.undo` takes."""

    _catalogue: Catalogue
    _tags: TagStore
    _photos: PhotoStore
    _history: History
    _edits: Edits

    def set_spreading(self, tag_ids: Iterable[int], spreads: bool | None) -> int:
        """Choose whether the tags spread. None leaves that to learning."""
        return self._choose(tag_ids, "override", spreads, _SPREADING[spreads])

    def set_kind(self, tag_ids: Iterable[int], kind: str | None) -> int:
        """Choose the tags' kind. None leaves that to learning."""
        if kind is not None and kind not in list(Kind):
            raise TagfillError(f"The kind must be one of: {', '.join(Kind)}.")
        wording = f"Set the kind of {{}} to {kind}." if kind else "tagfill will judge what {} is."
        return self._choose(tag_ids, "chosen_kind", kind, wording)

    def delete(self, tag_ids: Iterable[int]) -> int:
        """Take the tags, and those under them, off every photo and out of the vocabulary."""
        tags = list(map(self._tags.get, tag_ids))
        with self._editing(f"Deleted {_names(tags)}.", tags) as edit_id:
            branches = [each for tag in tags for each in self._tags.tree().branch(tag.id)]
            self._catalogue.execute(
                f"UPDATE tags SET deleted = 1 WHERE id {IN_LIST}", id_list(branches)
            )
        return edit_id

    def rename(self, tag_id: int, path: TagPath) -> int:
        """Give a tag a new name or parent. A starter word or unused tag of that name joins it."""
        tag, path = self._tags.get(tag_id), check_path(path)
        holder = self._tags.tree().named(path) or tag
        with self._editing(f"Renamed “{tag.name}” to “{' › '.join(path)}”.", [tag, holder]) as edit:
            if holder.id != tag.id:
                if holder.user_defined and self._photos.any_tagged(
                    self._tags.tree().branch(holder.id)
                ):
                    raise TagfillError(
                        f"“{holder.label}” already exists. Use Merge to join the two."
                    )
                self._check_merge(holder.id, tag.id)
                self._merge(holder.id, tag.id)
                self._tags.changed()
            above = path[:-1]
            parent = self._tags.ensure([above], typed=True)[above] if above else ROOT
            if tag.id in self._lineage(parent):
                raise TagfillError(f"“{tag.name}” cannot be moved inside itself.")
            self._move(tag, parent, path[-1])
        return edit

    def merge(self, targets: Mapping[int, int]) -> int:
        """Make each tag another name for its target. Both are given by id."""
        tags, intos = (list(map(self._tags.get, ids)) for ids in (targets, targets.values()))
        with self._editing(f"Merged {_names(tags)} into {_names(intos)}.", tags) as edit_id:
            for tag, into in zip(tags, intos, strict=True):
                pair = self._tags.current_id(tag.id), self._tags.current_id(into.id)
                if tag.id == into.id or pair[0] != pair[1]:  # An earlier pair may have joined them.
                    self._check_merge(*pair)
                    self._merge(*pair)
        return edit_id

    @contextmanager
    def _editing(self, description: str, tags: Iterable[Tag]) -> Iterator[int]:
        """Record an edit of these tags' branches, after which each photo has the same tags."""
        with self._history.record(description) as edit_id:
            photo_ids = self._photos.under(tag.id for tag in tags)
            had = self._edits.unrejected(photo_ids)
            yield edit_id
            self._tags.changed()
            tree = self._tags.tree()
            self._edits.adjust_rejections(
                {each: {tag for tag in had[each] if tag in tree} for each in had}
            )
            self._photos.touch(photo_ids)

    def _choose(self, tag_ids: Iterable[int], column: str, value: object, wording: str) -> int:
        tags = list(map(self._tags.get, tag_ids))
        with self._editing(wording.format(_names(tags)), tags) as edit_id:
            self._catalogue.execute(
                f"UPDATE tags SET {column} = ? WHERE id {IN_LIST}",
                *(AUTOMATIC if value is None else value, id_list(tag.id for tag in tags)),
            )
        return edit_id

    def _move(self, tag: Tag, parent: int, name: str) -> None:
        run = self._catalogue.execute
        old, new = (tag.parent_id or ROOT, name_key(tag.name)), (parent, name_key(name))
        self._tags.free_name(*new)
        run(
            "UPDATE tags SET parent_id = ?, key = ?, name = ?, owners = 1 WHERE id = ?",
            *(*new, name, tag.id),
        )
        if old != new:
            run(
                "INSERT INTO tags (parent_id, key, name, alias_of) VALUES (?, ?, ?, ?)",
                *(*old, tag.name, tag.id),
            )

    def _lineage(self, tag_id: int) -> Iterator[int]:
        """Yield a tag's id and its ancestors', without reading the whole tree again."""
        while tag_id > ROOT:
            yield tag_id
            tag_id = self._catalogue.value("SELECT parent_id FROM tags WHERE id = ?", tag_id)

    def _check_merge(self, tag_id: int, into_id: int) -> None:
        if tag_id in self._lineage(into_id):
            name = self._tags.get(tag_id).name
            raise TagfillError(f"“{name}” cannot be merged into itself or its children.")

    def _merge(self, tag_id: int, into_id: int) -> None:
        run = self._catalogue.execute
        self._tags.move_rows(tag_id, into_id)
        for each in reversed(list(self._lineage(into_id))):
            run(
                "UPDATE tags SET owners = 1 WHERE id = ?"
                " AND NOT owners AND (SELECT owners FROM tags WHERE id = ?)",
                *(each, tag_id),
            )
        run(
            "UPDATE tags SET person = 1 WHERE id = ? AND (SELECT person FROM tags WHERE id = ?)",
            *(into_id, tag_id),
        )
        run("UPDATE tags SET alias_of = ? WHERE id = ?", into_id, tag_id)
        for child, key, is_old in run(
            "SELECT id, key, alias_of OR deleted FROM tags WHERE parent_id = ?", tag_id
        ).fetchall():
            if not is_old:
                self._tags.free_name(into_id, key)
            namesake = self._catalogue.value(
                "SELECT id FROM tags WHERE parent_id = ? AND key = ?", into_id, key
            )
            if not namesake:
                run("UPDATE tags SET parent_id = ? WHERE id = ?", into_id, child)
            elif is_old:
                self._tags.free_name(tag_id, key)
            else:
                self._merge(child, namesake)


def _names(tags: Iterable[Tag]) -> str:
    return quoted(tag.name for tag in tags)
