"""The background runner: long work on a thread of its own, which pages follow and cancel."""

import logging
import sqlite3
import threading
from collections.abc import Callable
from typing import Any

from indexer.errors import TagfillError
from indexer.progress import Cancelled, Progress

Work = Callable[[Progress], dict[str, Any]]
"""What it returns becomes part of the job's status."""

_STAGE_FIELDS = ("name", "done", "total", "unit", "rate", "seconds_left")

_logger = logging.getLogger(__name__)


class BusyError(TagfillError):
    """The job is already running."""


class Job:
    """Runs one piece of work at a time, and keeps the outcome of the last."""

    def __init__(self) -> None:
        self.progress = Progress()
        self._lock = threading.Lock()
        self._status: dict[str, Any] = {"state": "idle"}

    @property
    def running(self) -> bool:
        return self._status["state"] in ("running", "cancelling")

    def status(self) -> dict[str, Any]:
        """`state` is idle, running, cancelling, cancelled, failed or done."""
        with self._lock:
            now = self.progress.stage
            stage = now and {name: getattr(now, name) for name in _STAGE_FIELDS}
            return {"running": self.running, "stage": stage, "error": None} | self._status

    def start(self, work: Work, *, wait: float | None = 0) -> None:
        """Return when the work is done, or after `wait` seconds if that is sooner."""
        with self._lock:
            if self.running:
                raise BusyError("A run is already under way. Wait for it, or cancel it.")
            self._status = {"state": "running"}
        thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        thread.start()
        thread.join(wait)

    def cancel(self) -> None:
        with self._lock:
            if self.running:
                self.progress.cancel()
                self._status = {"state": "cancelling"}

    def _run(self, work: Work) -> None:
        try:
            status = {"state": "done"} | work(self.progress)
        except Cancelled:
            status = {"state": "cancelled"}
        except (TagfillError, OSError, sqlite3.Error) as error:
            _logger.error("%s", error)
            status = {"state": "failed", "error": str(error)}
        except Exception as error:
            _logger.exception("A background job failed")
            status = {"state": "failed", "error": f"Something went wrong: {error!r}"}
        with self._lock:
            self.progress.reset()
            self._status = status
