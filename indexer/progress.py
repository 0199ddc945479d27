"""How long work tells the terminal or a page where it is, and how it is told to stop."""

import threading
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

Item = TypeVar("Item")


class Cancelled(BaseException):
    """Raised inside long work once `Progress.cancel` has been called."""


@dataclass
class Stage:
    """One named step of a job. `total` is None while its size is unknown."""

    name: str
    total: int | None = None
    unit: str = "photos"
    done: int = 0
    started: float = field(default_factory=time.monotonic)

    @property
    def rate(self) -> float:
        """Units a second."""
        return self.done / max(time.monotonic() - self.started, 1e-3)

    @property
    def seconds_left(self) -> float | None:
        if self.total is None or not self.done:
            return None
        return max(self.total - self.done, 0) / self.rate


class Progress:
    """Written by the thread that works, and read by any other."""

    def __init__(self) -> None:
        self.stage: Stage | None = None
        self._cancelled = threading.Event()

    def start(self, name: str, total: int | None = None, unit: str = "photos") -> None:
        self.stage = Stage(name, total, unit)
        self.advance(0)

    def advance(self, amount: int = 1) -> None:
        """Count finished work. This is also where a cancelled job stops."""
        if self._cancelled.is_set():
            raise Cancelled
        if self.stage is not None:
            self.stage.done += amount

    def track(self, name: str, items: Collection[Item], unit: str = "steps") -> Iterator[Item]:
        """Start a stage and yield the items, counting each one as it is finished."""
        self.start(name, len(items), unit)
        for item in items:
            yield item
            self.advance()

    def cancel(self) -> None:
        self._cancelled.set()

    def reset(self) -> None:
        """Make it ready for other work."""
        self.stage = None
        self._cancelled.clear()
