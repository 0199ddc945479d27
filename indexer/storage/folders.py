"""The folders that a library follows."""

import json
import os
from collections.abc import Sequence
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
    """Of the directory that last held photos here. An empty mount point has another."""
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

    def find(self, path: Path) -> Folder:
        for folder in self.all():
            if folder.path in (os.path.realpath(path), true_path(path)):
                return folder
        raise NotFoundError(f"{path} is not one of the library's folders.")

    def add(self, path: Path) -> None:
        """Follow a folder. One that is followed already may be offline just now."""
        real = true_path(path)
        if any(folder.path == real for folder in self.all()):
            return
        if not os.path.isdir(real):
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

    def set_exclude(self, folder_id: int, patterns: Sequence[str]) -> None:
        with self._catalogue.transaction():
            self._catalogue.execute(
                "UPDATE folders SET exclude = ? WHERE id = ?", json.dumps(patterns), folder_id
            )

    def record_scan(self, folder: Folder) -> None:
        with self._catalogue.transaction():
            self._catalogue.execute(
                "UPDATE folders SET inode = ?, offline = ?, in_cloud = ?, left_out = ?"
                " WHERE id = ?",
                *(
                    folder.inode,
                    folder.offline,
                    folder.in_cloud,
                    json.dumps(folder.left_out),
                    folder.id,
                ),
            )

    def delete(self, folder_id: int) -> Folder:
        for folder in self.all():
            if folder.id == folder_id:
                self._catalogue.execute("DELETE FROM folders WHERE id = ?", folder_id)
                self._outdate_inside(folder.path)
                return folder
        raise NotFoundError("There is no such folder.")

    def _outdate_inside(self, path: str) -> None:
        """A photo is found by folder names from its outermost followed folder down."""
        others = [folder.path for folder in self.all() if folder.path != path]
        outermost = not any(is_within(path, other) for other in others)
        if outermost and any(is_within(other, path) for other in others):
            start = os.fsencode(os.path.join(path, ""))
            self._catalogue.execute(
                "UPDATE photos SET revision = ? WHERE substr(path, 1, ?) = ?",
                *(self._catalogue.next_revision(), len(start), start),
            )
