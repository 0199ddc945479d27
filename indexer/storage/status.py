"""A summary of the library, for `tagfill status` and the Library page."""

import os
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np

from indexer.photos.catalogues import LIGHTROOM
from indexer.storage.files import Problem
from indexer.storage.folders import Folder
from indexer.storage.keyword_sources import IMPORTED
from indexer.storage.other_catalogues import OtherCatalogue
from indexer.storage.photos import UPRIGHT
from indexer.storage.storage import Storage

LIGHTROOM_NOTE = (
    "Lightroom has handled some of these photos, but none of them carries a keyword. It keeps "
    "keywords in its own catalogue: read that with `tagfill index --tags FILE.lrcat`."
)
_COLUMNS = {
    "id": ("id", np.int64),
    "fingerprint": (UPRIGHT, np.int64),
    "listed": ("state != 'gone'", bool),
    "offline": ("state = 'offline'", bool),
    "tagged": ("length(user_tags) > 0", bool),
    "video": ("duration IS NOT NULL", bool),
    "completed": ("id IN (SELECT photo_id FROM suggestions)", bool),
    "folder": ("path", np.int32),
}
_RECORD = np.dtype([(name, kind) for name, (_, kind) in _COLUMNS.items()])
_SELECT = f"SELECT {', '.join(sql for sql, _ in _COLUMNS.values())} FROM photos WHERE revision > ?"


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


class StatusReader:
    """Counts quickly, by keeping a record of each photo and rereading only those that changed.

    Thread-safe. Not for use inside a transaction, which may yet be rolled back.
    """

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._lock = threading.Lock()
        self._revision = -1
        self._photos = np.zeros(0, _RECORD)
        self._folder_numbers: dict[bytes, int] = defaultdict(count().__next__)

    def read(self) -> Status:
        storage, folders = self._storage, self._storage.folders.all()
        with self._lock:
            photos = self._refreshed()
            by_folder = list(map(self._folder_status, folders))
        done = storage.is_described(photos["id"], photos["fingerprint"])
        if storage.suggestions:
            done &= photos["completed"]
        left_out = sum((Counter(folder.left_out) for folder in folders), Counter())
        return Status(
            library=str(storage.root),
            features=storage.settings.features,
            folders=by_folder,
            photos=len(photos),
            tagged=int(photos["tagged"].sum()),
            offline=int(photos["offline"].sum()),
            videos=int(photos["video"].sum()),
            in_cloud=sum(folder.in_cloud for folder in folders),
            catalogues=storage.other_catalogues.all(),
            left_out=dict(left_out.most_common()),
            tags=sum(tag.user_defined for tag in storage.tags.tree().values()),
            pending=int((~done & ~photos["offline"]).sum()),
            problems=storage.files.problems(),
            notes=[LIGHTROOM_NOTE] if self._lightroom_kept_its_keywords() else [],
        )

    def _refreshed(self) -> np.ndarray:
        revision, separator = self._storage.revision(), os.sep.encode()
        if revision != self._revision:
            rows = (
                (*values, self._folder_numbers[path[: path.rfind(separator) + 1]])
                for *values, path in self._storage.catalogue.execute(_SELECT, self._revision)
            )
            changed = np.fromiter(rows, _RECORD)
            kept = self._photos.compress(~np.isin(self._photos["id"], changed["id"]))
            self._photos = np.concatenate([kept, changed[changed["listed"]]])
            self._revision = revision
        return self._photos

    def _folder_status(self, folder: Folder) -> FolderStatus:
        prefix = os.fsencode(os.path.join(folder.path, ""))
        below = np.array([each.startswith(prefix) for each in self._folder_numbers], bool)
        inside = below[self._photos["folder"]]
        counts = int(inside.sum()), int((inside & self._photos["video"]).sum())
        return FolderStatus(folder.id, folder.path, *counts, folder.offline, folder.exclude)

    def _lightroom_kept_its_keywords(self) -> bool:
        """Return whether Lightroom wrote files, none with a keyword, and has no known catalogue."""
        value = self._storage.catalogue.value
        return (
            all(each.program != LIGHTROOM for each in self._storage.other_catalogues.all())
            and bool(value("SELECT 1 FROM files WHERE from_lightroom LIMIT 1"))
            and not value(
                f"SELECT 1 FROM keywords WHERE NOT {IMPORTED} AND photo_id IN"
                " (SELECT photo_id FROM files WHERE from_lightroom) LIMIT 1"
            )
        )
