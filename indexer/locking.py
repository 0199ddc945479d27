"""A lock between processes, with a wait that shows its progress and can be cancelled."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from indexer.progress import Progress


@contextmanager
def sole_holder(path: Path, progress: Progress, job: str) -> Iterator[None]:
    """Hold the lock file. While another process has it, the stage names the job that it is on."""
    lock = FileLock(path)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            waiting = f"Waiting for another tagfill to finish {job}"
            if progress.stage is None or progress.stage.name != waiting:
                progress.start(waiting)
            progress.advance(0)
    try:
        yield
    finally:
        lock.release()
