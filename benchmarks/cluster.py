"""`tagfill index --scheduler` on a real scheduler and two workers on loopback, beside a local run.

python -m benchmarks.cluster [--photos 600]
"""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import numpy as np
from distributed import Client

from benchmarks import CAMERA
from benchmarks.indexing import make_copies, timed
from indexer.storage.storage import Storage
from testkit.server import TAGFILL

DASK = [sys.executable, "-m", "dask"]


@contextmanager
def cluster(folder: Path) -> Iterator[tuple[str, subprocess.Popen]]:
    """The scheduler's address, and one of its workers."""
    common = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    common.append(f"--scheduler-file={folder / 'scheduler.json'}")
    worker = [*DASK, "worker", "--nthreads=1", "--no-nanny", *common]
    commands = [[*DASK, "scheduler", "--port=0", *common], worker, worker]
    processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for command in commands]
    try:
        with Client(scheduler_file=str(folder / "scheduler.json")) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, processes[-1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def same(one: Storage, other: Storage) -> bool:
    return list(one.photos) == list(other.photos) and all(
        np.array_equal(one.features.array(group), other.features.array(group))
        for group in one.groups()
    )


@click.command(help=__doc__)
@click.option("--photos", default=600, show_default=True)
def main(photos: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        make_copies(CAMERA, work / "photos", photos)
        local, remote, crashed = (Storage(work / name) for name in ("local", "remote", "crashed"))
        local.model()

        def index(name: str, storage: Storage, *options: str) -> float:
            command = [*TAGFILL, "index", work / "photos", "--library", storage.root, *options]
            return timed(name, command, photos)[0]

        def kill_midway(worker: subprocess.Popen) -> None:
            while len(crashed.features.fingerprints("embedding")) < photos // 2:
                time.sleep(0.1)
            worker.kill()

        local_rate = index("local", local)
        with cluster(work) as (address, worker):
            ratio = index("cluster", remote, "--scheduler", address) / local_rate
            threading.Thread(target=kill_midway, args=(worker,), daemon=True).start()
            index("one killed", crashed, "--scheduler", address)
            killed = worker.poll() is not None
        print(f"The cluster has {ratio:.0%} of the local rate.")
        print(f"Same library: {same(local, remote)}.")
        print(f"Same with a worker killed midway: {killed and same(local, crashed)}.")


if __name__ == "__main__":
    main()
