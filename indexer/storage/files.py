"""The files that indexing has seen: which photo each belongs to, and which were skipped."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from indexer.photos.facts import Facts
from indexer.photos.scan import Found
from indexer.storage.catalogue import IN_LIST, Catalogue, id_list
from indexer.storage.photos import Photos


class Reading(NamedTuple):
    found: Found
    facts: Facts


class Problem(NamedTuple):
    path: str
    reason: str
    skipped: bool
    """False if the photo was indexed all the same, as when only its sidecar is malformed."""


class Files:
    def __init__(self, catalogue: Catalogue, photos: Photos) -> None:
        self._catalogue = catalogue
        self._photos = photos

    def stamps(self) -> dict[str, str]:
        """Each file's path, and the stamp that it had when it was last read."""
        rows = self._catalogue.execute("SELECT path, stamp FROM files")
        # As `os.fsdecode` does, without a call in Python for each file of every rescan.
        codec = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
        return {path.decode(*codec): stamp for path, stamp in rows}

    def photo_id(self, path: str) -> int | None:
        return self._catalogue.value("SELECT photo_id FROM files WHERE path = ?", os.fsencode(path))

    def photo_ids(self) -> dict[str, int]:
        rows = self._catalogue.execute("SELECT path, photo_id FROM files WHERE photo_id")
        return {os.fsdecode(path): photo_id for path, photo_id in rows}

    def of_photo(self, photo_id: int) -> list[Found]:
        rows = self._catalogue.execute(
            "SELECT path, sidecars, stamp FROM files WHERE photo_id = ?", photo_id
        )
        return [Found(os.fsdecode(p), tuple(json.loads(more)), stamp) for p, more, stamp in rows]

    def problems(self) -> list[Problem]:
        rows = self._catalogue.execute(
            "SELECT path, problem, skipped FROM files WHERE problem IS NOT NULL"
            " UNION ALL SELECT path, problem, 1 FROM scan_problems ORDER BY 1"
        )
        return [Problem(os.fsdecode(path), why, bool(skipped)) for path, why, skipped in rows]

    def disguised_videos(self) -> int:
        return int(
            self._catalogue.value("SELECT count(*) FROM files WHERE skipped AND problem IS NULL")
        )

    def record(self, found: Found, facts: Facts, photo_id: int) -> None:
        self._catalogue.execute(
            "REPLACE INTO files VALUES (?, ?, ?, ?, ?, 0, ?)",
            *(os.fsencode(found.path), found.stamp, photo_id, json.dumps(found.sidecars)),
            *(facts.from_lightroom, _storable(" ".join(facts.problems)) or None),
        )

    def skip(self, path: str, reason: str | None, stamp: str | None = None) -> None:
        """Set a file aside until its stamp, by default the recorded one, changes.

        One that cannot even be opened is tried again in every run, and its photo is offline.
        A video under a photo's name is set aside with no reason.
        """
        reachable = os.access(path, os.R_OK)
        with self._catalogue.transaction():
            self._catalogue.execute(
                "INSERT INTO files (path, stamp, skipped, problem)"
                " VALUES (?1, coalesce(?2, ''), 1, ?3) ON CONFLICT (path)"
                " DO UPDATE SET stamp = coalesce(?2, stamp), skipped = 1, problem = ?3",
                *(os.fsencode(path), stamp if reachable else "", reason and _storable(reason)),
            )
            self._set_state(self._photos_at([path]), "gone" if reachable else "offline")

    def forget(self, paths: Iterable[str]) -> list[int]:
        """Drop files that are no longer there, and return the ids of the photos that went."""
        paths = list(paths)
        with self._catalogue.transaction():
            photo_ids = self._photos_at(paths)
            self._catalogue.execute_many(
                "DELETE FROM files WHERE path = ?", [(os.fsencode(path),) for path in paths]
            )
            self._set_state(photo_ids, "gone")
            return photo_ids

    def set_offline(self, paths: Iterable[str]) -> None:
        """Mark the photos at these paths offline, and any others that were as present again."""
        with self._catalogue.transaction():
            offline = self._photos_at(paths, "AND state != 'gone'")
            back = self._catalogue.column(
                "SELECT id FROM photos JOIN files USING (path)"
                " WHERE state = 'offline' AND NOT skipped"
            )
            self._set_state(offline, "offline")
            self._set_state(set(back).difference(offline), "present")

    def set_scan_problems(self, problems: Mapping[str, str]) -> None:
        with self._catalogue.transaction():
            self._catalogue.execute("DELETE FROM scan_problems")
            self._catalogue.execute_many(
                "INSERT INTO scan_problems VALUES (?, ?)",
                [(os.fsencode(path), _storable(why)) for path, why in problems.items()],
            )

    def _photos_at(self, paths: Iterable[str], condition: str = "") -> list[int]:
        """The photos whose main file is one of these."""
        sql = (
            "SELECT id FROM files JOIN photos ON id = photo_id AND photos.path = files.path"
            f" WHERE files.path = ? {condition}"
        )
        return [id_ for path in paths for id_ in self._catalogue.column(sql, os.fsencode(path))]

    def _set_state(self, photo_ids: Iterable[int], state: str) -> None:
        self._photos.touch(
            self._catalogue.column(
                f"UPDATE photos SET state = ? WHERE id {IN_LIST} AND state != ? RETURNING id",
                *(state, id_list(photo_ids), state),
            )
        )


def _storable(message: str) -> str:
    """A message may quote a file name that is not valid Unicode."""
    return message.encode(errors="replace").decode()
