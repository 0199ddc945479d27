"""Where per-photo work runs: in local processes, on a dask cluster, or in this process."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from multiprocessing.connection import Connection
from typing import Self, TypeVar

from indexer.cores import usable_cores
from indexer.errors import TagfillError
from indexer.photos.errors import TemporarilyUnreadable, UnreadablePhoto
from indexer.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_MEMORY_PER_WORKER = 700 << 20


class Workers:
    """Runs a job over batches of photos, a bounded distance ahead of whoever stores the results.

    This class runs them on a thread of this process. Nothing starts until there is work.
    """

    crash: type[BaseException] = BrokenExecutor
    """What a task raises when it has taken its worker down."""
    local = True

    def __init__(self, count: int = 1) -> None:
        self.count = count
        self._executor: Executor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def check(self, paths: Sequence[str]) -> None:
        """Raise unless every worker can work on these paths. Local ones always can."""

    def map(
        self,
        job: Callable[[Sequence[Item]], list[Result]],
        items: Sequence[Item],
        batch_size: int,
        progress: Progress,
    ) -> Iterator[tuple[Item, Result | UnreadablePhoto]]:
        """Yield each item with its result, in order. One that crashes its worker is unreadable."""
        waiting = deque(items[i : i + batch_size] for i in range(0, len(items), batch_size))
        running: deque[tuple[Sequence[Item], Future]] = deque()
        while waiting or running:
            try:
                while waiting and len(running) < 4 * self.count:
                    running.append((waiting[0], self._submit(job, waiting[0])))
                    waiting.popleft()
                results = _result(running[0][1], progress)
            except self.crash:
                # Any running batch may hold the culprit, so their photos go again, one by one.
                self._restart()
                while running:
                    for item in running.popleft()[0]:
                        yield item, self._alone(job, item, progress)
                        progress.advance()
            else:
                for pair in zip(running.popleft()[0], results, strict=True):
                    yield pair
                    progress.advance()

    def _alone(
        self, job: Callable[[Sequence[Item]], list[Result]], item: Item, progress: Progress
    ) -> Result | UnreadablePhoto:
        try:
            return _result(self._submit(job, [item]), progress)[0]
        except self.crash:
            self._restart()
        try:
            _result(self._submit(job, []), progress)
        except self.crash as error:
            raise TagfillError(
                "Worker processes stop even with no photo to work on. "
                "If memory is short, try --workers 1."
            ) from error
        return TemporarilyUnreadable("it crashed the decoder")

    def _submit(self, job: Callable, batch: Sequence) -> Future:
        self._executor = self._executor or self._start()
        return self._executor.submit(job, batch)

    def _start(self) -> Executor:
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(1)

    def _restart(self) -> None:
        self._stop()

    def _stop(self) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)
            self._executor = None


class Processes(Workers):
    """One single-threaded process a core, so that a decoder's crash costs one photo."""

    def _start(self) -> Executor:
        from concurrent.futures import ProcessPoolExecutor

        from loky.backend import get_context

        # Unlike `spawn`, this does not run the caller's script again in each worker.
        context = get_context("loky")
        lifeline, self._lifeline = context.Pipe(duplex=False)
        return ProcessPoolExecutor(self.count, context, _begin_work, (lifeline,))

    def _submit(self, job: Callable, batch: Sequence) -> Future:
        """Submit on a thread that blocks Ctrl-C, so that a worker is deaf to it from the start."""
        if sys.platform == "win32":
            return super()._submit(job, batch)
        from concurrent.futures import ThreadPoolExecutor
        from multiprocessing import resource_tracker

        self._executor = self._executor or self._start()
        resource_tracker.ensure_running()  # Starting it later would unblock the signal.
        block = signal.SIG_BLOCK, [signal.SIGINT]
        with ThreadPoolExecutor(1, initializer=signal.pthread_sigmask, initargs=block) as thread:
            return thread.submit(self._executor.submit, job, batch).result()

    def _stop(self) -> None:
        if self._executor:
            self._lifeline.close()
        super()._stop()


def start_workers(count: int | None = None) -> Workers:
    """Return that many local processes, by default one a core. With 0, this process works."""
    if count is None:
        count = max(1, min(usable_cores(), _most_workers()))
    return Processes(count) if count else Workers()


def _most_workers() -> int:
    if sys.platform == "win32":
        return 61  # The most that a process pool may have there.
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2 // _MEMORY_PER_WORKER


def _result(future: Future[list[Result]], progress: Progress) -> list[Result]:
    while not future.done():
        wait([future], timeout=0.2)
        progress.advance(0)
    return future.result()


def _begin_work(lifeline: Connection) -> None:
    """End this worker the moment its parent closes the pipe, by choice or by being killed."""

    def follow_parent() -> None:
        try:
            lifeline.poll(None)
        finally:
            os._exit(0)

    threading.Thread(target=follow_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[variable] = "1"
