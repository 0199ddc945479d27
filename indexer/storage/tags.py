"""The vocabulary: a tree of tags with their old names, and finding a tag by what is typed."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, ValuesView
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

from indexer.errors import NotFoundError, TagfillError
from indexer.photos.spreadsheet import parse_tags
from indexer.photos.tagnames import TagPath, name_key
from indexer.storage.catalogue import Catalogue
from indexer.tagging.kinds import Kind

ROOT = 0
"""The parent of a top-level tag."""

_BOOLEANS = {0: False, 1: True}
_KINDS = {kind.value: kind for kind in Kind}


@dataclass(frozen=True)
class Tag:
    id: int
    path: TagPath
    lineage: tuple[int, ...]
    """The ids along `path`: root first, ending with this tag's."""
    deleted: bool
    user_defined: bool
    """False for a starter word that the owner has never used."""
    person: bool
    """A face region or a person field carried this name."""
    chosen_spreading: bool | None
    """The owner's ruling on whether the tag spreads."""
    judged_spreading: bool | None
    """Whether learning judged that it should spread, for the `reason` given."""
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
        return (
            self.judged_spreading is not False
            if self.chosen_spreading is None
            else self.chosen_spreading
        )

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
        cursor = catalogue.execute("SELECT * FROM tags")
        cursor.row_factory = sqlite3.Row
        rows = cursor.fetchall()
        self.size: int = max((row["id"] for row in rows), default=0) + 1
        """Greater than every id."""
        self._alias_rows = [row for row in rows if row["alias_of"]]
        self.aliases: dict[int, int] = {row["id"]: row["alias_of"] for row in self._alias_rows}
        """The id of a merged tag or an old name, to the id of the tag that it now stands for."""
        for alias in self.aliases:
            while self.aliases[alias] in self.aliases:
                self.aliases[alias] = self.aliases[self.aliases[alias]]
        self._by_key = {(row["parent_id"], row["key"]): row["id"] for row in rows}
        self._all = _descend([row for row in rows if not row["alias_of"]])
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
            if (place := (tag_id, name_key(name))) not in self._by_key:
                return None
            tag_id = self.aliases.get(self._by_key[place], self._by_key[place])
        return (self._all if deleted else self._tags).get(tag_id)

    def named(self, path: TagPath) -> Tag | None:
        """Return the tag that has this path now."""
        tag = self.find(path)
        return tag if tag and list(map(name_key, tag.path)) == list(map(name_key, path)) else None

    def once_called(self, path: TagPath) -> list[int]:
        """Return the ids of the tags whose old paths end with this one, if no tag has the name."""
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
            for alias, parent, name in map(itemgetter("id", "parent_id", "name"), self._alias_rows)
            if alias in self and (parent == ROOT or parent in self)
        ]


def _descend(rows: list[sqlite3.Row]) -> dict[int, Tag]:
    """Return the tags that can be reached from the top, parents first."""
    below = defaultdict(list)
    for row in rows:
        below[max(row["parent_id"], ROOT) if row["deleted"] else row["parent_id"]].append(row)
    tags: dict[int, Tag] = {}
    for row in (pending := below[ROOT]):
        parent = tags.get(row["parent_id"])
        tags[row["id"]] = tag = Tag(
            id=row["id"],
            path=(*(parent.path if parent else ()), row["name"]),
            lineage=(*(parent.lineage if parent else ()), row["id"]),
            deleted=bool(row["deleted"]),
            user_defined=bool(row["owners"]),
            person=bool(row["person"]),
            chosen_spreading=_BOOLEANS.get(row["override"]),
            judged_spreading=_BOOLEANS.get(row["verdict"]),
            reason=row["reason"],
            chosen_kind=_KINDS.get(row["chosen_kind"]),
            judged_kind=_KINDS.get(row["judged_kind"]),
        )
        pending += (child for child in below[tag.id] if child["deleted"] or not tag.deleted)
    return tags


def typed_paths(text: str) -> tuple[TagPath, ...]:
    """Split text into tags at `;`, and each into levels at `|`, as in a tag CSV."""
    if not (paths := parse_tags(text)):
        raise TagfillError("A tag needs a name.")
    return paths


def typed_path(text: str) -> TagPath:
    """Like `typed_paths`, where only one tag makes sense."""
    path, *others = typed_paths(text)
    if others:
        raise TagfillError("Give one tag here. For a semicolon in its name, type \\;")
    return path


def full_path(tree: TagTree, path: TagPath) -> TagPath:
    """Return `Pets|Rex` for `Rex`, if that is the owner's only tag of that name."""
    if (exact := tree.named(path)) and exact.user_defined:
        return path
    key = _typed_key(path)
    named = [
        tag.path
        for tag in tree.values()
        if tag.user_defined
        and _typed_key(tag.path if len(tag.path) == len(path) else (tag.name,)) == key
    ]
    if len(named) > 1:
        choices = " or ".join(map("|".join, named[:4]))
        raise TagfillError(f"Several tags have that name. Which one: {choices}?")
    return named[0] if named else path


def _typed_key(path: TagPath) -> str:
    """Return a key that also ignores whether an apostrophe is curly, as phones type it."""
    return name_key("|".join(path)).replace("’", "'")


def existing_tag(tree: TagTree, path: TagPath) -> Tag:
    """Return the tag that the owner means, by its present name or else by an old one."""
    if found := tree.find(full_path(tree, path)):
        return found
    if len(renamed := set(tree.once_called(path))) == 1:
        return tree[renamed.pop()]
    raise NotFoundError(f"There is no tag called “{'|'.join(path)}”.")
