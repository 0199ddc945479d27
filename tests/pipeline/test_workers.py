import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from distributed import LocalCluster

from indexer.errors import TagfillError
from indexer.photos.errors import UnreadablePhoto
from indexer.pipeline.workers import start_workers
from indexer.progress import Cancelled, Progress
from indexer.storage.storage import Storage
from tests.builders import by_name, index, user_tags, write_photo


def double_or_crash(numbers):
    if 13 in numbers:
        os._exit(1)
    return [2 * number for number in numbers]


def always_crash(_):
    os._exit(1)


def hang(_):
    time.sleep(600)


def test_a_crash_costs_only_the_item_that_caused_it():
    with start_workers(2) as workers:
        results = dict(workers.map(double_or_crash, range(40), 3, Progress()))
    assert isinstance(results.pop(13), UnreadablePhoto)
    assert results == {number: 2 * number for number in range(40) if number != 13}


def test_workers_that_cannot_work_at_all_are_not_blamed_on_the_photos():
    with start_workers(1) as workers, pytest.raises(TagfillError, match="no photo to work on"):
        list(workers.map(always_crash, range(3), 1, Progress()))


def test_cancelling_ends_workers_in_the_middle_of_a_task():
    progress = Progress()
    threading.Timer(0.5, progress.cancel).start()
    with pytest.raises(Cancelled), start_workers(1) as workers:
        list(workers.map(hang, [1], 1, progress))


def test_ctrl_c_keeps_what_is_done_and_the_next_run_does_the_rest(storage, tmp_path):
    for n in range(300):
        write_photo(tmp_path / f"photos/{n}.jpg", n)
    command = [
        sys.executable,
        "-m",
        "searchapp",
        "index",
        tmp_path / "photos",
        "--features=classic",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and len(storage.features.fingerprints("hsv")) < 3:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        errors = process.stderr.read()
    assert (process.returncode, "Traceback" in errors) == (130, False)
    storage.settings.features = "hsv"
    assert 0 < index(storage).described < 300


def test_a_cluster_builds_the_same_library_even_if_a_worker_is_killed(storage, tmp_path):
    for n in range(120):
        write_photo(tmp_path / f"photos/{n}.jpg", n, tags=[f"tag {n % 3}"])
    index(storage, tmp_path / "photos")
    remote = Storage(tmp_path / "remote")
    remote.settings.features = "hsv"

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        victim = next(iter(cluster.workers.values())).pid

        def kill_midway():
            while not len(remote.features.fingerprints("hsv")):
                time.sleep(0.005)
            os.kill(victim, signal.SIGKILL)

        killer = threading.Thread(target=kill_midway, daemon=True)
        killer.start()
        index(remote, tmp_path / "photos", scheduler=cluster.scheduler_address)
        killer.join()

    assert user_tags(remote) == user_tags(storage)
    assert by_name(remote) == by_name(storage)
    np.testing.assert_array_equal(remote.features.array("hsv"), storage.features.array("hsv"))
