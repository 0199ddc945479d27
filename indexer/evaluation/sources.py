"""Reading a `Dataset` from a tag CSV, or from the library's own photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from indexer.completion.reading import LibraryReader
from indexer.evaluation.dataset import Dataset
from indexer.evaluation.label_file import MOST_WORDS, read_label_file
from indexer.evaluation.split import SHOOT_GROUPS, split, without_copies
from indexer.features.groups import EMBEDDING
from indexer.photos.spreadsheet import format_tags
from indexer.pipeline.cache import dataset_library, features_for
from indexer.pipeline.run import sole_indexer
from indexer.progress import Progress
from indexer.storage.storage import Storage
from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion.lexicon import Lexicon


@dataclass(frozen=True)
class DatasetReader:
    """Reads data sets. Features that the library lacks are computed once, and kept apart."""

    storage: Storage
    progress: Progress
    workers: int | None = None
    model: str | None = None
    """An embedding model to use in place of the library's."""

    def read(self, file: str | None, groups: Sequence[str]) -> Dataset:
        """Return the CSV's photos or else the library's, described by the feature groups.

        A split that the CSV gives is taken as it is. One of our own keeps shoots whole, and copies
        of the test photos out of training.
        """
        return self._from_library(groups) if file is None else self._from_csv(Path(file), groups)

    def _from_csv(self, file: Path, groups: Sequence[str]) -> Dataset:
        labels, cache = read_label_file(file), self._cache(file)
        # A split of our own rests on fixed groups, so that every method meets the same test photos.
        needed = list(dict.fromkeys([*groups, *(SHOOT_GROUPS if labels.test is None else ())]))
        photos, text, lexicon = PhotoSet({}, labels.tags), None, None
        names = [word[-1] for word in labels.words]
        if needed:
            features = features_for(cache, labels.paths, needed, self.progress, self.workers)
            ids = cache.files.photo_ids()
            days = LibraryReader(cache).read().days[[ids[path] for path in labels.paths]]
            photos = PhotoSet(features, labels.tags, days=days)
            text, lexicon = _text(cache, names, self.progress)

        if labels.test is None:
            self.progress.start("Finding shoots")
            plain = {group: photos.features[group] for group in SHOOT_GROUPS}
            train, test = split(replace(photos, features=plain))
        else:
            train, test = np.flatnonzero(~labels.test), np.flatnonzero(labels.test)
        vocabulary = Vocabulary(names, text, labels.parents)
        words = [format_tags([word]) for word in labels.words]
        data = Dataset(str(file), photos, labels.paths, vocabulary, words, train, test, lexicon)
        return without_copies(data.only(groups)) if labels.test is None else data.only(groups)

    def _from_library(self, groups: Sequence[str]) -> Dataset:
        storage, progress = self.storage, self.progress
        store, own = storage.features, storage.groups()
        same_model = self.model in (None, storage.settings.model)
        lacking = [g for g in groups if g not in own or (g == EMBEDDING and not same_model)]
        with sole_indexer(storage, progress):
            taught, tree = LibraryReader(storage, progress).read(), storage.tags.tree()
            ids, fingerprints = storage.photos.fingerprints(offline=not lacking)
            ready = np.all([store.has(group, ids, fingerprints) for group in own], axis=0)
        ids, fingerprints = ids[ready], fingerprints[ready]
        tag_ids, uses = np.unique(taught.photos.tags[ids].indices, return_counts=True)
        tag_ids = np.sort(tag_ids[np.argsort(-uses, kind="stable")[:MOST_WORDS]])
        tags, rejected = (
            matrix[ids][:, tag_ids] for matrix in (taught.photos.tags, taught.rejections.tocsr())
        )
        features = {group: cast(np.ndarray, _StoredRows(store.array(group), ids)) for group in own}
        photos = PhotoSet(features, tags, rejected, taught.days[ids])

        progress.start("Finding shoots")
        train, test = split(photos, fingerprints)

        paths = list(map(storage.photos.paths(ids).__getitem__, ids.tolist()))
        used = [tree[tag_id] for tag_id in tag_ids.tolist()]
        names = [tag.name for tag in used]
        describer = storage
        if lacking:
            cache = self._cache(storage.root / "catalogue.sqlite")
            extra = features_for(cache, paths, lacking, progress, self.workers)
            photos = replace(photos, features=features | extra)
            describer = cache if EMBEDDING in lacking else storage
        text, lexicon = _text(describer, names, progress) if EMBEDDING in groups else (None, None)
        columns = {tag.id: column for column, tag in enumerate(used)}
        parents = np.array([columns.get(tag.parent_id or 0, -1) for tag in used])
        vocabulary = Vocabulary(names, text, parents)
        words = [format_tags([tag.path]) for tag in used]
        data = Dataset(None, photos, paths, vocabulary, words, train, test, lexicon, ids, tag_ids)
        return without_copies(data.only(groups))

    def _cache(self, file: Path) -> Storage:
        cache = dataset_library(self.storage, file)
        if self.model:
            cache.settings.model = self.model
        return cache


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
    """Return the names' text vectors and the lexicon, if the library uses the embedding."""
    reader = LibraryReader(storage, progress)
    return reader.words.encode(names, progress) if reader.words else None, reader.lexicon
