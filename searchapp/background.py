"""Indexing behind the server: once at the start, then whenever folders or tags change."""

import logging
import os
import sqlite3
import threading

import watchfiles

from indexer.errors import TagfillError
from indexer.photos.scan import is_hidden
from indexer.pipeline import run as pipeline
from indexer.progress import Cancelled, Progress
from indexer.storage.folders import is_within
from indexer.storage.storage import Storage

_SETTLE = 2.0
"""Seconds that learning waits after an edit, so that a run of edits is learnt from once."""
_RESCAN_EVERY = 300
"""Seconds. Network drives announce no changes."""
_CHECK_FOLDERS_EVERY = 2.0

_logger = logging.getLogger(__name__)


class Indexing:
    """Idle until `start`. Pages read `progress`, `running`, `error` and `notes`."""

    def __init__(self, storage: Storage, workers: int | None = None) -> None:
        self.progress = Progress()
        self.running = False
        self.error: str | None = None
        self.notes: list[str] = []
        self._storage = storage
        self._workers = workers
        self._wake = threading.Event()
        self._rescan = threading.Event()
        self._stopped = threading.Event()
        self._threads = [
            threading.Thread(target=job, daemon=True) for job in (self._work, self._watch)
        ]

    def start(self) -> None:
        self.running = True
        self.rescan()
        for thread in self._threads:
            thread.start()

    def stop(self, timeout: float | None = None) -> None:
        self._stopped.set()
        self.progress.cancel()
        self._wake.set()
        for thread in self._threads:
            thread.join(timeout)

    def rescan(self) -> None:
        self._rescan.set()
        self._wake.set()

    def edited(self) -> None:
        self._wake.set()

    def _work(self) -> None:
        while True:
            if not self._wake.wait(_RESCAN_EVERY):
                self._rescan.set()
            if self._stopped.wait(0 if self._rescan.is_set() else _SETTLE):
                return
            self._wake.clear()
            self.running = True
            try:
                self._run()
            except Cancelled:
                return
            except (TagfillError, OSError, sqlite3.Error) as error:
                self.error = str(error)
                _logger.error("%s", error)
            except Exception as error:
                self.error = f"Indexing failed: {error!r}"
                _logger.exception("Indexing failed")
            finally:
                self.running, self.progress.stage = False, None

    def _run(self) -> None:
        if self._rescan.is_set():
            self._rescan.clear()
            report = pipeline.update(
                self._storage, self.progress, workers=self._workers, watched=True
            )
            self.notes, self.error = report.notes, None
        else:
            pipeline.relearn(self._storage, self.progress)

    def _watch(self) -> None:
        """Rescan on any change in a folder, and when one is added, mounted or unmounted."""
        while not self._stopped.is_set():
            folders = self._reachable()
            try:
                self._follow(folders)
            except OSError as error:
                _logger.warning("Changes will be noticed only every few minutes: %s", error)
                self._stopped.wait(_RESCAN_EVERY)
            self.rescan()

    def _follow(self, folders: dict[str, int]) -> None:
        """Return once the reachable folders are other than these."""
        while not folders:
            if self._stopped.wait(_CHECK_FOLDERS_EVERY) or self._reachable():
                return
        batches = watchfiles.watch(
            *folders,
            watch_filter=self._matters,
            stop_event=self._stopped,
            step=200,
            rust_timeout=int(_CHECK_FOLDERS_EVERY * 1000),
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for turn, changes in enumerate(batches):
            if self._reachable() != folders:
                return
            # Setting the watches up takes a while, and what changed meanwhile was not announced.
            if changes or not turn:
                self.rescan()

    def _reachable(self) -> dict[str, int]:
        paths = (folder.path for folder in self._storage.folders.all())
        return {path: os.stat(path).st_ino for path in paths if os.path.isdir(path)}

    def _matters(self, _: watchfiles.Change, path: str) -> bool:
        storage = os.path.realpath(self._storage.root)
        return not is_within(path, storage) and not is_hidden(os.path.basename(path))
