"""Reading a `Dataset` from a tag CSV, or from the library's own photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from indexer.completion.reading import LibraryReader
from indexer.evaluation.dataset import Dataset
from indexer.evaluation.label_file import MAX_WORDS, read_label_file
from indexer.evaluation.split import SHOOT_GROUPS, split, without_copies
from indexer.features.groups import EMBEDDING
from indexer.pipeline.cache import dataset_library, features_for
from indexer.pipeline.run import sole_indexer
from indexer.progress import Progress
from indexer.storage.storage import Storage
from indexer.tagging.completion.training_set import TrainingSet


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
        data, cache = read_label_file(file), self._cache(file)
        source, paths, has_split = data.source, list(data.paths.values()), len(data.test_rows) > 0
        # A split of our own rests on fixed groups, so that every method meets the same test photos.
        if needed := list(dict.fromkeys([*groups, *(() if has_split else SHOOT_GROUPS)])):
            features = features_for(cache, paths, needed, self.progress, self.workers)
            reader, ids = LibraryReader(cache, self.progress), cache.files.photo_ids()
            cached = replace(reader.read().photos, features={})
            photos = cached.take(np.array([ids[path] for path in paths]))
            photos = replace(photos, features=features, tags=source.photos.tags, rejected=None)
            source = self._with_text(replace(source, photos=photos), reader)
        if source.lexicon:  # A word that no photo has yet is matched by its text.
            source = replace(source, starter=frozenset(data.columns.tolist()))
        data = replace(data, source=source)
        if has_split:
            return data
        self.progress.start("Finding shoots")
        priorities = np.random.default_rng(0).random(len(paths))
        return without_copies(split(data, SHOOT_GROUPS, priorities).only(groups))

    def _from_library(self, groups: Sequence[str]) -> Dataset:
        storage, progress = self.storage, self.progress
        with sole_indexer(storage, progress):
            own, source = storage.groups(), LibraryReader(storage, progress).read()
            same_model = self.model in (None, storage.settings.model)
            lacking = [g for g in groups if g not in own or (g == EMBEDDING and not same_model)]
            ids, fingerprints = storage.photos.fingerprints(offline=not lacking)
        rows, at, _ = np.intersect1d(ids, source.rows, return_indices=True)
        source = replace(source.hiding(np.setdiff1d(source.rows, rows)), rows=rows)
        commonest = np.argsort(-source.counts, kind="stable")[:MAX_WORDS]
        columns = np.sort(commonest[source.counts[commonest] > 0])
        data = Dataset(None, source, columns, storage.photos.paths(rows), rows, rows[:0])
        progress.start("Finding shoots")
        data = split(data, own, fingerprints[at])
        if EMBEDDING not in groups:
            source = self._with_text(source, None)
        if lacking:
            cache = self._cache(storage.root / "catalogue.sqlite")
            paths, features = [data.paths[row] for row in rows], dict(source.photos.features)
            computed = features_for(cache, paths, lacking, progress, self.workers)
            for group, values in computed.items():
                features[group] = np.zeros((len(source.photos), values.shape[1]), values.dtype)
                features[group][rows] = values
            source = replace(source, photos=replace(source.photos, features=features))
            if EMBEDDING in lacking:
                source = self._with_text(source, LibraryReader(cache, progress))
        return without_copies(replace(data, source=source).only(groups))

    def _with_text(self, source: TrainingSet, reader: LibraryReader | None) -> TrainingSet:
        """Give the tags the text vectors of the reader's model, or none if it has no model."""
        if not (reader and reader.words):
            plain = replace(source.vocabulary, text=None)
            return replace(source, vocabulary=plain, lexicon=None, starter=frozenset())
        text = reader.words.encode(source.vocabulary.names, self.progress)
        return replace(
            source, vocabulary=replace(source.vocabulary, text=text), lexicon=reader.lexicon
        )

    def _cache(self, file: Path) -> Storage:
        cache = dataset_library(self.storage, file)
        if self.model:
            cache.settings.model = self.model
        return cache
