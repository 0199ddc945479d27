"""The SQLite file that holds what cannot be recomputed: opening, migrating and transactions."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from indexer.atomic import replacing
from indexer.errors import TagfillError

FILE_NAME = "catalogue.sqlite"

FORMAT_VERSION = 2
"""The format that the last migration in `schema` leaves."""

IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Matches a list of ids of any length, passed as one `id_list` parameter."""


def id_list(ids: Iterable[int]) -> str:
    return json.dumps([int(each) for each in ids])


def explain(error: sqlite3.Error) -> str:
    """Return SQLite's message, with the way out if it means that the catalogue is damaged."""
    advice = ". Run `tagfill restore` to put its latest automatic copy back"
    return f"{error}{advice if is_damage(error) else ''}"


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class _Connection(sqlite3.Connection):
    def __del__(self) -> None:
        self.close()  # Its thread has ended, or its catalogue is no longer in use.


class Catalogue:
    """The database, with a connection for each thread. Readers never wait; writers take turns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unsaved = False
        """Whether this process has changed anything since `save_copy`."""
        self._file: os.stat_result | None = None
        self._local = threading.local()
        self._writer = threading.RLock()
        try:
            version = self.value("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            self.close()
            raise TagfillError(f"Cannot open the catalogue {path}: {explain(error)}.") from error
        if version > FORMAT_VERSION:
            self.close()
            raise TagfillError(
                f"The library {path.parent} has format {version}, from a newer tagfill; this one "
                f"reads up to format {FORMAT_VERSION}. Upgrade tagfill. Nothing was changed."
            )
        if version < FORMAT_VERSION:
            self._migrate(version)

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            self._check_in_place()
            connection = _Connection(
                self.path, timeout=60, isolation_level=None, check_same_thread=False
            )
            self._file = self._file or self.path.stat()
            # Copy each commit into the main file, so that it is whole even after a kill.
            connection.execute("PRAGMA wal_autocheckpoint = 1")
            self._local.connection = connection
        return self._local.connection

    def close(self) -> None:
        """Close every thread's connection: at once, or when a query that is under way ends.

        Using the catalogue afterwards opens it again.
        """
        with self._writer:
            if own := getattr(self._local, "connection", None):
                own.close()
            self._local, self._file = threading.local(), None

    def save_copy(self, path: Path) -> None:
        """Write the catalogue as it is now to another file, if it is whole.

        This works after its own file has been deleted, but not once another has replaced it.
        """
        if self.path.exists():
            self._check_in_place()
        self.unsaved = False
        if (fault := self.value("PRAGMA quick_check(1)")) != "ok":
            error = sqlite3.DatabaseError(fault)
            error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise error
        with replacing(path) as stream:
            stream.write(self.connection.serialize())

    def execute(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> sqlite3.Cursor:
        return self.connection.executemany(sql, rows)

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.execute(sql, *parameters)]

    def value(self, sql: str, *parameters: Any) -> Any:
        """Return the first value that the query gives, or None."""
        return next(iter(self.column(sql, *parameters)), None)

    def update(self, table: str, row_id: int, /, **values: Any) -> None:
        """Set columns of the row with this id."""
        with self.transaction():
            sql = f"UPDATE {table} SET {' = ?, '.join(values)} = ? WHERE id = ?"
            self.execute(sql, *values.values(), row_id)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit all of the block's writes, or none. An inner block joins the outer one."""
        with self._writer:
            if self.connection.in_transaction:
                yield
                return
            # IMMEDIATE waits for another process's writer; a plain BEGIN would fail midway.
            self.connection.execute("BEGIN IMMEDIATE")
            changes = self.connection.total_changes
            with self.connection:
                yield
                self._check_in_place()
            self.unsaved |= self.connection.total_changes != changes

    def counter(self, name: str) -> int:
        return int(self.value("SELECT value FROM counters WHERE name = ?", name))

    def next_revision(self) -> int:
        self.execute("UPDATE counters SET value = value + 1 WHERE name = 'revision'")
        return self.counter("revision")

    def _check_in_place(self) -> None:
        """Raise if the file has been deleted or replaced, which SQLite would not notice."""
        if self._file and not (
            self.path.exists() and os.path.samestat(self._file, self.path.stat())
        ):
            raise sqlite3.OperationalError(
                f"{self.path} has been deleted or replaced. Start tagfill again to carry on"
            )

    def _migrate(self, version: int) -> None:
        # Slow to import, and a library that is up to date needs none of them.
        from filelock import FileLock
        from sqlite_utils import Database

        from indexer.storage.schema import migrations

        db = Database(self.connection, execute_plugins=False)
        with FileLock(self.path.with_suffix(".lock")):
            backup = self.path.with_suffix(f".format-{version}.backup")
            if version and not backup.exists():
                self.save_copy(backup)
            db.enable_wal()
            migrations.apply(db)
