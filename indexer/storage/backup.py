"""The owner's decisions as one JSON file, which a new library can take in."""

import json
import os
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from indexer.errors import TagfillError
from indexer.storage.keywords import IMPORTED
from indexer.storage.storage import Storage

_FORMAT = 1


def is_backup(file: Path) -> bool:
    with file.open("rb") as stream:
        return b'"tagfill_backup"' in stream.read(64)


def back_up(storage: Storage, stream: IO[str]) -> int:
    """Write all that the photos' own files could not give again. Returns the number of photos."""
    run = storage.catalogue.execute
    with storage.catalogue.transaction():
        tree = storage.tags.tree()
        photos: dict[int, dict[str, Any]] = defaultdict(lambda: defaultdict(list))
        for photo_id, tag_id, verdict in run("SELECT * FROM decisions"):
            photos[photo_id][verdict].append(tree[tag_id].path)
        for photo_id, source, tag_id, stale in run(
            f"SELECT photo_id, source, tag_id, stale FROM keywords WHERE stale OR {IMPORTED}"
        ):
            photos[photo_id]["keywords"].append([source, tree[tag_id].path, bool(stale)])
        checks = storage.spot_checks.all()
        for check in checks:
            for number, (photo_id, tag_id, answer) in enumerate(check.questions, 1):
                photos[photo_id]["asked"].append([check.key, number, tree[tag_id].path, answer])
        for photo_id, fingerprint, path in run("SELECT id, fingerprint, path FROM photos"):
            if photo_id in photos:
                photos[photo_id].update(path=os.fsdecode(path), fingerprint=str(fingerprint))
        aliases = [
            [(*(tree[parent].path if parent else ()), name), tree[target].path]
            for parent, name, target in run(
                "SELECT parent_id, name, alias_of FROM tags WHERE alias_of AND parent_id >= 0"
            )
        ]
    document = {
        "tagfill_backup": _FORMAT,
        "cut": storage.settings.cut,
        "tags": [tag.path for tag in tree.values() if tag.owners],
        "aliases": aliases,
        "spreading": [
            [tag.path, tag.override] for tag in tree.values() if tag.override is not None
        ],
        "spot_checks": [[c.key, c.created, c.cut, c.results, c.about] for c in checks],
        "photos": list(photos.values()),
    }
    json.dump(document, stream)
    return len(photos)


def restore(storage: Storage, file: Path) -> tuple[int, int]:
    """Take a backup in, whole or not at all. Decisions that the library already has are kept.

    Returns how many photos it names, and how many of those the library has not met yet. They
    get their decisions when they are indexed.
    """
    try:
        document = json.loads(file.read_bytes())
        if document["tagfill_backup"] > _FORMAT:
            raise TagfillError(f"{file} was made by a newer tagfill. Upgrade to restore it.")
        with storage.catalogue.transaction():
            _restore_vocabulary(storage, document)
            _restore_spot_checks(storage, document)
            taken: set[int] = set()
            for photo in document["photos"]:
                _restore_photo(storage, photo, taken)
            storage.photos.touch(taken)
            storage.settings.cut = min(max(float(document["cut"]), 0), 1)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise TagfillError(f"{file} is not a tagfill backup, or is damaged.") from error
    return len(taken), len(taken) - len(storage.photos.labels(taken).ids)


def _tag_id(storage: Storage, path: list[str]) -> int:
    return storage.tags.ensure([tuple(path)])[tuple(path)]


def _restore_vocabulary(storage: Storage, document: dict[str, Any]) -> None:
    storage.tags.ensure(map(tuple, document["tags"]))
    for old, new in document["aliases"]:
        old_id, new_id = _tag_id(storage, old), _tag_id(storage, new)
        if old_id not in storage.tags.get(new_id).lineage:
            storage.curation.merge(old_id, new_id)
    for path, spreads in document["spreading"]:
        storage.curation.set_spreading(_tag_id(storage, path), bool(spreads))


def _restore_spot_checks(storage: Storage, document: dict[str, Any]) -> None:
    """Their questions come with the photos that they ask about."""
    for key, created, cut, results, about in document["spot_checks"]:
        storage.catalogue.execute(
            "INSERT OR IGNORE INTO spot_checks VALUES (NULL, ?, ?, ?, ?, ?)",
            *(str(key), datetime.fromisoformat(created).isoformat()),
            *(float(cut), int(results), about and str(about)),
        )


def _restore_photo(storage: Storage, photo: dict[str, Any], taken: set[int]) -> None:
    run = storage.catalogue.execute
    fingerprint, path = int(photo["fingerprint"]), os.fsencode(photo["path"])
    same_picture = storage.catalogue.column(
        "SELECT id FROM photos WHERE fingerprint = ? ORDER BY path = ? DESC, state = 'gone'",
        *(fingerprint, path),
    )
    photo_id = next((each for each in same_picture if each not in taken), None)
    photo_id = photo_id or storage.catalogue.value(
        "INSERT INTO photos (fingerprint, path, state) VALUES (?, ?, 'gone') RETURNING id",
        *(fingerprint, path),
    )
    taken.add(photo_id)
    for verdict in ("user", "rejected"):
        for tag in photo.get(verdict, ()):
            tag_id = _tag_id(storage, tag)
            run("INSERT OR IGNORE INTO decisions VALUES (?, ?, ?)", photo_id, tag_id, verdict)
    for source, tag, stale in photo.get("keywords", ()):
        row = photo_id, str(source), _tag_id(storage, tag), bool(stale)
        run("DELETE FROM keywords WHERE (photo_id, source, tag_id) = (?, ?, ?)", *row[:3])
        run("INSERT INTO keywords (photo_id, source, tag_id, stale) VALUES (?, ?, ?, ?)", *row)
    for key, number, tag, answer in photo.get("asked", ()):
        (tag_id,) = storage.tags.ensure([tuple(tag)], owners=False).values()
        run(
            "INSERT OR IGNORE INTO spot_questions"
            " SELECT id, ?, ?, ?, ? FROM spot_checks WHERE key = ?",
            *(int(number), photo_id, tag_id, answer and str(answer), str(key)),
        )
