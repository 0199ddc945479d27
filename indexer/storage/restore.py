"""Restoring a backup. It only fills gaps: whatever the library has decided already is kept."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from indexer.errors import TagfillError
from indexer.photos.facts import Details
from indexer.photos.tagnames import TagPath, name_key
from indexer.storage.backup import FORMAT, Backup, SavedPhoto
from indexer.storage.identity import times_differ
from indexer.storage.storage import Storage
from indexer.wording import counted

_MALFORMED = ValueError, LookupError, TypeError, OverflowError, RecursionError


class Restored(NamedTuple):
    photos: int
    """How many the backup is about."""
    waiting: int
    """How many of those are not indexed yet. They get their decisions when they are."""
    folders: list[str]
    """Those that the library now follows because of the backup."""
    edit: int

    def __str__(self) -> str:
        lines = [f"Restored your decisions on {counted(self.photos, 'photo')}."]
        if waiting := self.waiting:
            lines.append(f"{waiting:,} of them are not in this library yet; index their folders.")
        lines += [f"Following {folder} again." for folder in self.folders]
        return "\n".join(lines)


def restore(storage: Storage, data: bytes, name: str) -> Restored:
    """Restore the content of the backup file `name`, whole or not at all, as one edit."""
    try:
        document = json.loads(data)
        if float(document["tagfill_backup"]) > FORMAT:
            raise TagfillError(f"{name} was made by a newer tagfill. Upgrade to restore it.")
        with storage.history.record("Restored a backup.") as edit_id:
            return _restore(storage, msgspec.convert(document, Backup, strict=False), edit_id)
    except (*_MALFORMED, msgspec.ValidationError, sqlite3.IntegrityError) as error:
        raise TagfillError(f"{name} is not a tagfill backup, or is damaged ({error}).") from error


def _restore(storage: Storage, backup: Backup, edit_id: int) -> Restored:
    folders = _restore_folders_and_settings(storage, backup)
    tag_ids = _restore_vocabulary(storage, backup)
    for key, created, *rest in backup.spot_checks:
        row = key, datetime.fromisoformat(created).isoformat(), *rest
        storage.catalogue.execute(
            "INSERT OR IGNORE INTO spot_checks VALUES (NULL, ?, ?, ?, ?, ?)", *row
        )
    matches = _match_photos(storage, backup.photos)
    # The library that made the backup has followed the keywords since.
    is_another_library = backup.library != str(storage.identity())
    for photo_id, photo in matches.items():
        _restore_decisions(storage, photo_id, photo, tag_ids)
        if is_another_library:
            _restore_keywords(storage, photo_id, photo, tag_ids)
    people = {path for photo in backup.photos for _, _, path in photo.faces if path}
    storage.tags.mark_people(([path], path[-1:]) for path in people)
    storage.photos.touch(matches)
    tree = storage.tags.tree()
    deleted = {tag_ids[path] for path in backup.deleted if tag_ids[path] in tree}
    if unused := [each for each in deleted if not storage.photos.any_tagged(tree.branch(each))]:
        storage.vocabulary.delete(unused)
    present, _ = storage.photos.fingerprints(among=matches)
    indexed = {id(matches[each]) for each in present.tolist()}
    return Restored(len(backup.photos), len(backup.photos) - len(indexed), folders, edit_id)


def _restore_folders_and_settings(storage: Storage, backup: Backup) -> list[str]:
    """Return the folders added. A library that follows some already takes only the cut."""
    settings = backup.settings if backup.cut is None else {"cut": backup.cut}
    if storage.folders.all():
        storage.settings.fill({name: settings[name] for name in settings if name == "cut"})
        return []
    storage.settings.fill(settings)
    for path, exclude in backup.folders:
        if os.path.isdir(path):
            storage.folders.set_exclude(storage.folders.add(Path(path)).id, exclude)
    return [folder.path for folder in storage.folders.all()]


def _mentioned_tags(backup: Backup) -> Iterator[TagPath]:
    yield from (*backup.tags, *backup.deleted)
    yield from (path for pair in backup.aliases for path in pair)
    yield from (path for path, _ in (*backup.spreading, *backup.kinds))
    for photo in backup.photos:
        yield from (*photo.user, *photo.rejected)
        yield from (keyword.tag for keyword in photo.keywords if keyword.tag)
        yield from (path for _, _, path, _ in photo.asked)
        yield from (person for _, _, person in photo.faces if person)


def _restore_vocabulary(storage: Storage, backup: Backup) -> dict[TagPath, int]:
    """Return the id of each tag that the backup mentions. Only its `tags` are user-defined."""
    tags, tree = storage.tags, storage.tags.tree()
    tags.ensure(path for path in backup.tags if not tree.find(path, deleted=True))
    ids = tags.ensure(_mentioned_tags(backup), user_defined=False)

    tree, merges = tags.tree(), {}
    # The owner has since given these old names to new tags.
    freed = storage.catalogue.execute("SELECT key, id FROM tags WHERE parent_id < 0")
    reused = {(key, tree[alias].id) for key, alias in freed}
    for old, new in backup.aliases:
        tag, into = tree[ids[old]], tree[ids[new]]
        apart = tag.id not in into.lineage and not (tag.deleted or into.deleted)
        if apart and tree.named(old) and (name_key(old[-1]), into.id) not in reused:
            merges[tag.id] = into.id
    if merges:
        storage.vocabulary.merge(merges)

    tree = tags.tree()
    ids = {path: tree[tag_id].id for path, tag_id in ids.items()}
    if any(not keyword.tag for photo in backup.photos for keyword in photo.keywords):
        ids[()] = tags.make_deleted()  # For the keywords of tags that have been deleted.
    rule: Callable[[list[int], Any], int]
    for column, rulings, rule in (
        ("override", backup.spreading, storage.vocabulary.set_spreading),
        ("chosen_kind", backup.kinds, storage.vocabulary.set_kind),
    ):
        sql = f"SELECT id FROM tags WHERE {column} IS NULL AND NOT deleted"
        undecided, by_ruling = set(storage.catalogue.column(sql)), defaultdict[Any, list](list)
        for path, ruling in rulings:
            if ids[path] in undecided:
                by_ruling[ruling].append(ids[path])
        for value, tag_ids in by_ruling.items():
            rule(tag_ids, value)
    return ids


def _match_photos(storage: Storage, photos: Sequence[SavedPhoto]) -> dict[int, SavedPhoto]:
    """Return the backup's photos by the ids of the library's, as indexing would match them.

    One that the library has not met is entered as `gone`, ready for its file to turn up.
    """
    rows = storage.catalogue.execute(
        "SELECT id, fingerprint, path, taken FROM photos ORDER BY state = 'gone' DESC, id DESC"
    )
    by_clue: dict[object, list[int]] = defaultdict(list)
    times = {}
    for photo_id, fingerprint, path, times[photo_id] in rows:
        for clue in (fingerprint, path), fingerprint, path:
            by_clue[clue].append(photo_id)
    matches: dict[int, SavedPhoto] = {}

    def match(photo: SavedPhoto, clue: object, *, edited: bool = False) -> bool:
        candidates = by_clue[clue]
        while candidates and candidates[-1] in matches:
            candidates.pop()
        if not candidates or (edited and times_differ(times[candidates[-1]], photo.taken)):
            return False
        matches[candidates.pop()] = photo
        return True

    keyed = [(photo, int(photo.fingerprint), os.fsencode(photo.path)) for photo in photos]
    keyed.sort(key=lambda each: each[0].state == "gone")
    changed = [each for each in keyed if not match(each[0], each[1:])]
    moved = [match(photo, fingerprint) for photo, fingerprint, _ in changed]
    for (photo, fingerprint, path), found in zip(changed, moved, strict=True):
        if not match(photo, path, edited=True) and not found:
            photo_id = storage.catalogue.value(
                "INSERT INTO photos (fingerprint, path, taken, state) VALUES (?, ?, ?, 'gone')"
                " RETURNING id",
                *(fingerprint, path, photo.taken),
            )
            matches[photo_id] = photo
    return matches


def _restore_decisions(
    storage: Storage, photo_id: int, photo: SavedPhoto, tag_ids: Mapping[TagPath, int]
) -> None:
    run = storage.catalogue.execute
    for verdict, paths in ("user", photo.user), ("rejected", photo.rejected):
        for path in paths:
            run(
                "INSERT OR IGNORE INTO decisions VALUES (?, ?, ?)", photo_id, tag_ids[path], verdict
            )
    for x, y, person in photo.faces:
        mark = photo_id, x, y, tag_ids[person] if person else None
        run("INSERT OR IGNORE INTO face_marks VALUES (?, ?, ?, ?)", *mark)
    for key, number, path, answer in photo.asked:
        run(
            "INSERT OR IGNORE INTO spot_questions"
            " SELECT id, ?, ?, ?, ? FROM spot_checks WHERE key = ?",
            *(number, photo_id, tag_ids[path], answer, key),
        )


def _restore_keywords(
    storage: Storage, photo_id: int, photo: SavedPhoto, tag_ids: Mapping[TagPath, int]
) -> None:
    for source, details in photo.details:
        msgspec.convert({"format": "", "width": 1, "height": 1} | details, Details)
        storage.imports.store_details(photo_id, source, details)
    run = storage.catalogue.execute
    same = "photo_id = ?1 AND source = ?2 AND iif(?5 = '', tag_id = ?3, written = ?5)"
    for each in photo.keywords:
        row = photo_id, each.source, tag_ids[each.tag], each.stale, each.written
        update = run(f"UPDATE OR IGNORE keywords SET tag_id = ?3, stale = ?4 WHERE {same}", *row)
        if not update.rowcount:
            run("INSERT OR IGNORE INTO keywords VALUES (?, ?, ?, ?, ?)", *row)
