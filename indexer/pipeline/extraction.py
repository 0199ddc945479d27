"""Extract: a thumbnail and feature vectors for each photo that lacks them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from indexer.features.groups import CLASSIC, EMBEDDING
from indexer.photos.errors import UnreadablePhoto
from indexer.pipeline.jobs import Describe, Description, embed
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


class _Copies(NamedTuple):
    """The photos that show one and the same picture."""

    fingerprint: int
    photo_ids: tuple[int, ...]


def extract(
    storage: Storage, workers: Workers, progress: Progress, interlude: Interlude | None = None
) -> int:
    """Describe the photos that lack features, newest first, and return how many there were.

    Identical pictures are looked at once.
    """
    if not storage.photos:
        return 0
    model = storage.model(progress)
    prepare_store(storage, model)
    ids, fingerprints = storage.undescribed()
    tried: set[str] = set()
    # If a file proves unreadable, the next round turns to one of its copies.
    while len(ids) and (work := _work(storage, tried)):
        device = " on the GPU" if model and model.on_gpu else ""
        done, total = 0, sum(map(len, work.values()))
        progress.start(f"Looking at photos{device}", total)
        for groups, pictures in work.items():
            tried.update(pictures)
            for stored in _describe(storage, workers, progress, model, groups, pictures):
                done += stored
                if interlude:
                    interlude(done, total - done)
    return int(storage.is_described(ids, fingerprints).sum())


def prepare_store(storage: Storage, model: "Model | None") -> None:
    """Drop the vectors that another model, or another version of a feature group, computed."""
    for group in storage.groups():
        if model and group == EMBEDDING:
            storage.features.prepare(group, model.signature, model.dimensions)
        else:
            storage.features.prepare(group, str(CLASSIC[group].version), CLASSIC[group].dimensions)


def _work(storage: Storage, tried: set[str]) -> dict[tuple[str, ...], dict[str, _Copies]]:
    """Return the pictures by path, under the feature groups that they lack."""
    ids, fingerprints = storage.undescribed()
    groups = storage.groups()
    stored = np.transpose([_copy_known(storage, group, ids, fingerprints) for group in groups])
    rows = dict(
        zip(ids.tolist(), zip(fingerprints.tolist(), stored.tolist(), strict=True), strict=True)
    )
    copies: dict[int, dict[int, str]] = defaultdict(dict)
    for photo_id, path in storage.photos.paths(ids).items():
        fingerprint, has = rows[photo_id]
        if not all(has) and path not in tried:
            copies[fingerprint][photo_id] = path
    work: dict[tuple[str, ...], dict[str, _Copies]] = defaultdict(dict)
    for fingerprint, paths in copies.items():
        first = next(iter(paths))
        lacking = tuple(
            group for group, there in zip(groups, rows[first][1], strict=True) if not there
        )
        work[lacking][paths[first]] = _Copies(fingerprint, tuple(paths))
    return work


def _copy_known(
    storage: Storage, group: str, ids: np.ndarray, fingerprints: np.ndarray
) -> np.ndarray:
    """Give photos the vectors of identical pictures. Returns which photos now have a vector."""
    store = storage.features
    marks, first_rows = np.unique(store.fingerprints(group), return_index=True)
    known = np.isin(fingerprints, marks)
    new = known & ~store.has(group, ids, fingerprints)
    if new.any():
        # All are read before any is written, since two photos may have swapped pictures.
        vectors = store.array(group)[first_rows[np.searchsorted(marks, fingerprints[new])]]
        store.write(group, ids[new], fingerprints[new], vectors)
    return known


def _describe(
    storage: Storage,
    workers: Workers,
    progress: Progress,
    model: "Model | None",
    groups: tuple[str, ...],
    pictures: dict[str, _Copies],
) -> Iterator[int]:
    """Compute and store the groups. Yields the size of each full batch once it is stored."""
    job = Describe(groups, storage.settings.model_directory, model.variant if model else None)
    encoder = None
    if model and model.on_gpu and workers.local and EMBEDDING in groups:
        # One copy of the model keeps up with every core, and a GPU's memory holds few.
        from indexer.features.embedding.image import ImageEncoder

        job, encoder = job.without_embedding(model.variant.size), ImageEncoder(model)
    finished: dict[_Copies, Description] = {}
    turns = storage.files.orientations()
    photos = [(path, turns.get(picture.photo_ids[0], 1)) for path, picture in pictures.items()]
    try:
        for (path, _), result in workers.map(job, photos, _BATCH, progress):
            if isinstance(result, UnreadablePhoto):
                storage.files.skip(path, str(result))
                continue
            finished[pictures[path]] = result
            if len(finished) == _STORE_EVERY:
                _store(storage, finished, encoder)
                finished = {}
                yield _STORE_EVERY
    finally:
        _store(storage, finished, encoder)


def _store(
    storage: Storage, finished: dict[_Copies, Description], encoder: "ImageEncoder | None"
) -> None:
    if not finished:
        return
    results = list(finished.values())
    vectors = {group: np.array([r.vectors[group] for r in results]) for group in results[0].vectors}
    if encoder:
        vectors[EMBEDDING] = embed(encoder, [result.frames for result in results])
    for picture, result in finished.items():
        storage.thumbnails.put(picture.fingerprint, result.thumbnail)
    copies = [len(picture.photo_ids) for picture in finished]
    ids = np.concatenate([picture.photo_ids for picture in finished])
    fingerprints = np.repeat([picture.fingerprint for picture in finished], copies)
    for group, values in vectors.items():
        storage.features.write(group, ids, fingerprints, values.repeat(copies, axis=0))
