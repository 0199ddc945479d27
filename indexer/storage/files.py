"""The files that indexing has seen: which photo each belongs to, and which were skipped."""

import json
import os
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from indexer.photos.facts import Facts
from indexer.photos.scan import ScannedFile
from indexer.storage.catalogue import IN_LIST, Catalogue, id_list
from indexer.storage.photos import PhotoStore

_QUICK_RETRIES = 3
_DAY = 86_400


class Reading(NamedTuple):
    """A file and what was read from it."""

    found: ScannedFile
    facts: Facts


class PhotoFiles(NamedTuple):
    """One photo's files: the picture that is shown, and any RAW file or Live Photo clip."""

    main: Reading
    raw: Reading | None = None
    clip: Reading | None = None

    @property
    def readings(self) -> list[Reading]:
        return [each for each in self if each]

    @property
    def fingerprint(self) -> int:
        return self.main.facts.fingerprint


class Problem(NamedTuple):
    path: str
    reason: str
    skipped: bool
    """False if the photo was indexed all the same, as when only its sidecar is malformed."""


class Files:
    def __init__(self, catalogue: Catalogue, photos: PhotoStore) -> None:
        self._catalogue = catalogue
        self._photos = photos

    def stamps(self) -> dict[str, str]:
        """Return each file's stamp when it was last read, or "" if it is due for another try."""
        rows = self._catalogue.execute(
            "SELECT path, iif(retry_at <= ?, '', stamp) FROM files", time.time()
        )
        # As `os.fsdecode` does, without a call in Python for each file of every rescan.
        codec = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
        return {path.decode(*codec): stamp for path, stamp in rows}

    def photo_id(self, path: str) -> int | None:
        return self._catalogue.value("SELECT photo_id FROM files WHERE path = ?", os.fsencode(path))

    def orientations(self) -> dict[int, int]:
        """Return EXIF's flag, by photo id, for the photos that are not stored upright."""
        return dict(
            self._catalogue.execute("SELECT id, orientation FROM photos WHERE orientation > 1")
        )

    def photo_ids(self) -> dict[str, int]:
        rows = self._catalogue.execute("SELECT path, photo_id FROM files WHERE photo_id")
        return {os.fsdecode(path): photo_id for path, photo_id in rows}

    def of_photo(self, photo_id: int) -> list[ScannedFile]:
        rows = self._catalogue.execute(
            "SELECT path, sidecars, stamp FROM files WHERE photo_id = ?", photo_id
        )
        return [
            ScannedFile(os.fsdecode(p), tuple(json.loads(more)), stamp) for p, more, stamp in rows
        ]

    def problems(self) -> list[Problem]:
        rows = self._catalogue.execute(
            "SELECT path, problem, skipped FROM files WHERE problem IS NOT NULL"
            " UNION ALL SELECT path, problem, 1 FROM scan_problems ORDER BY 1"
        )
        return [Problem(os.fsdecode(path), why, bool(skipped)) for path, why, skipped in rows]

    def stills_of_clips(self) -> dict[str, str]:
        """Return the path of each Live Photo's still, by the path of its clip."""
        rows = self._catalogue.execute(
            "SELECT clip_path, path FROM photos WHERE clip_path IS NOT NULL AND state != 'gone'"
        )
        return {os.fsdecode(clip): os.fsdecode(still) for clip, still in rows}

    def parted_live_photos(self) -> list[list[ScannedFile]]:
        """Return the files of each still and clip that share a folder but whose names differ."""
        rows = self._catalogue.execute(
            """SELECT clip.id, clip.path, still.id, still.path
            FROM photos AS clip CROSS JOIN files AS own ON own.path = clip.path
            CROSS JOIN files AS other ON other.live_id = own.live_id
            CROSS JOIN photos AS still ON still.id = other.photo_id AND still.path = other.path
            WHERE clip.duration IS NOT NULL AND clip.state != 'gone' AND still.format != 'RAW'
            AND clip.state = 'present' AND still.state = 'present'
            AND still.duration IS NULL AND still.clip_path IS NULL"""
        )
        groups, taken = [], set[int]()
        for clip, clip_path, still, path in rows.fetchall():
            together = os.path.dirname(clip_path) == os.path.dirname(path)
            if together and taken.isdisjoint((clip, still)):
                taken.update((clip, still))
                groups.append(self.of_photo(still) + self.of_photo(clip))
        return groups

    def record(self, found: ScannedFile, facts: Facts, photo_id: int) -> None:
        self._catalogue.execute(
            "REPLACE INTO files"
            " (path, stamp, photo_id, sidecars, from_lightroom, problem, live_id, failures)"
            " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7,"
            " coalesce((SELECT failures FROM files WHERE path = ?1 AND stamp = ?2), 0))",
            *(os.fsencode(found.path), found.stamp, photo_id, json.dumps(found.sidecars)),
            *(facts.from_lightroom, _storable(" ".join(facts.problems)) or None, facts.live_id),
        )

    def set_sidecars(self, found: ScannedFile) -> None:
        """Record a file's sidecars but not its new stamp, so that the next scan reads them."""
        self._catalogue.execute(
            "UPDATE files SET sidecars = ? WHERE path = ?",
            *(json.dumps(found.sidecars), os.fsencode(found.path)),
        )

    def delete_drafts(self, paths: Iterable[str | Path]) -> None:
        """Delete what a killed export left. A running one writes only inside a transaction."""
        for path in paths:
            with self._catalogue.transaction(), suppress(OSError):
                os.remove(path)

    def skip(self, path: str, reason: str, stamp: str | None = None, *, retry: bool = True) -> None:
        """Set a file aside until its stamp, by default the recorded one, changes.

        With `retry` it is also tried in the next few runs, and from then on once a day. One that
        cannot even be opened is tried in every run, and its photo is offline.
        """
        reachable = os.access(path, os.R_OK)
        with self._catalogue.transaction():
            self._catalogue.execute(
                "INSERT INTO files (path, stamp) VALUES (?1, coalesce(?2, ''))"
                " ON CONFLICT (path) DO UPDATE SET stamp = coalesce(?2, stamp)",
                *(os.fsencode(path), stamp if reachable else ""),
            )
            self._catalogue.execute(
                "UPDATE files SET skipped = 1, problem = ?, failures = failures + 1,"
                f" retry_at = iif(?, iif(failures < {_QUICK_RETRIES}, 0, ?), NULL) WHERE path = ?",
                *(_storable(reason), retry, time.time() + _DAY, os.fsencode(path)),
            )
            self.set_state(self._photos_at([path]), "gone" if reachable else "offline")

    def forget(self, paths: Iterable[str]) -> list[int]:
        """Drop files that are no longer there, and return the ids of the photos that went."""
        paths = list(paths)
        with self._catalogue.transaction():
            photo_ids = self._photos_at(paths)
            self._catalogue.execute_many(
                "DELETE FROM files WHERE path = ?", [(os.fsencode(path),) for path in paths]
            )
            self.set_state(photo_ids, "gone")
            return photo_ids

    def set_offline(self, paths: Iterable[str]) -> None:
        """Mark the photos at these paths offline, and all other offline photos present."""
        with self._catalogue.transaction():
            offline = self._photos_at(paths, "AND state != 'gone'")
            back = self._catalogue.column(
                "SELECT id FROM photos JOIN files USING (path)"
                " WHERE state = 'offline' AND NOT skipped"
            )
            self.set_state(offline, "offline")
            self.set_state(set(back).difference(offline), "present")

    def set_scan_problems(self, problems: Mapping[str, str]) -> None:
        rows = {(os.fsencode(path), _storable(why)) for path, why in problems.items()}
        with self._catalogue.transaction():
            if rows != set(self._catalogue.execute("SELECT * FROM scan_problems")):
                self._catalogue.execute("DELETE FROM scan_problems")
                self._catalogue.execute_many("INSERT INTO scan_problems VALUES (?, ?)", rows)

    def _photos_at(self, paths: Iterable[str], condition: str = "") -> list[int]:
        """Return the ids of the photos whose main file is one of these."""
        sql = (
            "SELECT id FROM files JOIN photos ON id = photo_id AND photos.path = files.path"
            f" WHERE files.path = ? {condition}"
        )
        return [id_ for path in paths for id_ in self._catalogue.column(sql, os.fsencode(path))]

    def set_state(self, photo_ids: Iterable[int], state: str) -> None:
        """Mark photos as `present`, `offline` or `gone`."""
        self._photos.touch(
            self._catalogue.column(
                f"UPDATE photos SET state = ? WHERE id {IN_LIST} AND state != ? RETURNING id",
                *(state, id_list(photo_ids), state),
            )
        )


def _storable(message: str) -> str:
    """Return the message as valid Unicode, which a file name in it may not be."""
    return message.encode(errors="replace").decode()
