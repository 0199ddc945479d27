"""Features of photos that are not the owner's, such as a benchmark's, kept between runs."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from indexer.errors import TagfillError
from indexer.photos.scan import ScannedFile
from indexer.pipeline.extraction import extract
from indexer.pipeline.reading import read_changes
from indexer.pipeline.workers import start_workers
from indexer.progress import Progress
from indexer.storage.storage import Storage


def dataset_library(storage: Storage, dataset: Path) -> Storage:
    """Return a separate library for a data set, inside the owner's and with its model settings."""
    name = hashlib.sha256(os.fsencode(dataset.resolve().parent)).hexdigest()[:16]
    inner = Storage(storage.root / "datasets" / name)
    inner.settings.model = storage.settings.model
    inner.settings.fast = storage.settings.fast
    return inner


def features_for(
    cache: Storage,
    paths: Sequence[str],
    groups: Sequence[str],
    progress: Progress,
    workers: int | None = None,
) -> dict[str, np.ndarray]:
    """Return each group's (n, d) vectors in the order of `paths`, computed as the indexer does."""
    known = cache.files.stamps()
    files = [ScannedFile(path, (), _stamp(path)) for path in dict.fromkeys(paths)]
    cache.settings.features = ",".join(groups)
    cache.files.set_offline(known.keys() - set(paths))
    with start_workers(workers) as pool:
        read_changes(cache, [[f] for f in files if known.get(f.path) != f.stamp], pool, progress)
        extract(cache, pool, progress)
    wanted = set(paths)
    for problem in cache.files.problems():
        if problem.skipped and problem.path in wanted:
            raise TagfillError(f"Cannot read {problem.path}: {problem.reason}.")
    photo_ids = cache.files.photo_ids()
    rows = np.array([photo_ids[path] for path in paths])
    return {group: cache.features.array(group)[rows] for group in groups}


def _stamp(path: str) -> str:
    status = os.stat(path)
    return f"{status.st_size}:{status.st_mtime_ns}"
