"""Telling which known photo a file is.

A file is a known photo if it has that photo's path and picture. Failing that, it is a photo
with the same picture that has lost its file: a move. Failing that, it is the photo that last
stood at its path, edited, unless the capture time says that it is another photo altogether.

Among copies, one that has only just lost its file comes first, since it has the latest decisions.
While one is present, a further file is a new copy of it, and not a deleted copy that has returned.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum
from itertools import product
from typing import Any

from indexer.storage.catalogue import Catalogue
from indexer.storage.files import Files, PhotoFiles

Identified = tuple[PhotoFiles, int | None]
"""Files, and the id of the photo that they are, or None for a new photo."""


class _Absence(Enum):
    """How a photo lost its file: its state, and whether it got that state in this run.

    The likeliest to have moved comes first. An offline photo may still have its file.
    """

    JUST_GONE = "gone", True
    JUST_OFFLINE = "offline", True
    LONG_GONE = "gone", False
    LONG_OFFLINE = "offline", False


_RECENT = _Absence.JUST_GONE, _Absence.JUST_OFFLINE


def times_differ(taken: str | None, other: str | None) -> bool:
    """Return whether two capture times show that their pictures are of different photos."""
    return None not in (taken, other) and taken != other


class PhotoIdentifier:
    """Matches one run's files with photos. Give it those at known paths before those at new."""

    def __init__(self, catalogue: Catalogue, files: Files, since: int) -> None:
        """`since` is the library's revision before this run's scan."""
        self._since = since
        self._catalogue = catalogue
        self._files = files
        # Where a path holds another picture now, its photo may yet turn up elsewhere.
        self._displaced: set[int] = set()
        self._waiting: list[tuple[PhotoFiles, int]] = []
        self._matched: set[int] = set()
        # By fingerprint, so that thousands of identical copies cost no more each than one does.
        self._candidates: dict[int, _MoveCandidates] = {}

    def match(self, entries: Sequence[PhotoFiles]) -> list[Identified]:
        """Return the matches that are certain. Files whose path held another picture must wait."""
        matches = []
        for entry in entries:
            at_path = self._at_path(entry)
            if at_path and (old := self._column("fingerprint", at_path)) != entry.fingerprint:
                self._displaced.add(at_path)
                self._candidates.pop(old, None)
                self._waiting.append((entry, at_path))
            else:
                matches.append((entry, self._claim(at_path or self._moved(entry))))
        return matches

    def match_the_rest(self) -> tuple[list[Identified], set[int]]:
        """Return the waiting files' matches, and the ids of the photos that are left with none."""
        moves = [self._claim(self._moved(entry)) for entry, _ in self._waiting]
        matches = [
            (entry, moved or self._claim(self._edited(entry, earlier)))
            for (entry, earlier), moved in zip(self._waiting, moves, strict=True)
        ]
        return matches, self._displaced - self._matched

    def _column(self, column: str, photo_id: int) -> Any:
        return self._catalogue.value(f"SELECT {column} FROM photos WHERE id = ?", photo_id)

    def _claim(self, photo_id: int | None) -> int | None:
        if photo_id:
            self._matched.add(photo_id)
        return photo_id

    def _at_path(self, entry: PhotoFiles) -> int | None:
        """Return the photo that these files last were, unless another of its files has kept it."""
        paths = [reading.found.path for reading in entry.readings]
        for photo_id in filter(None, map(self._files.photo_id, paths)):
            own = self._column("path", photo_id) in map(os.fsencode, paths)
            if photo_id not in self._matched and (own or self._column("state", photo_id) == "gone"):
                return photo_id
        copies = self._move_candidates(entry)
        if copies.one_is_present or copies.best(os.fsencode(paths[0]), self._matched, _RECENT):
            return None
        # Some editors save by deleting the file and writing it again, and a scan may fall between.
        deleted = self._catalogue.column(
            "SELECT id FROM photos WHERE state = 'gone' AND path = ?"
            " ORDER BY fingerprint = ? DESC, taken IS ? DESC, revision DESC",
            *(os.fsencode(paths[0]), entry.fingerprint, entry.main.facts.details.taken),
        )
        return next((each for each in deleted if each not in self._matched), None)

    def _moved(self, entry: PhotoFiles) -> int | None:
        """Return a photo with this picture and no file; among copies, one whose path ends alike."""
        path = os.fsencode(entry.main.found.path)
        copies = self._move_candidates(entry)
        return copies.best(path, self._matched, _RECENT if copies.one_is_present else _Absence)

    def _move_candidates(self, entry: PhotoFiles) -> "_MoveCandidates":
        if (picture := entry.fingerprint) in self._candidates:
            return self._candidates[picture]
        candidates = _MoveCandidates()
        for photo_id, path, state, is_recent in self._catalogue.execute(
            "SELECT id, path, state, taught > ? FROM photos WHERE fingerprint = ? ORDER BY taught",
            *(self._since, picture),
        ):
            self._candidates[picture] = candidates  # A new picture, which has none, is not kept.
            if photo_id in self._displaced:
                candidates.add(photo_id, path, _Absence.JUST_GONE)
            elif state == "present":
                candidates.one_is_present = True
            else:
                candidates.add(photo_id, path, _Absence((state, bool(is_recent))))
        return candidates

    def _edited(self, entry: PhotoFiles, earlier: int) -> int | None:
        """Return the photo that stood at the entry's path, if this is an edit of it."""
        is_another = times_differ(entry.main.facts.details.taken, self._column("taken", earlier))
        return None if earlier in self._matched or is_another else earlier


class _MoveCandidates:
    """The photos with one picture that have lost their files, by absence and by path."""

    def __init__(self) -> None:
        self._by_clue: dict[tuple, list[int]] = defaultdict(list)
        self.one_is_present = False
        """Whether a further photo with this picture still has its file."""

    def add(self, photo_id: int, path: bytes, absence: _Absence) -> None:
        for clue in _clues(path):
            self._by_clue[absence, clue].append(photo_id)

    def best(self, path: bytes, matched: set[int], absences: Iterable[_Absence]) -> int | None:
        """Return the unmatched photo that most likely moved to `path`, trying absences in order."""
        for key in product(absences, _clues(path)) if self._by_clue else ():
            ids = self._by_clue.get(key, [])
            while ids and ids[-1] in matched:
                ids.pop()
            if ids:
                return ids[-1]
        return None


def _clues(path: bytes) -> list[tuple[bytes, ...]]:
    """Return the path's endings from longest to shortest, then its folder, then no clue at all."""
    parts = tuple(path.split(os.sep.encode()))
    return [*(parts[start:] for start in range(len(parts))), (*parts[:-1], b""), ()]
