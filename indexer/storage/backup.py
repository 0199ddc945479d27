"""Writing all that cannot be recomputed as one JSON file, which any library can restore."""

import json
import os
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import IO, Any

from indexer.photos.tagnames import key_path
from indexer.storage.storage import Storage
from indexer.storage.tags import TagTree

FORMAT = 2


def is_backup(file: Path) -> bool:
    with file.open("rb") as stream:
        return b'"tagfill_backup"' in stream.read(64)


def back_up(storage: Storage, stream: IO[str]) -> int:
    """Write the backup, and return the number of photos that it is about."""
    with storage.catalogue.transaction():
        tree = storage.tags.tree()
        deleted = storage.catalogue.column("SELECT id FROM tags WHERE deleted AND parent_id >= 0")
        checks = storage.spot_checks.all()
        photos = _photos(storage, tree)
        document = {
            "tagfill_backup": FORMAT,
            "library": str(storage.identity()),
            "settings": storage.settings.chosen(),
            "folders": [[folder.path, folder.exclude] for folder in storage.folders.all()],
            "tags": [tag.path for tag in tree.values() if tag.user_defined],
            "aliases": [[path, tree[tag_id].path] for path, tag_id in tree.former_paths],
            "deleted": [tree[tag_id].path for tag_id in deleted if tree[tag_id].deleted],
            "spreading": [
                [t.path, t.chosen_spreading]
                for t in tree.values()
                if t.chosen_spreading is not None
            ],
            "kinds": [[tag.path, tag.chosen_kind] for tag in tree.values() if tag.chosen_kind],
            "spot_checks": [[c.key, c.created, c.cut, c.results, c.about] for c in checks],
            "photos": photos,
        }
    json.dump(document, stream)
    return len(photos)


def _photos(storage: Storage, tree: TagTree) -> list[dict[str, Any]]:
    run = storage.catalogue.execute
    photos: dict[int, dict[str, Any]] = defaultdict(lambda: defaultdict(list))
    for photo_id, tag_id, verdict in run("SELECT photo_id, tag_id, verdict FROM decisions"):
        if tag_id in tree:
            photos[photo_id][verdict].append(tree[tag_id].path)

    @cache
    def reads_otherwise(written: str, tag_id: int) -> bool:
        """Whether a new library would take the keyword for another tag."""
        return tag_id not in tree or bool(written and tree.find(key_path(written)) != tree[tag_id])

    for photo_id, source, tag_id, stale, written in run(
        "SELECT photo_id, source, tag_id, stale, written FROM keywords"
    ):
        if stale or ":" in source or reads_otherwise(written, tag_id):
            meant = tree[tag_id].path if tag_id in tree else ()
            photos[photo_id]["keywords"].append([source, meant, bool(stale), written])
    for photo_id, source, details in run(
        "SELECT photo_id, source, details FROM imported_details WHERE source != ''"
    ):
        photos[photo_id]["details"].append([source, json.loads(details)])
    for photo_id, x, y, tag_id in run("SELECT photo_id, x, y, tag_id FROM face_marks"):
        if tag_id is None or tag_id in tree:
            photos[photo_id]["faces"].append([x, y, tag_id and tree[tag_id].path])
    for check in storage.spot_checks.all():
        for number, (photo_id, tag_id, answer) in enumerate(check.questions, 1):
            photos[photo_id]["asked"].append([check.key, number, tree[tag_id].path, answer])
    for photo_id, fingerprint, path, taken, state in run(
        "SELECT id, fingerprint, path, taken, state FROM photos"
    ):
        if photo_id in photos:
            photos[photo_id].update(
                path=os.fsdecode(path), fingerprint=str(fingerprint), taken=taken, state=state
            )
    return list(photos.values())
