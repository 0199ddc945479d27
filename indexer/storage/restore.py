"""Taking a backup in. It fills gaps: whatever the library has decided already is kept."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from indexer.errors import TagfillError
from indexer.photos.facts import Details
from indexer.photos.tagnames import TagPath, name_key
from indexer.storage.backup import FORMAT
from indexer.storage.storage import Storage
from indexer.tagging.kinds import Kind
from indexer.wording import counted

_Json = Mapping[str, Any]
_MALFORMED = ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError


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
        if document["tagfill_backup"] > FORMAT:
            raise TagfillError(f"{name} was made by a newer tagfill. Upgrade to restore it.")
        with storage.history.record("Restored a backup.") as edit_id:
            folders = _restore_set_up(storage, document)
            tag_ids = _restore_vocabulary(storage, document)
            _restore_spot_checks(storage, document)
            matches = _match_photos(storage, document["photos"])
            # The library that made the backup has followed the keywords since.
            keywords = document.get("library") != str(storage.identity())
            for photo_id, photo in matches.items():
                _restore_photo(storage, photo_id, photo, tag_ids, keywords=keywords)
            named = {tuple(row[2] or ()) for p in matches.values() for row in p.get("faces", ())}
            storage.tags.mark_people(([path], path[-1:]) for path in named - {()})
            storage.photos.touch(matches)
            deleted = {tag_ids[tuple(path)] for path in document.get("deleted", ())}
            tree = storage.tags.tree()
            if unused := [
                each
                for each in deleted
                if each in tree and not storage.photos.any_tagged(tree.branch(each))
            ]:
                storage.vocabulary.delete(unused)
    except (*_MALFORMED, msgspec.ValidationError, sqlite3.IntegrityError) as error:
        raise TagfillError(f"{name} is not a tagfill backup, or is damaged.") from error
    indexed = {id(matches[each]) for each in storage.photos.labels(matches).ids.tolist()}
    photos = len(document["photos"])
    return Restored(photos, photos - len(indexed), folders, edit_id)


def _restore_set_up(storage: Storage, document: _Json) -> list[str]:
    """Only a library that follows no folder yet takes the backup's folders and options."""
    settings = document["settings"] if "settings" in document else {"cut": float(document["cut"])}
    if storage.folders.all():
        storage.settings.fill({name: settings[name] for name in settings if name == "cut"})
        return []
    storage.settings.fill(settings)
    for path, exclude in document.get("folders", ()):
        if os.path.isdir(path):
            storage.folders.add(Path(path))
            storage.folders.set_exclude(storage.folders.find(Path(path)).id, [*map(str, exclude)])
    return [folder.path for folder in storage.folders.all()]


def _mentioned_tags(document: _Json) -> Iterator[Sequence[str]]:
    yield from document.get("deleted", ())
    yield from (path for pair in document["aliases"] for path in pair)
    yield from (path for path, _ in [*document["spreading"], *document.get("kinds", ())])
    for photo in document["photos"]:
        yield from (*photo.get("user", ()), *photo.get("rejected", ()))
        yield from (row[1] for row in photo.get("keywords", ()) if row[1])
        yield from (row[2] for row in photo.get("asked", ()))
        yield from (row[2] for row in photo.get("faces", ()) if row[2])


def _restore_vocabulary(storage: Storage, document: _Json) -> dict[TagPath, int]:
    """Return the id of each tag that the backup mentions. Only those it lists are the owner's."""
    tags, value = storage.tags, storage.catalogue.value
    owners = [tuple(path) for path in document["tags"]]
    tree = tags.tree()
    tags.ensure(path for path in owners if not tree.find(path, deleted=True))
    ids = tags.ensure([*owners, *map(tuple, _mentioned_tags(document))], user_defined=False)

    tree, merges = tags.tree(), {}
    # The owner has since given these old names to new tags.
    reused = set(storage.catalogue.execute("SELECT key, id FROM tags WHERE parent_id < 0"))
    reused = {(key, tree[alias].id) for key, alias in reused}
    for old, new in document["aliases"]:
        tag, into = tree[ids[tuple(old)]], tree[ids[tuple(new)]]
        apart = tag.id not in into.lineage and not (tag.deleted or into.deleted)
        renamed_since = tree.named(tuple(old)) is None
        if apart and not renamed_since and (name_key(old[-1]), into.id) not in reused:
            merges[tag.id] = into.id
    if merges:
        storage.vocabulary.merge(merges)

    tree = tags.tree()
    ids = {path: tree[tag_id].id for path, tag_id in ids.items()}
    if any(not row[1] for photo in document["photos"] for row in photo.get("keywords", ())):
        ids[()] = tags.make_deleted()  # For the keywords of tags that have been deleted.
    for column, rulings, parse, rule in (
        ("override", document["spreading"], bool, storage.vocabulary.set_spreading),
        ("chosen_kind", document.get("kinds", ()), Kind, storage.vocabulary.set_kind),
    ):
        by_ruling: dict[Any, list[int]] = defaultdict(list)
        for path, ruling in rulings:
            tag_id = ids[tuple(path)]
            if value(f"SELECT {column} IS NULL AND NOT deleted FROM tags WHERE id = ?", tag_id):
                by_ruling[parse(ruling)].append(tag_id)
        for ruling, tag_ids in by_ruling.items():
            rule(tag_ids, ruling)
    return ids


def _restore_spot_checks(storage: Storage, document: _Json) -> None:
    """Their questions come with the photos that they ask about."""
    for key, created, cut, results, about in document["spot_checks"]:
        storage.catalogue.execute(
            "INSERT OR IGNORE INTO spot_checks VALUES (NULL, ?, ?, ?, ?, ?)",
            *(str(key), datetime.fromisoformat(created).isoformat()),
            *(float(cut), int(results), about and str(about)),
        )


def _match_photos(storage: Storage, photos: Sequence[_Json]) -> dict[int, _Json]:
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
    matches: dict[int, _Json] = {}

    def match(photo: _Json, clue: object, *, edited: bool = False) -> bool:
        candidates = by_clue[clue]
        while candidates and candidates[-1] in matches:
            candidates.pop()
        if not candidates or (
            edited and len({times[candidates[-1]], photo.get("taken")} - {None}) > 1
        ):
            return False
        matches[candidates.pop()] = photo
        return True

    keyed = [(photo, int(photo["fingerprint"]), os.fsencode(photo["path"])) for photo in photos]
    keyed.sort(key=lambda each: each[0].get("state") == "gone")
    changed = [each for each in keyed if not match(each[0], each[1:])]
    moved = [match(photo, fingerprint) for photo, fingerprint, _ in changed]
    for (photo, fingerprint, path), found in zip(changed, moved, strict=True):
        if not match(photo, path, edited=True) and not found:
            taken = photo.get("taken")
            photo_id = storage.catalogue.value(
                "INSERT INTO photos (fingerprint, path, taken, state) VALUES (?, ?, ?, 'gone')"
                " RETURNING id",
                *(fingerprint, path, taken and str(taken)),
            )
            matches[photo_id] = photo
    return matches


def _restore_photo(
    storage: Storage, photo_id: int, photo: _Json, tag_ids: Mapping[TagPath, int], *, keywords: bool
) -> None:
    run = storage.catalogue.execute
    for verdict in ("user", "rejected"):
        for path in photo.get(verdict, ()):
            row = photo_id, tag_ids[tuple(path)], verdict
            run("INSERT OR IGNORE INTO decisions VALUES (?, ?, ?)", *row)
    for x, y, path in photo.get("faces", ()):
        mark = photo_id, int(x), int(y), tag_ids[tuple(path)] if path else None
        run("INSERT OR IGNORE INTO face_marks VALUES (?, ?, ?, ?)", *mark)
    for key, number, path, answer in photo.get("asked", ()):
        run(
            "INSERT OR IGNORE INTO spot_questions"
            " SELECT id, ?, ?, ?, ? FROM spot_checks WHERE key = ?",
            *(int(number), photo_id, tag_ids[tuple(path)], answer and str(answer), str(key)),
        )
    if not keywords:
        return
    for source, details in photo.get("details", ()):
        msgspec.convert({"format": "", "width": 1, "height": 1} | details, Details)
        storage.imports.store_details(photo_id, str(source), details)
    for source, path, stale, *spelling in photo.get("keywords", ()):
        keyword = photo_id, str(source), tag_ids[tuple(path)], bool(stale), "".join(spelling)
        same = "photo_id = ?1 AND source = ?2 AND iif(?5 = '', tag_id = ?3, written = ?5)"
        update = f"UPDATE OR IGNORE keywords SET tag_id = ?3, stale = ?4 WHERE {same}"
        if not run(update, *keyword).rowcount:
            run(
                "INSERT OR IGNORE INTO keywords (photo_id, source, tag_id, stale, written)"
                " VALUES (?, ?, ?, ?, ?)",
                *keyword,
            )
