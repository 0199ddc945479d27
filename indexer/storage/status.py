"""A summary of the library, for `tagfill status` and the Library page."""

import os
from collections import Counter
from dataclasses import dataclass

import numpy as np

from indexer.photos.catalogues import LIGHTROOM
from indexer.storage.files import Problem
from indexer.storage.keywords import IMPORTED
from indexer.storage.other_catalogues import OtherCatalogue
from indexer.storage.storage import Storage

LIGHTROOM_NOTE = (
    "Lightroom has handled some of these photos, but none of them carries a keyword. It keeps "
    "keywords in its own catalogue: read that with `tagfill index --tags FILE.lrcat`."
)

_VIDEOS = "SELECT count(*) FROM photos WHERE duration IS NOT NULL AND state != 'gone'"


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
    """Those of `photos` that are videos."""
    in_cloud: int
    """Files that were left unopened, since that would download them."""
    catalogues: list[OtherCatalogue]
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
        FolderStatus(
            f.id,
            f.path,
            _photos_in(storage, f.path),
            _videos_in(storage, f.path),
            f.offline,
            f.exclude,
        )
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
        videos=storage.catalogue.value(_VIDEOS),
        in_cloud=sum(folder.in_cloud for folder in storage.folders.all()),
        catalogues=storage.other_catalogues.all(),
        left_out=dict(
            sum((Counter(f.left_out) for f in storage.folders.all()), Counter()).most_common()
        ),
        tags=sum(tag.owners for tag in storage.tags.tree().values()),
        pending=len(waiting),
        problems=storage.files.problems(),
        notes=[LIGHTROOM_NOTE] if lightroom_kept_its_keywords(storage) else [],
    )


def lightroom_kept_its_keywords(storage: Storage) -> bool:
    """Whether Lightroom wrote some of the files, with no keyword, and its catalogue is unknown."""
    return all(each.program != LIGHTROOM for each in storage.other_catalogues.all()) and (
        storage.catalogue.value(
            "SELECT max(EXISTS (SELECT 1 FROM keywords WHERE photo_id = files.photo_id"
            f" AND NOT {IMPORTED})) FROM files WHERE from_lightroom"
        )
        == 0
    )


def _photos_in(storage: Storage, folder: str) -> int:
    sql = "SELECT count(DISTINCT photo_id) FROM files WHERE NOT skipped"
    return _count_in(storage, sql, folder)


def _videos_in(storage: Storage, folder: str) -> int:
    return _count_in(storage, _VIDEOS, folder)


def _count_in(storage: Storage, sql: str, folder: str) -> int:
    prefix = os.fsencode(os.path.join(folder, ""))
    beyond = prefix[:-1] + bytes([prefix[-1] + 1])
    return int(storage.catalogue.value(f"{sql} AND path > ? AND path < ?", prefix, beyond))
