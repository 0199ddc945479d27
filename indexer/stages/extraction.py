"""Extract: a thumbnail and feature vectors for each photo that lacks them."""

from collections import defaultdict

import numpy as np

from indexer.features.groups import CLASSIC, EMBEDDING
from indexer.library.library import Library
from indexer.photos.errors import UnreadablePhoto
from indexer.progress import Progress
from indexer.stages.jobs import Describe, Description
from indexer.stages.workers import Workers

_BATCH = 4
_STORE_EVERY = 24
_MOST_ON_A_GPU = 4
"""Local workers. Each keeps its own copy of the model in the GPU's memory."""


def extract(library: Library, workers: Workers, progress: Progress) -> int:
    """Returns how many photos were described."""
    if not len(library.photos):
        return 0
    groups, store = library.groups(), library.features
    model = library.model(progress)
    prepare_store(library)
    ids, fingerprints = library.undescribed()
    if not len(ids):
        return 0
    paths = library.photos.paths(ids)
    lacking = np.transpose([~store.has(group, ids, fingerprints) for group in groups]).tolist()
    work: dict[tuple[str, ...], dict[str, tuple[int, int]]] = defaultdict(dict)
    for photo_id, fingerprint, lacks in zip(
        ids.tolist(), fingerprints.tolist(), lacking, strict=True
    ):
        needed = tuple(group for group, lack in zip(groups, lacks, strict=True) if lack)
        work[needed][paths[photo_id]] = photo_id, fingerprint

    if model and model.device.startswith("GPU"):
        workers.limit(_MOST_ON_A_GPU)
    device = f" on {model.device}" if model else ""
    progress.start(f"Looking at photos{device}", len(ids))
    described = 0
    for needed, photos in work.items():
        job = Describe(needed, library.settings.model_directory, library.settings.fast)
        finished: list[tuple[int, int, Description]] = []
        try:
            for path, result in workers.map(job, list(photos), _BATCH, progress):
                if isinstance(result, UnreadablePhoto):
                    library.files.skip(path, str(result))
                    continue
                finished.append((*photos[path], result))
                described += 1
                if len(finished) == _STORE_EVERY:
                    _store(library, finished)
                    finished = []
        finally:
            _store(library, finished)
    return described


def prepare_store(library: Library) -> None:
    """Drop any vectors that were computed otherwise than they would be now."""
    model = library.model()
    for group in library.groups():
        if model and group == EMBEDDING:
            library.features.prepare(group, model.signature, model.dimensions)
        else:
            library.features.prepare(group, str(CLASSIC[group].version), CLASSIC[group].dimensions)


def _store(library: Library, finished: list[tuple[int, int, Description]]) -> None:
    if not finished:
        return
    ids, fingerprints, results = zip(*finished, strict=True)
    for fingerprint, result in zip(fingerprints, results, strict=True):
        library.thumbnails.put(fingerprint, result.thumbnail)
    for group in results[0].vectors:
        vectors = np.array([result.vectors[group] for result in results])
        library.features.write(group, np.array(ids), np.array(fingerprints), vectors)
