"""Extract: a thumbnail and feature vectors for each photo that lacks them."""

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from indexer.features.groups import CLASSIC, EMBEDDING
from indexer.photos.errors import UnreadablePhoto
from indexer.pipeline.jobs import Describe, Description
from indexer.pipeline.workers import Workers
from indexer.progress import Progress
from indexer.storage.storage import Storage

if TYPE_CHECKING:
    from indexer.features.embedding.image import ImageEncoder
    from indexer.features.embedding.model import Model

_BATCH = 4
_STORE_EVERY = 24

Interlude = Callable[[int, int], None]
"""Called whenever photos have been stored, with how many are done and how many are left."""


class _Row(NamedTuple):
    photo_id: int
    fingerprint: int


def extract(
    storage: Storage, workers: Workers, progress: Progress, interlude: Interlude | None = None
) -> int:
    """Returns how many photos were described."""
    if not storage.photos:
        return 0
    model = storage.model(progress)
    prepare_store(storage, model)
    work = _work(storage)
    if not work:
        return 0
    device = f" on {model.device}" if model else ""
    described, total = 0, sum(map(len, work.values()))
    progress.start(f"Looking at photos{device}", total)
    for groups, rows in work.items():
        job = Describe(groups, storage.settings.model_directory, storage.settings.fast)
        encoder = None
        if model and model.on_gpu and workers.local and EMBEDDING in groups:
            # One copy of the model keeps up with every core, and a GPU's memory holds few.
            from indexer.features.embedding.image import ImageEncoder

            job, encoder = job.leaving_the_embedding(model.size), ImageEncoder(model)
        finished: dict[_Row, Description] = {}
        try:
            for path, result in workers.map(job, list(rows), _BATCH, progress):
                if isinstance(result, UnreadablePhoto):
                    storage.files.skip(path, str(result))
                    continue
                finished[rows[path]] = result
                described += 1
                if len(finished) == _STORE_EVERY:
                    _store(storage, finished, encoder)
                    finished = {}
                    if interlude:
                        interlude(described, total - described)
        finally:
            _store(storage, finished, encoder)
    return described


def prepare_store(storage: Storage, model: "Model | None") -> None:
    """Drop any vectors that were computed otherwise than they would be now."""
    for group in storage.groups():
        if model and group == EMBEDDING:
            storage.features.prepare(group, model.signature, model.dimensions)
        else:
            storage.features.prepare(group, str(CLASSIC[group].version), CLASSIC[group].dimensions)


def _work(storage: Storage) -> dict[tuple[str, ...], dict[str, _Row]]:
    """The photos by path, under the feature groups that they lack."""
    ids, fingerprints = storage.undescribed()
    groups, paths = storage.groups(), storage.photos.paths(ids)
    stored = np.transpose([storage.features.has(group, ids, fingerprints) for group in groups])
    work: dict[tuple[str, ...], dict[str, _Row]] = defaultdict(dict)
    rows = map(_Row, ids.tolist(), fingerprints.tolist())
    for row, has in zip(rows, stored.tolist(), strict=True):
        lacking = tuple(group for group, there in zip(groups, has, strict=True) if not there)
        work[lacking][paths[row.photo_id]] = row
    return work


def _store(
    storage: Storage, finished: dict[_Row, Description], encoder: "ImageEncoder | None"
) -> None:
    if not finished:
        return
    results = list(finished.values())
    vectors = {group: np.array([r.vectors[group] for r in results]) for group in results[0].vectors}
    if encoder:
        vectors[EMBEDDING] = encoder.encode([r.picture for r in results if r.picture])
    for row, result in finished.items():
        storage.thumbnails.put(row.fingerprint, result.thumbnail)
    ids, fingerprints = np.transpose(list(finished))
    for group, values in vectors.items():
        storage.features.write(group, ids, fingerprints, values)
