"""A backup: one JSON file with all that cannot be recomputed, which any library can restore.

Tags are given by path and photos by fingerprint, since ids differ from one library to the next.
"""

import io
import json
import os
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import IO, Any

from msgspec import Struct, to_builtins

from indexer.atomic import replacing
from indexer.errors import TagfillError
from indexer.photos.tagnames import TagPath, key_path
from indexer.storage.keyword_sources import is_imported
from indexer.storage.spot_checks import Answer
from indexer.storage.storage import Storage
from indexer.storage.tags import TagTree
from indexer.tagging.kinds import Kind

FORMAT = 2


class SavedKeyword(Struct, array_like=True):
    """A row of `keywords` that reading the photo's files again would not give."""

    source: str
    tag: TagPath
    """Empty if the tag has been deleted."""
    stale: bool
    written: str = ""


class SavedPhoto(Struct, omit_defaults=True):
    path: str = ""
    fingerprint: str = ""
    taken: str | None = None
    state: str = ""
    user: list[TagPath] = []
    rejected: list[TagPath] = []
    keywords: list[SavedKeyword] = []
    details: list[tuple[str, dict[str, Any]]] = []
    """Each imported source, and the details that it gives."""
    faces: list[tuple[int, int, TagPath | None]] = []
    asked: list[tuple[str, int, TagPath, Answer | None]] = []
    """A spot check's key, the question's number, its tag and the answer."""


class Backup(Struct, kw_only=True, omit_defaults=True):
    """The fields with defaults came with format 2, except `cut`, which it moved to `settings`."""

    tagfill_backup: int
    library: str = ""
    cut: float | None = None
    settings: dict[str, Any] = {}
    folders: list[tuple[str, tuple[str, ...]]] = []
    tags: list[TagPath]
    aliases: list[tuple[TagPath, TagPath]]
    deleted: list[TagPath] = []
    spreading: list[tuple[TagPath, bool]]
    kinds: list[tuple[TagPath, Kind]] = []
    spot_checks: list[tuple[str, str, float, int, str | None]]
    photos: list[SavedPhoto]


def save(storage: Storage, file: Path) -> int:
    """As `back_up`, to a file. Only an earlier backup may be replaced."""
    if file.exists() and file.stat().st_size:
        with file.open("rb") as earlier:
            if b'"tagfill_backup"' not in earlier.read(64):
                raise TagfillError(f"{file} exists and is not a backup.")
    photos = back_up(storage, text := io.StringIO())
    with replacing(file) as stream:
        stream.write(text.getvalue().encode())
    return photos


def back_up(storage: Storage, stream: IO[str]) -> int:
    """Write the backup, and return the number of photos that it is about."""
    with storage.catalogue.transaction():
        tree = storage.tags.tree()
        deleted = storage.catalogue.column("SELECT id FROM tags WHERE deleted AND parent_id >= 0")
        backup = Backup(
            tagfill_backup=FORMAT,
            library=str(storage.identity()),
            settings=storage.settings.chosen(),
            folders=[(folder.path, folder.exclude) for folder in storage.folders.all()],
            tags=[tag.path for tag in tree.values() if tag.user_defined],
            aliases=[(path, tree[tag_id].path) for path, tag_id in tree.former_paths],
            deleted=[tree[tag_id].path for tag_id in deleted if tree[tag_id].deleted],
            spreading=[
                (tag.path, tag.chosen_spreading)
                for tag in tree.values()
                if tag.chosen_spreading is not None
            ],
            kinds=[(tag.path, tag.chosen_kind) for tag in tree.values() if tag.chosen_kind],
            spot_checks=[
                (c.key, c.created, c.cut, c.results, c.about) for c in storage.spot_checks.all()
            ],
            photos=_photos(storage, tree),
        )
    # msgspec's own encoder refuses file names that are not Unicode.
    stream.write(json.dumps(to_builtins(backup)))
    return len(backup.photos)


def _photos(storage: Storage, tree: TagTree) -> list[SavedPhoto]:
    run = storage.catalogue.execute
    photos: dict[int, SavedPhoto] = defaultdict(SavedPhoto)
    for photo_id, tag_id, verdict in run("SELECT photo_id, tag_id, verdict FROM decisions"):
        if tag_id in tree:
            getattr(photos[photo_id], verdict).append(tree[tag_id].path)

    @cache
    def has_moved(written: str, tag_id: int) -> bool:
        """Return whether the keyword's spelling no longer leads to its tag."""
        return tag_id not in tree or bool(written and tree.find(key_path(written)) != tree[tag_id])

    for photo_id, source, tag_id, stale, written in run(
        "SELECT photo_id, source, tag_id, stale, written FROM keywords"
    ):
        if stale or is_imported(source) or has_moved(written, tag_id):
            path = tree[tag_id].path if tag_id in tree else ()
            photos[photo_id].keywords.append(SavedKeyword(source, path, bool(stale), written))
    for photo_id, source, details in run(
        "SELECT photo_id, source, details FROM imported_details WHERE source != ''"
    ):
        photos[photo_id].details.append((source, json.loads(details)))
    for photo_id, x, y, tag_id in run("SELECT photo_id, x, y, tag_id FROM face_marks"):
        if tag_id is None or tag_id in tree:
            photos[photo_id].faces.append((x, y, tag_id and tree[tag_id].path))
    for check in storage.spot_checks.all():
        for number, (photo_id, tag_id, answer) in enumerate(check.questions, 1):
            photos[photo_id].asked.append((check.key, number, tree[tag_id].path, answer))
    for photo_id, fingerprint, path, taken, state in run(
        "SELECT id, fingerprint, path, taken, state FROM photos"
    ):
        if (photo := photos.get(photo_id)) is not None:
            photo.path, photo.fingerprint = os.fsdecode(path), str(fingerprint)
            photo.taken, photo.state = taken, state
    return list(photos.values())
