"""Per-photo work on an existing dask.distributed cluster."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor
from importlib.metadata import version

from indexer.errors import TagfillError
from indexer.pipeline.workers import Workers


class Cluster(Workers):
    """The scheduler itself runs a lost worker's tasks again elsewhere."""

    local = False

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError as error:
            raise TagfillError(
                '--scheduler needs the cluster extra: pip install ".[cluster]".'
            ) from error
        self.crash = KilledWorker
        try:
            self._client = Client(address, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise TagfillError(f"Cannot reach a dask scheduler at {address}: {error}") from error
        super().__init__(sum(self._client.nthreads().values()))

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def check(self, paths: Sequence[str]) -> None:
        if not self.count:
            raise TagfillError("The scheduler has no workers.")
        # A worker that cannot see a folder would report every photo in it as unreadable.
        for worker, fault in self._client.run(_fault, paths, version("tagfill")).items():
            if fault:
                raise TagfillError(f"The worker at {worker} {fault}.")

    def _start(self) -> Executor:
        self._client.run(_keep_to_one_thread)
        return self._client.get_executor(pure=False)

    def _restart(self) -> None:
        pass


def _keep_to_one_thread() -> None:
    """Dask runs a task a core already; more threads under each would only spin."""
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)
    threadpool_limits(1)


def _fault(paths: Sequence[str], wanted: str) -> str | None:
    if version("tagfill") != wanted:
        return f"runs tagfill {version('tagfill')}, and this is {wanted}"
    missing = [path for path in paths if not os.path.exists(path)]
    return f"cannot see {missing[0]}; mount it there at the same path" if missing else None
