"""Indexing from end to end: scan → read → extract → learn → complete → publish → faces.

Each stage stores its results as it goes and does only what is missing, so a run that is
stopped at any moment is finished by the next.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from indexer.completion.refresh import refresh
from indexer.completion.words import lexicon
from indexer.features.faces.model import FaceModelUnavailable
from indexer.locking import sole_holder
from indexer.pipeline.cluster import Cluster
from indexer.pipeline.extraction import Interlude, extract
from indexer.pipeline.faces import find_faces, group_faces, photos_to_search
from indexer.pipeline.importing import Importer
from indexer.pipeline.reading import read_changes
from indexer.pipeline.scanning import find_changes
from indexer.pipeline.workers import Workers, start_workers
from indexer.progress import Progress
from indexer.search.publish import publish
from indexer.storage.storage import Storage

_PUBLISH_EARLY_FROM = 2000
"""With this many changed photos, publish before extracting. Fewer need no index."""
_LEARN_EARLY_FROM = 1000
"""Learn after this many photos, then after each four times as many, up to half of them all."""


@dataclass
class Report:
    read: int = 0
    """Files that were new or had changed."""
    described: int = 0
    """Photos whose features were computed."""
    notes: list[str] = field(default_factory=list)


def update(
    storage: Storage,
    progress: Progress,
    *,
    tags: Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    watched: bool = False,
) -> Report:
    """Bring the library up to date with its folders, and with a source of `tags` if one is given.

    While it is `watched`, as by a server, a long first run also completes tags along the way.
    """
    report = Report()
    start = partial(Cluster, scheduler) if scheduler else partial(start_workers, workers)
    importer = Importer(storage, progress, tags)
    with sole_indexer(storage, progress):
        storage.faces.problem = None  # So that the face model is tried again.
        with start() as pool:
            before = storage.revision()
            changes = find_changes(storage, progress, importer.withheld)
            importer.expect(found.path for group in changes for found in group)
            pool.check([folder.path for folder in storage.folders.all() if not folder.offline])
            read_changes(storage, changes, pool, progress, followed_only=True, since=before)
            report.read = sum(map(len, changes))
            read_changes(
                storage, storage.files.parted_live_photos(), pool, progress, followed_only=True
            )
            report.notes += importer.store()
            files_changed = storage.revision() != before
            if len(storage.photos.changed_since(before)) >= _PUBLISH_EARLY_FROM:
                publish(storage, progress)
            if changes and (model := storage.model(progress)):
                lexicon(model, progress)  # With it, search by appearance works during extraction.
            interlude = _learning_early(storage, progress) if watched else None
            report.described = extract(storage, pool, progress, interlude)
        report.notes += _finish(storage, progress, start, watched)
        if files_changed:
            storage.delete_unused_thumbnails()
    return report


def relearn(
    storage: Storage, progress: Progress, workers: int | None = None, watched: bool = False
) -> list[str]:
    """Take in the owner's edits without looking at the folders. Returns notes for the owner."""
    with sole_indexer(storage, progress):
        return _finish(storage, progress, partial(start_workers, workers), watched)


def _finish(
    storage: Storage, progress: Progress, start: Callable[[], Workers], watched: bool
) -> list[str]:
    """Complete and publish. Then find the faces that the tags call for, and do both again."""
    if storage.settings.faces is False:
        storage.faces.clear()
    notes, tried = _learn_and_publish(storage, progress), np.zeros(0, int)
    # The first round may be just a name's few photos, which show that it is a person's.
    while not storage.faces.problem and len(ids := np.setdiff1d(photos_to_search(storage), tried)):
        interlude, tried = _learning_early(storage, progress), np.union1d(tried, ids)
        try:
            with start() as pool:
                for done in find_faces(storage, pool, progress, ids):
                    if watched:
                        interlude(done, len(ids) - done)
        except FaceModelUnavailable as error:
            storage.faces.problem = str(error)
            notes.append(str(error))
        _learn_and_publish(storage, progress)
    group_faces(storage, progress)
    return notes


def _learn_and_publish(storage: Storage, progress: Progress) -> list[str]:
    notes = refresh(storage, progress)
    publish(storage, progress)
    return notes


def _learning_early(storage: Storage, progress: Progress) -> Interlude:
    due = _LEARN_EARLY_FROM

    def learn(done: int, left: int) -> None:
        nonlocal due
        if due <= done <= left:
            extraction, due = progress.stage, 4 * due
            _learn_and_publish(storage, progress)
            progress.stage = extraction

    return learn


def sole_indexer(storage: Storage, progress: Progress) -> AbstractContextManager[None]:
    """Wait until nobody is indexing the library, and keep others from starting meanwhile."""
    return sole_holder(storage.root / "indexing.lock", progress, "indexing this library")
