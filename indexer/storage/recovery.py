"""Automatic copies of the catalogue, and putting one back when the catalogue is lost or damaged."""

import secrets
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from indexer.atomic import replacing
from indexer.errors import TagfillError
from indexer.storage.catalogue import FILE_NAME, Catalogue, is_damage

_DAYS_KEPT = 3
_BYTES_A_SECOND = 1e6
"""While a library is open, copies are spaced so that they write no more than this on average."""


class Recovery(NamedTuple):
    saved: datetime | None
    """When the copy that was put back was made, or None if there was none."""
    set_aside: Path | None
    """Where the damaged file is now."""

    def __str__(self) -> str:
        cause = f"was damaged, and is now {self.set_aside}" if self.set_aside else "was missing"
        if self.saved is None:
            return f"The catalogue {cause}. It has no whole copy, so the library starts empty."
        return (
            f"The catalogue {cause}. Its copy of {self.saved:%Y-%m-%d %H:%M:%S} is back in place."
        )


def copies(root: Path) -> list[Path]:
    """Return a library's automatic copies, newest first."""
    return sorted(root.glob("backups/catalogue-*.sqlite"), reverse=True)


def keep_copy(catalogue: Catalogue, *, now: bool = False) -> None:
    """Replace today's copy if the catalogue has changed and is whole, and drop old copies."""
    root = catalogue.path.parent
    copy = root / "backups" / f"catalogue-{date.today()}.sqlite"
    with suppress(OSError, sqlite3.Error):  # A full disk is reported by whatever needs the room.
        if not now and copy.exists():
            status = copy.stat()
            if time.time() - status.st_mtime < status.st_size / _BYTES_A_SECOND:
                return
        if catalogue.unsaved:
            catalogue.save_copy(copy)
            for old in copies(root)[_DAYS_KEPT:]:
                old.unlink()


def is_lost(root: Path) -> bool:
    """Return whether the catalogue is missing or empty, though there are copies of it."""
    file = root / FILE_NAME
    return not (file.exists() and file.stat().st_size) and bool(copies(root))


def recover(root: Path) -> Recovery | None:
    """Put the newest whole copy in place of a lost or damaged catalogue. None if it is neither."""
    from filelock import FileLock

    file = root / FILE_NAME
    if not (file.exists() or is_lost(root)):
        return None
    with FileLock(file.with_suffix(".lock")):
        if not is_lost(root) and _is_whole(file):
            return None
        damaged = file.with_suffix(f".damaged-{datetime.now():%Y-%m-%d-%H%M%S}.sqlite")
        if is_lost(root):
            file.unlink(missing_ok=True)
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                Path(f"{file}{suffix}").replace(f"{damaged}{suffix}")
        saved = None
        if copy := next(filter(_is_whole, copies(root)), None):
            saved = datetime.fromtimestamp(copy.stat().st_mtime)
            _put_back(copy, file)
    return Recovery(saved, damaged if damaged.exists() else None)


def _put_back(copy: Path, file: Path) -> None:
    """Derived files may be ahead of the copy, so it takes an identity that they do not know."""
    with replacing(file) as stream:
        with copy.open("rb") as source:
            shutil.copyfileobj(source, stream)
        stream.flush()
        with closing(sqlite3.connect(stream.name)) as connection, connection:
            identity = secrets.randbits(62)
            connection.execute("UPDATE counters SET value = ? WHERE name = 'identity'", [identity])


def _is_whole(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(file, timeout=60)) as connection:
            checked = connection.execute("PRAGMA integrity_check(1)").fetchone()
            return checked == ("ok",) and file.stat().st_size > 0
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            return False
        raise TagfillError(f"Cannot check {file}: {error}.") from error
