"""Indexing behind the server: once at the start, then whenever folders or tags change."""

import logging
import os
import threading
from typing import Any

import watchfiles

from indexer.api import Library
from indexer.photos.ignored import can_matter
from indexer.progress import Progress
from indexer.storage.folders import is_within
from searchapp.job import Job

_LEARNING_DELAY = 2.0
"""Seconds that learning waits after an edit, so that a run of edits is learnt from once."""
_RESCAN_EVERY = 300
"""Seconds. Network drives announce no changes."""
_CHECK_FOLDERS_EVERY = 2.0

_logger = logging.getLogger(__name__)


class Indexing:
    """Decides when to index or learn. Idle until `start`."""

    def __init__(self, library: Library, workers: int | None = None) -> None:
        self.job = Job()
        self.notes: list[str] = []
        """What the last rescan had to tell the owner."""
        self._runs = 0
        self._library = library
        self._workers = workers
        self._wake = threading.Event()
        self._rescan = threading.Event()
        self._stopped = threading.Event()
        self._threads = [
            threading.Thread(target=loop, daemon=True) for loop in (self._schedule, self._watch)
        ]

    def start(self) -> None:
        self.rescan()
        for thread in self._threads:
            thread.start()

    def stop(self, timeout: float | None = None) -> None:
        self._stopped.set()
        self.job.progress.cancel()
        self._wake.set()
        for thread in self._threads:
            thread.join(timeout)

    def rescan(self) -> None:
        self._rescan.set()
        self._wake.set()

    def edited(self) -> None:
        self._wake.set()

    def status(self) -> dict[str, Any]:
        """Return whether it is `running` or about to, its `stage`, any `error`, and its `runs`."""
        due = self._rescan.is_set() and self._threads[0].is_alive()
        job = self.job.status()
        running = due or job["running"]
        return {
            "running": running,
            "stage": job["stage"],
            "error": job["error"],
            "runs": self._runs,
        }

    def _schedule(self) -> None:
        while not self._stopped.is_set():
            # A run that failed is done again whole, so that its error stays until it is mended.
            if not self._wake.wait(_RESCAN_EVERY) or self.job.status()["error"]:
                self._rescan.set()
            if not self._stopped.wait(0 if self._rescan.is_set() else _LEARNING_DELAY):
                self._wake.clear()
                self.job.start(self._work, wait=None)

    def _work(self, progress: Progress) -> dict[str, Any]:
        self._runs += 1
        if self._rescan.is_set():
            self._rescan.clear()
            self.notes = self._library.index(workers=self._workers, progress=progress).notes
        else:
            self._library.learn(progress, workers=self._workers)
        return {}

    def _watch(self) -> None:
        """Rescan on any change in a folder, and when one is added, mounted or unmounted."""
        while not self._stopped.is_set():
            folders = self._reachable()
            try:
                self._watch_until_changed(folders)
            except RuntimeError:  # watchfiles gives up on a file name that is not UTF-8.
                self._stopped.wait(_CHECK_FOLDERS_EVERY)
            except OSError as error:
                _logger.warning("Changes will be noticed only every few minutes: %s", error)
                self._stopped.wait(_RESCAN_EVERY)
            self.rescan()

    def _watch_until_changed(self, folders: dict[str, int]) -> None:
        """Rescan on changes in these folders, until the set of reachable folders changes."""
        while not folders:
            if self._stopped.wait(_CHECK_FOLDERS_EVERY) or self._reachable():
                return
        batches = watchfiles.watch(
            *folders,
            watch_filter=lambda _, path: self._matters(path, folders),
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
            if changes or not turn or self._library.catalogues_changed():
                self.rescan()

    def _reachable(self) -> dict[str, int]:
        """Return each reachable folder's inode, which changes when a drive is mounted there."""
        paths = (folder.path for folder in self._library.folders())
        return {path: os.stat(path).st_ino for path in paths if os.path.isdir(path)}

    def _matters(self, path: str, folders: dict[str, int]) -> bool:
        library = os.path.realpath(self._library.root)
        return not is_within(path, library) and any(
            is_within(path, folder) and can_matter(path, folder) for folder in folders
        )
