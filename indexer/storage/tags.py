"""The vocabulary: a tree of tags, with the old names that renames and merges leave behind.

A tag's row is never removed, since derived data holds its id. A merged tag or an old name is an
alias of another tag, and a deleted tag is flagged. Either gives up its place in the tree when the
owner wants the name again, by taking minus its own id as its parent.
"""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, ValuesView
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from indexer.errors import NotFoundError, TagfillError
from indexer.photos.errors import MAX_TAG_LENGTH, MAX_TAG_LEVELS
from indexer.photos.keywords import within_limits
from indexer.photos.tagnames import TagPath, name_key, tidy
from indexer.storage.catalogue import Catalogue
from indexer.tagging.kinds import Kind

ROOT = 0
"""The parent of a top-level tag."""
AUTOMATIC = "auto"
"""Stored for a ruling that the owner has handed back to learning, so that a restore keeps it."""

_PEOPLE_BRANCHES = {"people", "persons", "who", "faces", "personen", "personnes", "personas"}
_BOOLEANS = {0: False, 1: True}
_KINDS = {kind.value: kind for kind in Kind}


@dataclass(frozen=True)
class Tag:
    id: int
    path: TagPath
    lineage: tuple[int, ...]
    """The ids along `path`: root first, ending with this tag's."""
    deleted: bool
    owners: bool
    """False for a starter word that the owner has never used."""
    person: bool
    """A face region or a person field carried this name."""
    override: bool | None
    """The owner's ruling on whether the tag spreads."""
    verdict: bool | None
    """Whether learning judged that it should, for the `reason` given."""
    reason: str | None
    chosen_kind: Kind | None
    """The owner's ruling on what kind of tag it is."""
    judged_kind: Kind | None

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def label(self) -> str:
        """The whole path, as pages and messages show it."""
        return " › ".join(self.path)

    @property
    def parent_id(self) -> int | None:
        return self.lineage[-2] if len(self.lineage) > 1 else None

    @property
    def spreads(self) -> bool:
        return self.verdict is not False if self.override is None else self.override

    @property
    def kind(self) -> Kind | None:
        return self.chosen_kind or self.judged_kind

    @property
    def is_person(self) -> bool:
        """A face that is marked with the tag says so even before it has been judged."""
        return self.kind is Kind.PERSON or (self.person and not self.chosen_kind)


class TagTree(Mapping[int, Tag]):
    """The tags at one moment, by id. Never changes, so threads may share it.

    The id of an alias or of a deleted tag can be looked up, but is left out of iteration.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        self.version = catalogue.counter("tags")
        rows = catalogue.execute(
            "SELECT id, parent_id, key, alias_of, name, deleted, owners, person, override, verdict,"
            " reason, chosen_kind, judged_kind FROM tags"
        ).fetchall()
        self.size: int = max((row[0] for row in rows), default=0) + 1
        """Greater than every id."""
        self.aliases: dict[int, int] = {row[0]: row[3] for row in rows if row[3]}
        """The id of a merged tag or an old name, to the id of the tag that it now stands for."""
        for alias in self.aliases:
            while self.aliases[alias] in self.aliases:
                self.aliases[alias] = self.aliases[self.aliases[alias]]
        self._by_key = {(row[1], row[2]): self.aliases.get(row[0], row[0]) for row in rows}
        self._old_names = [(row[1], row[4], row[0]) for row in rows if row[3] and row[1] >= ROOT]
        self._all = _descend([row for row in rows if not row[3]])
        self._tags = {tag.id: tag for tag in self._all.values() if not tag.deleted}
        self._children: dict[int, list[int]] = defaultdict(list)
        for tag in self._tags.values():
            self._children[tag.parent_id or ROOT].append(tag.id)
        self.is_whole = len(self._all) + len(self.aliases) == len(rows)
        """Whether every tag can be reached from the top."""

    def __getitem__(self, tag_id: int) -> Tag:
        return self._all[self.aliases.get(tag_id, tag_id)]

    def __contains__(self, tag_id: Any) -> bool:
        return self.aliases.get(tag_id, tag_id) in self._tags

    def __iter__(self) -> Iterator[int]:
        """Parents come before their children."""
        return iter(self._tags)

    def __len__(self) -> int:
        return len(self._tags)

    def values(self) -> ValuesView[Tag]:
        return self._tags.values()

    def children(self, tag_id: int = ROOT) -> list[Tag]:
        return [self._tags[child] for child in self._children.get(tag_id, ())]

    def branch(self, tag_id: int) -> list[int]:
        """Return the tag's id and those of all its descendants."""
        ids = [self[tag_id].id]
        for each in ids:
            ids.extend(self._children.get(each, ()))
        return ids

    def find(self, path: TagPath, *, deleted: bool = False) -> Tag | None:
        """Return the tag that has, or once had, this path."""
        tag_id = ROOT
        for name in path:
            tag_id = self._by_key.get((tag_id, name_key(name)), -1)
        return (self._all if deleted else self._tags).get(tag_id)

    def named(self, path: TagPath) -> Tag | None:
        """Return the tag that has this path now."""
        tag = self.find(path)
        return tag if tag and list(map(name_key, tag.path)) == list(map(name_key, path)) else None

    def once_called(self, path: TagPath) -> list[int]:
        """Return the ids of the tags whose paths once ended so, unless a tag has that name now."""
        keys = list(map(name_key, path))
        return [
            id_ for old, id_ in self._old_by_name.get(keys[-1], ()) if old[-len(keys) :] == keys
        ]

    @cached_property
    def _old_by_name(self) -> dict[str, list[tuple[list[str], int]]]:
        old = defaultdict(list)
        for path, tag_id in self.former_paths:
            old[name_key(path[-1])].append((list(map(name_key, path)), tag_id))
        for tag in self.values() if old else ():
            old.pop(name_key(tag.name), None)
        return old

    @cached_property
    def former_paths(self) -> list[tuple[TagPath, int]]:
        """Each old name that still leads to a tag, under its parent's present path."""
        return [
            ((*(self[parent].path if parent else ()), name), self[alias].id)
            for parent, name, alias in self._old_names
            if alias in self and (parent == ROOT or parent in self)
        ]


def _descend(rows: list[tuple]) -> dict[int, Tag]:
    below = defaultdict(list)
    for row in rows:
        parent, deleted = row[1], row[5]
        below[max(parent, ROOT) if deleted else parent].append(row)
    tags = {}
    pending: list[tuple[int, TagPath, tuple[int, ...], bool]] = [(ROOT, (), (), False)]
    for parent, path, lineage, gone in pending:
        for id_, _, _, _, name, deleted, owners, person, *rest in below[parent]:
            override, verdict, reason, chosen, judged = rest
            place = id_, (*path, name), (*lineage, id_), bool(deleted)
            if gone and not deleted:
                continue
            spreading = _BOOLEANS.get(override), _BOOLEANS.get(verdict), reason
            kinds = _KINDS.get(chosen), _KINDS.get(judged)
            tags[id_] = Tag(*place, bool(owners), bool(person), *spreading, *kinds)
            pending.append(place)
    return tags


class Tags:
    """Reads the tree and makes new tags. `Curation` changes those that exist."""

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
        self, paths: Iterable[TagPath], *, owners: bool = True, typed: bool = False
    ) -> dict[TagPath, int]:
        """Return each path's tag id, making the tags that are new.

        An old name leads to its tag, unless the owner has just `typed` it: then it starts a new
        one. Starter words pass `owners=False`, and do not bring a deleted tag back.
        """
        with self._catalogue.transaction():
            tree = self.tree()
            ids = {}
            for path in dict.fromkeys(paths):
                tag = tree.named(path) if typed else tree.find(path, deleted=not owners)
                known = tag is not None and (tag.owners or not owners)
                ids[path] = tag.id if tag and known else self._create(path, owners, typed)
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
                filed = [p for p in namesakes if _PEOPLE_BRANCHES & set(map(name_key, p[:-1]))]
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

    def _create(self, path: TagPath, owners: bool, typed: bool) -> int:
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
                    *(*place, name, owners),
                )
            elif owners:  # The owner's spelling replaces a starter word's.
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
