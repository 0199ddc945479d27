"""Making and marking tags in the catalogue.

A tag's row is never removed, since derived data holds its id. A merged tag or an old name is an
alias of another tag, and a deleted tag is flagged. Either gives up its place in the tree when the
name is wanted again, by taking minus its own id as its parent.
"""

import secrets
from collections.abc import Collection, Iterable, Mapping

from indexer.errors import NotFoundError, TagfillError
from indexer.photos.errors import MAX_TAG_LENGTH, MAX_TAG_LEVELS
from indexer.photos.keywords import within_limits
from indexer.photos.tagnames import TagPath, name_key, tidy
from indexer.storage.catalogue import Catalogue
from indexer.storage.tags import ROOT, Tag, TagTree
from indexer.tagging.kinds import PEOPLE_BRANCHES, Kind

AUTOMATIC = "auto"
"""Stored for a ruling that the owner has handed back to learning, so that a restore keeps it."""


class TagStore:
    """Reads the tree and makes new tags. `VocabularyEditor` changes those that exist."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._tree: TagTree | None = None

    def tree(self) -> TagTree:
        """Return the current tags: the same object until one of them changes."""
        tree = self._tree
        if tree is None or tree.version != self._catalogue.counter("tags"):
            tree = self._tree = TagTree(self._catalogue)
        return tree

    def get(self, tag_id: int) -> Tag:
        if (tag := self.tree().get(tag_id)) is None or tag.deleted:
            raise NotFoundError("There is no such tag.")
        return tag

    def ensure(
        self, paths: Iterable[TagPath], *, user_defined: bool = True, typed: bool = False
    ) -> dict[TagPath, int]:
        """Return each path's tag id, making the tags that are new.

        An old name leads to its tag, but starts a new one if the owner has just `typed` it.
        Starter words pass `user_defined=False`, and do not bring a deleted tag back.
        """
        with self._catalogue.transaction():
            tree = self.tree()
            ids = {}
            for path in dict.fromkeys(paths):
                tag = tree.named(path) if typed else tree.find(path, deleted=not user_defined)
                known = tag is not None and (tag.user_defined or not user_defined)
                ids[path] = tag.id if tag and known else self._create(path, user_defined, typed)
            return ids

    def make_deleted(self) -> int:
        """Return the id of a new tag that is deleted from the start, and has no name."""
        tag_id = self._catalogue.value(
            "INSERT INTO tags (parent_id, key, name, deleted) VALUES (0, '', '', 1) RETURNING id"
        )
        self.free_name(ROOT, "")
        self.changed()
        return int(tag_id)

    def free_name(self, parent_id: int, key: str) -> None:
        """Take a place in the tree away from the alias or deleted tag that holds it, if any."""
        self._catalogue.execute(
            "UPDATE tags SET parent_id = -id"
            " WHERE parent_id = ? AND key = ? AND (alias_of OR deleted)",
            *(parent_id, key),
        )

    def current_id(self, tag_id: int) -> int:
        """Return the id that an alias stands for. Unlike `tree`, this is cheap after a change."""
        while alias_of := self._catalogue.value("SELECT alias_of FROM tags WHERE id = ?", tag_id):
            tag_id = alias_of
        return tag_id

    def move_rows(self, tag_id: int, into_id: int) -> None:
        """Give one tag's keywords and decisions to another. Having either tag beats a rejection."""
        run = self._catalogue.execute
        run(
            "DELETE FROM decisions WHERE tag_id = ?2 AND verdict = 'rejected' AND photo_id IN"
            " (SELECT photo_id FROM decisions WHERE tag_id = ?1 AND verdict = 'user')",
            *(tag_id, into_id),
        )
        for table in ("keywords", "decisions", "face_marks"):
            run(f"UPDATE OR IGNORE {table} SET tag_id = ? WHERE tag_id = ?", into_id, tag_id)
            run(f"DELETE FROM {table} WHERE tag_id = ?", tag_id)

    def mark_people(self, photos: Iterable[tuple[Collection[TagPath], Iterable[str]]]) -> None:
        """Given each photo's keywords and the names of its people, mark those people's tags."""
        paths: set[TagPath] = set()
        for keywords, names in photos:
            for name in names:
                namesakes = [path for path in keywords if name_key(path[-1]) == name_key(name)]
                filed = [
                    p for p in namesakes if any(name_key(n) in PEOPLE_BRANCHES for n in p[:-1])
                ]
                flat = [path for path in namesakes if len(path) == 1]
                paths.update(filed or flat or namesakes or [(name,)])
        found = map(self.tree().find, paths) if paths else ()
        self._update(
            "UPDATE tags SET person = 1 WHERE id = ?",
            [(tag.id,) for tag in found if tag and not tag.person],
        )

    def set_verdicts(self, verdicts: Mapping[int, tuple[Kind, bool, str] | None]) -> None:
        """Record, by tag id, the kind that learning found, whether the tag spreads, and why."""
        self._update(
            "UPDATE tags SET judged_kind = ?1, verdict = ?2, reason = ?3"
            " WHERE id = ?4 AND (judged_kind, verdict, reason) IS NOT (?1, ?2, ?3)",
            [(*(verdict or (None,) * 3), id_) for id_, verdict in verdicts.items()],
        )

    def changed(self) -> None:
        """Outdate every cached tree, in any process.

        The version is random because a counter would repeat itself after a rollback, and make
        a tree that was read inside the abandoned transaction look current.
        """
        self._catalogue.execute(
            "UPDATE counters SET value = ? WHERE name = 'tags'", secrets.randbits(62)
        )

    def _update(self, sql: str, rows: list[tuple]) -> None:
        with self._catalogue.transaction():
            if self._catalogue.execute_many(sql, rows).rowcount > 0:
                self.changed()

    def _create(self, path: TagPath, user_defined: bool, typed: bool) -> int:
        value = self._catalogue.value
        tag_id = ROOT
        for name in check_path(path):
            place = tag_id, name_key(name)
            holder = value("SELECT id FROM tags WHERE parent_id = ? AND key = ?", *place)
            tag_id = holder and self.current_id(holder)
            old_name = typed and tag_id != holder
            if not holder or old_name or value("SELECT deleted FROM tags WHERE id = ?", tag_id):
                self.free_name(*place)
                tag_id = value(
                    "INSERT INTO tags (parent_id, key, name, owners) VALUES (?, ?, ?, ?)"
                    " RETURNING id",
                    *(*place, name, user_defined),
                )
            elif user_defined:  # The owner's spelling replaces a starter word's.
                self._catalogue.execute(
                    "UPDATE tags SET owners = 1, name = iif(key = ?, ?, name)"
                    " WHERE id = ? AND NOT owners",
                    *(place[1], name, tag_id),
                )
        self.changed()
        return tag_id


def check_path(path: TagPath) -> TagPath:
    """Return the path with tidy names, if it is fit to be a tag."""
    path = tuple(map(tidy, path))
    if not path or not all(path):
        raise TagfillError("A tag needs a name.")
    if not within_limits(path):
        raise TagfillError(
            f"A tag may have up to {MAX_TAG_LEVELS} levels of up to {MAX_TAG_LENGTH} characters."
        )
    return path
