"""Reading a `Dataset` from a tag CSV, or from the library's own photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from indexer.completion.reading import Reader, Taught
from indexer.evaluation.copies import without_copies
from indexer.evaluation.dataset import Dataset
from indexer.evaluation.labels import MOST_WORDS, read_labels
from indexer.evaluation.split import SHOOT_GROUPS, split
from indexer.features.groups import EMBEDDING
from indexer.photos.spreadsheet import format_tags
from indexer.pipeline.cache import dataset_library, features_for
from indexer.progress import Progress
from indexer.storage.storage import Storage
from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion.lexicon import Lexicon


def load(
    storage: Storage,
    file: Path | None,
    groups: Sequence[str],
    progress: Progress,
    workers: int | None = None,
) -> Dataset:
    """The CSV's photos or else the library's, described by the groups.

    A split that the CSV gives is taken as it is. One of our own keeps shoots whole, and copies of
    the test photos out of training.

    Features that the library lacks are computed once, and kept apart from the owner's photos.
    """
    if file is None:
        return _from_library(storage, groups, progress, workers)
    return _from_csv(storage, file, groups, progress, workers)


def _from_csv(
    storage: Storage, file: Path, groups: Sequence[str], progress: Progress, workers: int | None
) -> Dataset:
    labels = read_labels(file)
    cache = dataset_library(storage, file)
    # A split of our own rests on fixed groups, so that every method meets the same test photos.
    needed = list(dict.fromkeys([*groups, *(SHOOT_GROUPS if labels.test is None else ())]))
    photos, text, lexicon = PhotoSet({}, labels.tags), None, None
    names = [word[-1] for word in labels.words]
    if needed:
        features = features_for(cache, labels.paths, needed, progress, workers)
        ids, known = cache.files.photo_ids(), cache.photos.labels()
        days = known.days[np.searchsorted(known.ids, [ids[path] for path in labels.paths])]
        photos = PhotoSet(features, labels.tags, days=days)
        text, lexicon = _text(cache, names, progress)

    if labels.test is None:
        plain = replace(photos, features={group: photos.features[group] for group in SHOOT_GROUPS})
        progress.start("Finding shoots")
        train, test = split(plain)
    else:
        train, test = np.flatnonzero(~labels.test), np.flatnonzero(labels.test)
    vocabulary = Vocabulary(names, text, labels.parents)
    shown = [format_tags([word]) for word in labels.words]
    dataset = Dataset(str(file), photos, labels.paths, vocabulary, shown, train, test, lexicon)
    return without_copies(dataset.only(groups)) if labels.test is None else dataset.only(groups)


def _from_library(
    storage: Storage, groups: Sequence[str], progress: Progress, workers: int | None
) -> Dataset:
    store, own = storage.features, storage.groups()
    lacking = [group for group in groups if group not in own]
    taught, tree = Taught.read(storage), storage.tags.tree()
    ids, fingerprints = storage.photos.fingerprints(offline=not lacking)
    ready = np.all([store.has(group, ids, fingerprints) for group in own], axis=0)
    ready &= np.isin(ids, np.flatnonzero(taught.present))  # Indexing may be adding photos.
    ids, fingerprints = ids[ready], fingerprints[ready]
    tag_ids, uses = np.unique(taught.user[ids].indices, return_counts=True)
    tag_ids = np.sort(tag_ids[np.argsort(-uses, kind="stable")[:MOST_WORDS]])
    tags, rejected = (matrix[ids][:, tag_ids] for matrix in (taught.user, taught.rejected))
    features = {group: cast(np.ndarray, _StoredRows(store.array(group), ids)) for group in own}
    photos = PhotoSet(features, tags, rejected, taught.days[ids])

    progress.start("Finding shoots")
    train, test = split(photos, fingerprints)

    paths = list(map(storage.photos.paths(ids).__getitem__, ids.tolist()))
    words = [tree[tag_id] for tag_id in tag_ids.tolist()]
    names = [word.name for word in words]
    describer = storage
    if lacking:
        cache = dataset_library(storage, storage.root / "catalogue.sqlite")
        extra = features_for(cache, paths, lacking, progress, workers)
        photos = replace(photos, features=features | extra)
        describer = cache if EMBEDDING in lacking else storage
    text, lexicon = _text(describer, names, progress) if EMBEDDING in groups else (None, None)
    columns = {word.id: column for column, word in enumerate(words)}
    parents = np.array([columns.get(word.parent_id or 0, -1) for word in words])
    vocabulary = Vocabulary(names, text, parents)
    shown = [format_tags([word.path]) for word in words]
    dataset = Dataset(None, photos, paths, vocabulary, shown, train, test, lexicon, ids, tag_ids)
    return without_copies(dataset.only(groups))


@dataclass(frozen=True)
class _StoredRows:
    """Stands for `array[ids]`, but leaves the vectors on disk until some of them are asked for.

    So the only copy in memory is the one in a data set's `train` and `test`.
    """

    array: np.ndarray
    ids: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ids), self.array.shape[1]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return self.array[self.ids[rows]]


def _text(
    storage: Storage, names: Sequence[str], progress: Progress
) -> tuple[np.ndarray | None, Lexicon | None]:
    """The names' text vectors and the lexicon, if the library uses the embedding."""
    reader = Reader(storage, progress)
    return reader.words.encode(names, progress) if reader.words else None, reader.lexicon
