"""The owner's decisions on the vocabulary: renaming, merging, and what spreads.

An old name stays in the catalogue as an alias, so files that still carry it keep leading to
the same tag, however often they are read again.
"""

from indexer.errors import TagfillError
from indexer.photos.tagnames import TagPath, name_key
from indexer.storage.catalogue import IN_LIST, Catalogue, id_list
from indexer.storage.photos import Photos
from indexer.storage.suggestions import Suggestions
from indexer.storage.tags import ROOT, Tag, Tags, check_path


class Curation:
    def __init__(
        self, catalogue: Catalogue, tags: Tags, photos: Photos, suggestions: Suggestions
    ) -> None:
        self._catalogue = catalogue
        self._tags = tags
        self._photos = photos
        self._suggestions = suggestions

    def set_spreading(self, tag_id: int, spreads: bool | None) -> None:
        """Overrule learning on whether the tag spreads, or with None leave it to learning."""
        with self._catalogue.transaction():
            tag = self._tags.get(tag_id)
            self._catalogue.execute("UPDATE tags SET override = ? WHERE id = ?", spreads, tag.id)
            self._finish(self._photos_under(tag))

    def rename(self, tag_id: int, path: TagPath) -> int:
        """Give the tag a new name or parent, and return its id.

        If another tag has that path, this one is merged into it, and the other's id is returned.
        """
        path = check_path(path)
        with self._catalogue.transaction():
            tag, holder = self._tags.get(tag_id), self._tags.tree().find(path)
            if holder and holder.id != tag.id and holder.owners:
                return self.merge(tag.id, holder.id)
            if holder and holder.id != tag.id:
                self.merge(holder.id, tag.id)  # A starter word yields its name.
            parent = self._tags.ensure([path[:-1]])[path[:-1]] if path[:-1] else ROOT
            if parent != ROOT and tag.id in self._tags.get(parent).lineage:
                raise TagfillError(f"“{tag.name}” cannot be moved inside itself.")
            self._move(tag, parent, path[-1])
            self._finish(self._photos_under(tag))
            return tag.id

    def merge(self, tag_id: int, into_id: int) -> int:
        """Make the first tag another name for the second, and return the second's id."""
        with self._catalogue.transaction():
            tag, into = self._tags.get(tag_id), self._tags.get(into_id)
            if tag.id in into.lineage:
                raise TagfillError(f"“{tag.name}” cannot be merged into itself or its children.")
            affected = self._photos_under(tag)
            self._merge(tag.id, into.id)
            self._finish(affected)
            return into.id

    def _move(self, tag: Tag, parent: int, name: str) -> None:
        run = self._catalogue.execute
        old, new = (tag.parent_id or ROOT, name_key(tag.name)), (parent, name_key(name))
        self._retire_alias(tag.id, *new)
        run(
            "UPDATE tags SET parent_id = ?, key = ?, name = ?, owners = 1 WHERE id = ?",
            *(*new, name, tag.id),
        )
        if old != new:
            run(
                "INSERT INTO tags (parent_id, key, name, alias_of) VALUES (?, ?, ?, ?)",
                *(*old, tag.name, tag.id),
            )

    def _retire_alias(self, tag_id: int, parent: int, key: str) -> None:
        """Free an alias's place in the tree. Its row stays, since suggestions may hold its id."""
        self._catalogue.execute(
            "UPDATE tags SET parent_id = -id WHERE alias_of = ? AND parent_id = ? AND key = ?",
            *(tag_id, parent, key),
        )

    def _merge(self, tag_id: int, into_id: int) -> None:
        run = self._catalogue.execute
        # A photo that has either tag has the merged one, even if the other was rejected on it.
        for kept, dropped in ((tag_id, into_id), (into_id, tag_id)):
            run(
                "DELETE FROM decisions WHERE verdict = 'rejected' AND tag_id = ?2 AND coalesce("
                " (SELECT verdict = 'user' FROM decisions AS other"
                "  WHERE other.photo_id = decisions.photo_id AND other.tag_id = ?1),"
                " (SELECT 1 FROM keywords WHERE keywords.photo_id = decisions.photo_id"
                "  AND keywords.tag_id = ?1 AND NOT stale))",
                *(kept, dropped),
            )
        for table in ("keywords", "decisions", "undo"):
            run(f"UPDATE OR IGNORE {table} SET tag_id = ? WHERE tag_id = ?", into_id, tag_id)
            run(f"DELETE FROM {table} WHERE tag_id = ?", tag_id)
        run(
            "UPDATE tags SET (owners, person) ="
            " (SELECT max(owners), max(person) FROM tags WHERE id IN (?1, ?2)) WHERE id = ?2",
            *(tag_id, into_id),
        )
        run("UPDATE tags SET alias_of = ?2 WHERE ?1 IN (id, alias_of)", tag_id, into_id)
        for child, key in run("SELECT id, key FROM tags WHERE parent_id = ?", tag_id).fetchall():
            self._adopt(child, key, into_id)

    def _adopt(self, child: int, key: str, parent: int) -> None:
        """Move a child under a new parent, merging it with a namesake that is already there."""
        value = self._catalogue.value
        live = value("SELECT coalesce(alias_of, id) FROM tags WHERE id = ?", child) == child
        namesake = value(
            "SELECT coalesce(alias_of, id) FROM tags WHERE parent_id = ? AND key = ?", parent, key
        )
        if live and namesake and namesake != parent and namesake != child:
            self._merge(child, namesake)
        elif live or not namesake:
            self._retire_alias(namesake, parent, key)
            self._catalogue.execute("UPDATE tags SET parent_id = ? WHERE id = ?", parent, child)

    def _photos_under(self, tag: Tag) -> set[int]:
        tree = self._tags.tree()
        branch = set(tree.branch(tag.id))
        branch |= {alias for alias, target in tree.aliases.items() if target in branch}
        decided = self._catalogue.column(
            f"SELECT photo_id FROM keywords WHERE tag_id {IN_LIST}"
            f" UNION SELECT photo_id FROM decisions WHERE tag_id {IN_LIST}",
            *[id_list(branch)] * 2,
        )
        return {*decided, *self._suggestions.with_tags(branch)}

    def _finish(self, photo_ids: set[int]) -> None:
        self._tags.changed()
        self._catalogue.next_revision()
        self._photos.touch(photo_ids)
