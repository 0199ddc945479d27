"""The folders that a library follows."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import NotFoundError, TagfillError
from indexer.photos.filesystem import true_path
from indexer.storage.catalogue import Catalogue


@dataclass(frozen=True)
class Folder:
    id: int
    path: str
    exclude: tuple[str, ...]
    inode: str | None
    """The device and inode when it last held photos. An unmounted drive's folder has others."""
    offline: bool
    in_cloud: int
    """How many of its photos are only placeholders for files in the cloud."""
    left_out: dict[str, int]
    """How many pictures and films are in formats that cannot be read, by extension."""


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


class Folders:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def all(self) -> list[Folder]:
        rows = self._catalogue.execute(
            "SELECT id, path, exclude, inode, offline, in_cloud, left_out"
            " FROM folders ORDER BY path"
        )
        return [
            Folder(
                id_,
                os.fsdecode(path),
                tuple(json.loads(exclude)),
                inode,
                bool(offline),
                in_cloud,
                json.loads(left_out),
            )
            for id_, path, exclude, inode, offline, in_cloud, left_out in rows
        ]

    def find(self, which: Path | int) -> Folder:
        """Return the followed folder with this path or id."""
        wanted = [which] if isinstance(which, int) else [os.path.realpath(which), true_path(which)]
        for folder in self.all():
            if folder.id in wanted or folder.path in wanted:
                return folder
        name = "That" if isinstance(which, int) else which
        raise NotFoundError(f"{name} is not one of the library's folders.")

    def add(self, path: Path) -> Folder:
        """Follow a folder, and return it. One that is followed already may be offline just now."""
        with suppress(NotFoundError):
            return self.find(path)
        if not os.path.isdir(real := true_path(path)):
            raise TagfillError(f"{path} is not a folder.")
        if is_within(real, true_path(self._catalogue.path.parent)):
            raise TagfillError(
                f"{path} is the library's own folder, or inside it. "
                "Give --library a separate folder, where tagfill can keep its files."
            )
        with self._catalogue.transaction():
            self._catalogue.execute(
                "INSERT OR IGNORE INTO folders (path) VALUES (?)", os.fsencode(real)
            )
            self._outdate_inside(real)
            return self.find(path)

    def set_exclude(self, folder_id: int, patterns: Sequence[str]) -> None:
        self._catalogue.update("folders", folder_id, exclude=json.dumps(patterns))

    def record_scan(self, folder: Folder) -> None:
        found = {"inode": folder.inode, "offline": folder.offline, "in_cloud": folder.in_cloud}
        self._catalogue.update("folders", folder.id, **found, left_out=json.dumps(folder.left_out))

    def delete(self, folder: Folder) -> None:
        self._catalogue.execute("DELETE FROM folders WHERE id = ?", folder.id)
        self._outdate_inside(folder.path)

    def _outdate_inside(self, path: str) -> None:
        """Have the photos in a folder indexed for search again, if it holds followed folders.

        Search knows a photo by the folder names below its outermost followed folder.
        """
        others = [folder.path for folder in self.all() if folder.path != path]
        outermost = not any(is_within(path, other) for other in others)
        if outermost and any(is_within(other, path) for other in others):
            start = os.fsencode(os.path.join(path, ""))
            self._catalogue.execute(
                "UPDATE photos SET revision = ? WHERE substr(path, 1, ?) = ?",
                *(self._catalogue.next_revision(), len(start), start),
            )
