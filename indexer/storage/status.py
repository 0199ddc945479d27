"""A summary of the library, for `tagfill status` and the Library page."""

import os
from collections import Counter
from dataclasses import dataclass

import numpy as np

from indexer.storage.files import Problem
from indexer.storage.keywords import IMPORTED
from indexer.storage.storage import Storage

LIGHTROOM_NOTE = (
    "Lightroom has handled some of these photos, but none of them carries a keyword. It keeps "
    "keywords in its own catalogue until you select the photos there and choose "
    "Metadata > Save Metadata to File."
)


@dataclass(frozen=True)
class FolderStatus:
    id: int
    path: str
    photos: int
    videos: int
    offline: bool
    exclude: tuple[str, ...]


@dataclass(frozen=True)
class Status:
    library: str
    features: str
    folders: list[FolderStatus]
    photos: int
    tagged: int
    """Photos with at least one user tag."""
    offline: int
    videos: int
    left_out: dict[str, int]
    """How many pictures and films are in formats that cannot be read, by extension."""
    tags: int
    """In the owner's vocabulary."""
    pending: int
    """Photos that still wait for their features or their machine tags."""
    problems: list[Problem]
    notes: list[str]


def status(storage: Storage) -> Status:
    folders = [
        FolderStatus(f.id, f.path, _photos_in(storage, f.path), f.videos, f.offline, f.exclude)
        for f in storage.folders.all()
    ]
    photos, tagged, offline = storage.catalogue.execute(
        "SELECT count(*), total(length(user_tags) > 0), total(state = 'offline')"
        " FROM photos WHERE state != 'gone'"
    ).fetchone()
    waiting = storage.undescribed()[0]
    if storage.suggestions:
        waiting = np.union1d(waiting, storage.suggestions.uncompleted(offline=False))
    return Status(
        library=str(storage.root),
        features=storage.settings.features,
        folders=folders,
        photos=photos,
        tagged=int(tagged),
        offline=int(offline),
        videos=sum(folder.videos for folder in folders) + storage.files.disguised_videos(),
        left_out=dict(
            sum((Counter(f.left_out) for f in storage.folders.all()), Counter()).most_common()
        ),
        tags=sum(tag.owners for tag in storage.tags.tree().values()),
        pending=len(waiting),
        problems=storage.files.problems(),
        notes=[LIGHTROOM_NOTE] if lightroom_kept_its_keywords(storage) else [],
    )


def lightroom_kept_its_keywords(storage: Storage) -> bool:
    """Whether Lightroom wrote some of the files, and no keyword into any of them."""
    return (
        storage.catalogue.value(
            "SELECT max(EXISTS (SELECT 1 FROM keywords WHERE photo_id = files.photo_id"
            f" AND NOT {IMPORTED})) FROM files WHERE from_lightroom"
        )
        == 0
    )


def _photos_in(storage: Storage, folder: str) -> int:
    prefix = os.fsencode(os.path.join(folder, ""))
    return int(
        storage.catalogue.value(
            "SELECT count(DISTINCT photo_id) FROM files"
            " WHERE path > ? AND path < ? AND NOT skipped",
            *(prefix, prefix[:-1] + bytes([prefix[-1] + 1])),
        )
    )
