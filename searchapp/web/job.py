"""Work that takes too long for a request: started by one, then followed and cancelled by others."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from werkzeug.exceptions import Conflict

from indexer.errors import TagfillError
from indexer.progress import Cancelled, Progress, Stage

Work = Callable[[Progress], dict[str, Any]]
"""What it returns becomes part of the job's status."""

_logger = logging.getLogger(__name__)


class Job:
    """One run at a time, on a thread of its own."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._progress = Progress()
        self._status: dict[str, Any] = {"state": "idle"}

    @property
    def running(self) -> bool:
        return self._status["state"] in ("running", "cancelling")

    def status(self) -> dict[str, Any]:
        """`state` is idle, running, cancelling, cancelled, failed or done."""
        with self._lock:
            now = stage(self._progress.stage) if self.running else None
            return {"running": self.running, "stage": now, "error": None} | self._status

    def start(self, work: Work, *, wait: float = 0) -> None:
        """Return when the work is done, or after `wait` seconds if that is sooner."""
        with self._lock:
            if self.running:
                raise Conflict("A run is already under way. Wait for it, or cancel it.")
            self._progress, self._status = Progress(), {"state": "running"}
        thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        thread.start()
        thread.join(wait)

    def cancel(self) -> None:
        with self._lock:
            if self.running:
                self._progress.cancel()
                self._status = {"state": "cancelling"}

    def _run(self, work: Work) -> None:
        try:
            status = {"state": "done"} | work(self._progress)
        except Cancelled:
            status = {"state": "cancelled"}
        except (TagfillError, OSError) as error:
            status = {"state": "failed", "error": str(error)}
        except Exception as error:
            _logger.exception("A background job failed")
            status = {"state": "failed", "error": f"Something went wrong: {error!r}"}
        with self._lock:
            self._status = status


def stage(current: Stage | None) -> dict[str, Any] | None:
    fields = ("name", "done", "total", "unit", "rate", "seconds_left")
    return None if current is None else {name: getattr(current, name) for name in fields}
