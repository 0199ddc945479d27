"""Held-out photos as a throwaway library, so that the real search can be asked about them.

Its photos have no names, folders, captions or dates: any of those could give a hidden tag away.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import csr_array

from indexer.completion.advisor import Advisor
from indexer.evaluation.search.finder import OpenSearch, Source
from indexer.photos.facts import Details, Facts
from indexer.photos.scan import Found
from indexer.photos.tagnames import TagPath
from indexer.storage.files import Reading
from indexer.storage.intake import Entry
from indexer.storage.storage import Storage
from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion import selection
from indexer.tagging.completion.tagger import Completion


def lineages(vocabulary: Vocabulary) -> list[list[int]]:
    """For each column, the columns from its root down to itself."""
    found = []
    for column in range(len(vocabulary.names)):
        lineage = [column]
        while vocabulary.parents is not None and vocabulary.parents[lineage[0]] >= 0:
            lineage.insert(0, int(vocabulary.parents[lineage[0]]))
        found.append(lineage)
    return found


class HeldOut:
    """n photos with only their given tags, completed by a tagger that has never seen them."""

    def __init__(
        self, storage: Storage, tagger: Completion, photos: PhotoSet, open_search: OpenSearch
    ) -> None:
        vocabulary = tagger.lesson_.vocabulary
        self._paths = [tuple(vocabulary.names[c] for c in each) for each in lineages(vocabulary)]
        by_path = storage.tags.ensure(self._paths)
        tag_ids = np.array([by_path[path] for path in self._paths])
        # Search breaks ties by id, and a benchmark's rows are often sorted by subject.
        self._rows = np.random.default_rng(0).permutation(len(photos))
        storage.intake().store(list(_entries(photos.tags[self._rows], self._paths)))
        self._ids = storage.photos.fingerprints()[0]

        scores = tagger.score(photos)[self._rows]
        unruled = np.where(photos.tags[self._rows].toarray(), -1, scores)
        kept = selection.best(unruled, tagger.lesson_.counts > 0)
        storage.suggestions.replace(
            (photo_id, tag_ids[best], values[best])
            for photo_id, values, best in zip(self._ids, scores, kept, strict=True)
        )
        self._finder = open_search(storage, _Scored(storage, self._ids, tag_ids, scores))

    def find(
        self, columns: Sequence[int], least: float | None = None, source: Source | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows and scores of the photos that a search for all those tags finds, best first."""
        ids, scores = self._finder.find([self._paths[c] for c in columns], least, source)
        return self._rows[np.searchsorted(self._ids, ids)], scores


@contextmanager
def held_out(
    tagger: Completion, photos: PhotoSet, cut: float, open_search: OpenSearch
) -> Iterator[HeldOut]:
    with TemporaryDirectory(prefix="tagfill-") as folder:
        storage = Storage(Path(folder))
        with closing(storage.catalogue.connection):
            storage.settings.cut = cut
            yield HeldOut(storage, tagger, photos, open_search)


class _Scored(Advisor):
    """Gives search the doubtful end of each ranking from scores that are already there."""

    def __init__(
        self, storage: Storage, ids: np.ndarray, tag_ids: np.ndarray, scores: np.ndarray
    ) -> None:
        super().__init__(storage)
        self._ids = ids
        self._scores = dict(zip(tag_ids.tolist(), scores.T, strict=True))

    def ranking(self, tag_id: int) -> tuple[np.ndarray, np.ndarray]:
        return self._ids, self._scores[tag_id]


def _entries(given: csr_array, paths: list[TagPath]) -> Iterator[Entry]:
    for number, columns in enumerate(np.split(given.indices, given.indptr[1:-1]), 1):
        keywords = {"file": tuple(paths[column] for column in columns)}
        facts = Facts(number, Details("JPEG", 1, 1), keywords)
        yield Entry(Reading(Found(f"{number}.jpg", (), ""), facts))
