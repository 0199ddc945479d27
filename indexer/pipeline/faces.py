"""The face pass: finding the faces in photos that have not been looked at, and grouping them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from indexer.completion.checkpoint import Checkpoint
from indexer.completion.words import close_ups, lexicon
from indexer.features.faces import model
from indexer.features.groups import EMBEDDING
from indexer.photos.errors import UnreadablePhoto
from indexer.pipeline.workers import Workers
from indexer.progress import Progress
from indexer.storage.storage import Storage

if TYPE_CHECKING:
    from indexer.features.faces.finder import FaceFinder

_SIZE = 2000
"""Photos are decoded at this long edge. Half of a 12-megapixel JPEG is quick to decode."""
_BATCH = 4
_STORE_EVERY = 48
_ONE_PERSON = 0.45
"""The mean likeness within a group. It is strict, since a group is named in one step."""


@dataclass(frozen=True)
class FindFaces:
    """What a worker does with a batch of paths and orientations."""

    model_directory: Path | None

    def __call__(self, files: Sequence[tuple[str, int]]) -> list[np.ndarray | UnreadablePhoto]:
        from indexer.photos.decode import decode

        finder, results = _finder(self.model_directory), list[np.ndarray | UnreadablePhoto]()
        for path, orientation in files:
            try:
                results.append(finder.find(np.asarray(decode(path, _SIZE, orientation))))
            except UnreadablePhoto as error:
                results.append(error)
        return results


@lru_cache(maxsize=1)
def _finder(directory: Path | None) -> "FaceFinder":
    """Each worker finds the model for itself, because it may be on another machine."""
    from indexer.features.faces.finder import FaceFinder

    return FaceFinder(model.prepare(directory))


def photos_to_search(storage: Storage) -> np.ndarray:
    """Return the reachable photos whose faces are wanted and have not been looked for."""
    among = None if storage.wants_faces() else Checkpoint.load(storage).name_photos
    if storage.settings.faces is False or (among is not None and not len(among)):
        return np.zeros(0, int)
    storage.faces.prepare(model.VERSION, model.DIMENSIONS)
    ids, fingerprints = storage.photos.fingerprints(offline=False, among=among)
    unsearched = storage.faces.spans(ids, fingerprints)[:, 1] < 0
    return ids[unsearched & storage.is_described(ids, fingerprints)]


def find_faces(
    storage: Storage, workers: Workers, progress: Progress, ids: np.ndarray
) -> Iterator[int]:
    """Look at those photos, newest first, and yield how many are done whenever some are stored.

    Identical pictures are looked at once. Raises `FaceModelUnavailable`.
    """
    directory = storage.settings.face_model_directory
    model.prepare(directory, progress)
    ids = _skip_empty(storage, ids, progress)
    copies: dict[int, list[int]] = defaultdict(list)
    pictures: dict[tuple[str, int], int] = {}
    for photo in storage.photos.each(np.array(list(storage.photos.paths(ids)))):
        if not copies[photo.fingerprint]:
            pictures[photo.path, photo.details.orientation] = photo.fingerprint
        copies[photo.fingerprint].append(photo.id)
    progress.start("Finding faces", len(pictures))
    finished: list[tuple[int, int, np.ndarray]] = []
    done = 0
    try:
        for file, found in workers.map(FindFaces(directory), list(pictures), _BATCH, progress):
            if not isinstance(found, UnreadablePhoto):
                finished += [(each, pictures[file], found) for each in copies[pictures[file]]]
            if len(finished) >= _STORE_EVERY:
                yield (done := done + _store(storage, finished))
    finally:
        _store(storage, finished)


def group_faces(storage: Storage, progress: Progress) -> None:
    """Group the faces that recur, unless the same faces are grouped already."""
    if not storage.faces.stamp():
        return
    first, counts = storage.faces.spans(*storage.photos.fingerprints()).clip(0).T
    # Each photo's run of rows, from `first` to `first + count`, one after another.
    faces = (first - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())
    if not np.array_equal(np.sort(faces), np.sort(storage.faces.groups()[0])):
        from indexer.tagging.people.grouping import group, typical_first  # Slow to load.

        progress.start("Grouping faces")
        vectors = storage.faces.vectors()[faces]
        labels = group(vectors, np.arange(len(counts)).repeat(counts), _ONE_PERSON)
        order = typical_first(vectors, labels)
        storage.faces.set_groups(faces[order], labels[order])


def _skip_empty(storage: Storage, ids: np.ndarray, progress: Progress) -> np.ndarray:
    """Store no faces for the photos that plainly show nobody, and return the others."""
    if (embedding := storage.model(progress)) is None:
        return ids
    words, vectors = lexicon(embedding, progress), storage.features.array(EMBEDDING)
    parts = np.array_split(ids, len(ids) // 2000 + 1)
    empty = np.concatenate([part[words.shows_nobody(vectors[part], close_ups())] for part in parts])
    if len(empty):
        photos, fingerprints = storage.photos.fingerprints(among=empty)
        no_faces = np.zeros((0, 4 + model.DIMENSIONS))
        storage.faces.write(photos, fingerprints, [no_faces] * len(photos))
    return np.setdiff1d(ids, empty)


def _store(storage: Storage, finished: list[tuple[int, int, np.ndarray]]) -> int:
    """Store and empty the list of photo ids, fingerprints and faces. Returns its length."""
    if count := len(finished):
        ids, fingerprints, found = zip(*finished, strict=True)
        storage.faces.write(np.array(ids), np.array(fingerprints), found)
        finished.clear()
    return count
