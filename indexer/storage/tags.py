"""The vocabulary: a tree of tags, with the old names that renames and merges leave behind."""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from indexer.errors import NotFoundError, TagfillError
from indexer.photos.keywords import within_limits
from indexer.photos.limits import MAX_TAG_LENGTH, MAX_TAG_LEVELS
from indexer.photos.tagnames import TagPath, name_key, tidy
from indexer.storage.catalogue import Catalogue

ROOT = 0
"""The parent of a top-level tag."""


@dataclass(frozen=True)
class Tag:
    id: int
    path: TagPath
    lineage: tuple[int, ...]
    """The ids along `path`: root first, ending with this tag's."""
    owners: bool
    """False for a starter word that the owner has never used."""
    person: bool
    """A face region or a person field carried this name."""
    override: bool | None
    """The owner's ruling on whether the tag spreads."""
    verdict: bool | None
    """Whether learning judged that it should, for the `reason` given."""
    reason: str | None

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def parent_id(self) -> int | None:
        return self.lineage[-2] if len(self.lineage) > 1 else None

    @property
    def spreads(self) -> bool:
        return self.verdict is not False if self.override is None else self.override


class TagTree(Mapping[int, Tag]):
    """The tags at one moment, by id. Never changes, so threads may share it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.version = catalogue.counter("tags")
        rows = catalogue.execute(
            "SELECT id, parent_id, key, alias_of, name, owners, person, override, verdict, reason"
            " FROM tags"
        ).fetchall()
        self.aliases: dict[int, int] = {row[0]: row[3] for row in rows if row[3]}
        """The id of a merged or renamed tag to the id of the tag that it now stands for."""
        self._by_key = {(parent, key): alias or id_ for id_, parent, key, alias, *_ in rows}
        self._children: dict[int, list[int]] = defaultdict(list)
        self._tags: dict[int, Tag] = {}
        below = defaultdict(list)
        for row in rows:
            if row[0] not in self.aliases:
                below[row[1]].append(row)
        pending: list[tuple[int, TagPath, tuple[int, ...]]] = [(ROOT, (), ())]
        for parent, path, lineage in pending:
            for id_, _, _, _, name, owners, person, *rulings, reason in below[parent]:
                override, verdict = (None if each is None else bool(each) for each in rulings)
                place = (id_, (*path, name), (*lineage, id_))
                self._tags[id_] = Tag(*place, bool(owners), bool(person), override, verdict, reason)
                self._children[parent].append(id_)
                pending.append(place)

    def __getitem__(self, tag_id: int) -> Tag:
        return self._tags[self.aliases.get(tag_id, tag_id)]

    def __iter__(self) -> Iterator[int]:
        """Parents come before their children."""
        return iter(self._tags)

    def __len__(self) -> int:
        return len(self._tags)

    def children(self, tag_id: int = ROOT) -> list[Tag]:
        return [self._tags[child] for child in self._children.get(tag_id, ())]

    def branch(self, tag_id: int) -> list[int]:
        """The tag's id and those of all its descendants."""
        ids = [self[tag_id].id]
        for each in ids:
            ids.extend(self._children.get(each, ()))
        return ids

    def find(self, path: TagPath) -> Tag | None:
        """The tag that has, or once had, this path."""
        tag_id = ROOT
        for name in path:
            tag_id = self._by_key.get((tag_id, name_key(name)), -1)
        return self._tags.get(tag_id)


class Tags:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._tree: TagTree | None = None

    def tree(self) -> TagTree:
        """The current tags. The same object is returned until one of them changes."""
        tree = self._tree
        if tree is None or tree.version != self._catalogue.counter("tags"):
            tree = self._tree = TagTree(self._catalogue)
        return tree

    def get(self, tag_id: int) -> Tag:
        if (tag := self.tree().get(tag_id)) is None:
            raise NotFoundError("There is no such tag.")
        return tag

    def ensure(self, paths: Iterable[TagPath], *, owners: bool = True) -> dict[TagPath, int]:
        """Each path's tag id, making the tags that are new. Starter words pass `owners=False`."""
        with self._catalogue.transaction():
            tree = self.tree()
            ids = {}
            for path in dict.fromkeys(paths):
                tag = tree.find(path)
                known = tag is not None and (tag.owners or not owners)
                ids[path] = tag.id if tag and known else self._create(check_path(path), owners)
            return ids

    def mark_people(self, names: Iterable[str]) -> None:
        if keys := [name_key(name) for name in names]:
            self._update(
                "UPDATE tags SET person = 1"
                " WHERE NOT person AND key IN (SELECT value FROM json_each(?))",
                [(json.dumps(keys),)],
            )

    def set_verdicts(self, verdicts: Mapping[int, tuple[bool, str]]) -> None:
        """Record, by tag id, whether learning found that the tag should spread, and why."""
        self._update(
            "UPDATE tags SET verdict = ?1, reason = ?2"
            " WHERE id = ?3 AND (verdict IS NOT ?1 OR reason IS NOT ?2)",
            [(bool(spreads), why, int(id_)) for id_, (spreads, why) in verdicts.items()],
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

    def _create(self, path: TagPath, owners: bool) -> int:
        tag_id = ROOT
        for name in path:
            # The owner's spelling replaces a starter word's.
            tag_id = self._catalogue.value(
                "INSERT INTO tags (parent_id, key, name, owners) VALUES (?, ?, ?, ?)"
                " ON CONFLICT (parent_id, key) DO UPDATE SET"
                " name = iif(owners, name, excluded.name), owners = owners OR excluded.owners"
                " RETURNING coalesce(alias_of, id)",
                *(tag_id, name_key(name), name, owners),
            )
        self.changed()
        return tag_id


def check_path(path: TagPath) -> TagPath:
    """The path with tidy names, if it is fit to be a tag."""
    path = tuple(map(tidy, path))
    if not path or not all(path):
        raise TagfillError("A tag needs a name.")
    if not within_limits(path):
        raise TagfillError(
            f"A tag may have up to {MAX_TAG_LEVELS} levels of up to {MAX_TAG_LENGTH} characters."
        )
    return path
