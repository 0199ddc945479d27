"""Other programs' catalogues, each a source of keywords. This file imports nothing heavy."""

import os
import time
from contextlib import suppress
from pathlib import Path

from indexer.photos.formats import extension

APPLE_PHOTOS = "Apple Photos"
LIGHTROOM = "Lightroom"
DIGIKAM = "digiKam"

_APPLE_DATABASE = Path("database", "Photos.sqlite")
_BYTES_A_SECOND_OF_QUIET = 10_000_000


def program_of(name: str) -> str | None:
    """Return the program whose catalogue has this file or folder name."""
    if name.lower().startswith("digikam") and extension(name) == "db":
        return DIGIKAM
    return {"lrcat": LIGHTROOM, "photoslibrary": APPLE_PHOTOS}.get(extension(name))


def is_superseded(catalogue: Path) -> bool:
    """Return whether it lies where Lightroom puts its backups or catalogues that it upgraded."""
    folder = catalogue.parent
    kept_aside = folder.name == "Old Lightroom Catalogs" or folder.parent.name == "Backups"
    return kept_aside and program_of(catalogue.name) == LIGHTROOM


def database_files(catalogue: Path) -> list[Path]:
    """Return the SQLite file, then the journals that may hold its latest changes."""
    file = catalogue / _APPLE_DATABASE if catalogue.is_dir() else catalogue
    return [file, *(Path(f"{file}{ending}") for ending in ("-wal", "-journal"))]


def catalogue_stamp(catalogue: Path) -> str:
    """Return text that changes whenever the catalogue does. It is empty for a missing one."""
    return " ".join(f"{each.st_size}:{each.st_mtime_ns}" for each in _statuses(catalogue))


def is_settled(catalogue: Path) -> bool:
    """Return whether it has been still for long enough to be worth copying, given its size."""
    return all(
        abs(time.time() - each.st_mtime) > 1 + each.st_size / _BYTES_A_SECOND_OF_QUIET
        for each in _statuses(catalogue)
    )


def _statuses(catalogue: Path) -> list[os.stat_result]:
    statuses = []
    for file in database_files(catalogue):
        with suppress(OSError):
            statuses.append(file.stat())
        if not statuses:
            break
    return statuses
