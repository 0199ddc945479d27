"""Tagged data sets as real libraries, which are learnt, searched and exported like any other."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from indexer.completion.reading import LibraryReader
from indexer.features.groups import EMBEDDING, resolve
from indexer.photos.spreadsheet import format_tags, write_csv
from indexer.photos.tag_csv import CsvRow, read_tag_csv
from indexer.pipeline.cache import dataset_library, features_for
from indexer.pipeline.importing import Importer
from indexer.progress import Progress
from indexer.search.searcher import Searcher
from indexer.search.syntax import quote
from indexer.storage.storage import Storage


class DataSet:
    """A data set's photos, the tags that may be taught, and the truth about some of them."""

    def __init__(
        self, storage: Storage, file: Path, taught: list[CsvRow], truth: list[CsvRow]
    ) -> None:
        self.taught, self.truth = taught, truth
        self.cache = dataset_library(storage, file)
        paths = list(dict.fromkeys(row.path for row in taught + truth))
        features_for(self.cache, paths, resolve("default"), Progress())
        self.ids = np.array(list(map(self.cache.files.photo_ids().get, (r.path for r in truth))))

    @contextmanager
    def storage(self, rows: Sequence[CsvRow]) -> Iterator[Storage]:
        """Yield a new library of all the photos, with those tags."""
        reader = LibraryReader(self.cache)
        if reader.words:
            reader.words.encode([tag[-1] for row in rows for tag in row.tags])
        with tempfile.TemporaryDirectory() as folder:
            left_out = shutil.ignore_patterns("thumbnails")
            storage = Storage(
                shutil.copytree(self.cache.root, Path(folder, "library"), ignore=left_out)
            )
            with Path(folder, "tags.csv").open("w", encoding="utf-8", newline="") as stream:
                write_csv(stream, ("path", "tags"), ([r.path, format_tags(r.tags)] for r in rows))
            if rows:
                Importer(storage, Progress(), Path(stream.name)).store()
            yield storage

    def shows(self, words: Sequence[str]) -> np.ndarray:
        return np.array([[(word,) in row.tags for word in words] for row in self.truth], float)

    def search(
        self, storage: Storage, words: Sequence[str], min_confidence: float | None
    ) -> np.ndarray:
        """Return (n, words) each photo's place from the end of the results, 0 if not found."""
        searcher, places = (
            Searcher(storage),
            np.zeros((max(storage.files.photo_ids().values()) + 1, len(words))),
        )
        for column, word in enumerate(words):
            found = searcher.search(quote(word), min_confidence=min_confidence).ids
            places[found, column] = np.arange(len(found), 0, -1)
        return places[self.ids]

    def export(self, storage: Storage, words: Sequence[str]) -> np.ndarray:
        """Return (n, words) the machine tags' confidences, or 0 where none is stored."""
        tree, rows = storage.tags.tree(), []
        for photo in storage.photos.many(self.ids):
            machine = {tree[tag].name: confidence for tag, confidence in photo.machine.items()}
            rows.append([machine.get(word, 0) for word in words])
        return np.array(rows)

    def text_match(self, words: Sequence[str]) -> np.ndarray:
        encoder = LibraryReader(self.cache).words
        assert encoder
        return self.cache.features.array(EMBEDDING)[self.ids] @ encoder.encode(words).T

    def vocabulary(self) -> list[str]:
        return sorted({tag[0] for row in self.taught + self.truth for tag in row.tags})


def corel5k(storage: Storage, data: Path, truth: str = "test") -> DataSet:
    rows = read_tag_csv(file := data / "corel5k" / "labels.csv")
    return DataSet(storage, file, *([r for r in rows if r.split == s] for s in ("train", truth)))


def mirflickr(storage: Storage, data: Path) -> DataSet:
    file = data / "flickr" / "user_tags.csv"
    return DataSet(storage, file, read_tag_csv(file), read_tag_csv(file.with_name("truth.csv")))
