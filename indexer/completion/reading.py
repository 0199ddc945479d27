"""Reading a library as a training set: a photo's id is its row, and a tag's id its column."""

import zlib

import numpy as np
from scipy.sparse import csr_array

from indexer.completion import checkpoint
from indexer.completion.faces import FaceReader
from indexer.completion.words import TextVectors, lexicon, listed_kinds, starter_words
from indexer.photos.places import is_place_name, place_at
from indexer.progress import Progress
from indexer.storage.photos import Labels
from indexer.storage.storage import Storage
from indexer.storage.tags import TagTree
from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion.context import context_groups
from indexer.tagging.completion.stamps import digest, padded
from indexer.tagging.completion.training_set import TrainingSet, only_rows, rows_of
from indexer.tagging.kinds import Kind

_EPOCH = 719_163
"""1 January 1970, as `date.toordinal` counts."""


class LabelReader:
    """Keeps all photos' `details`, `user` tags and `rejected` tags, by id, up to date."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._revision: int | None = None
        self.details = np.zeros((0, 4))
        self.user = self.rejected = csr_array((0, 0), dtype=np.float32)

    def read(self) -> TagTree:
        """Catch up with the catalogue, and return a tree that has all the tags that were read."""
        photos, revision = self._storage.photos, self._storage.revision()
        ids = None if self._revision is None else photos.inputs_changed_since(self._revision)
        if ids is None or len(ids):
            labels = photos.labels(ids)
            self._replace(labels.ids if ids is None else ids, labels)
        self._revision = revision
        return self._storage.tags.tree()

    def _replace(self, ids: np.ndarray, labels: Labels) -> None:
        """Take in those photos' labels. Any of them that has none is gone."""
        n = max(len(self.details), ids.max(initial=-1) + 1)
        self.details = padded(self.details, n)
        self.details[ids] = 0
        self.details[labels.ids] = labels.details
        shape, kept = (n, self._storage.tags.tree().size), ~np.isin(np.arange(n), ids)

        def merged(old: csr_array, columns: np.ndarray, starts: np.ndarray) -> csr_array:
            rows = labels.ids.repeat(np.diff(starts))
            new = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
            return _resized(old, shape, kept) + new

        self.user = merged(self.user, *labels.user)
        self.rejected = merged(self.rejected, *labels.rejected)


class LibraryReader:
    """Reads a library any number of times. After the first, it reads only what has changed."""

    def __init__(self, storage: Storage, progress: Progress | None = None) -> None:
        self._storage, self._progress = storage, progress
        self.lexicon = self.words = None
        if model := storage.model(progress):
            self.lexicon = lexicon(model, progress)
            self.words = TextVectors(model, storage.root / "learning" / "words.npz")
        self._labels, self._faces = LabelReader(storage), FaceReader(storage)
        self._named: tuple[TagTree, Vocabulary] | None = None

    def read(self, only: int | None = None) -> TrainingSet:
        """Return the photos whose features are all there, with the owner's present decisions.

        If `only` one tag will be learnt, no other tag's name waits for the text model.
        """
        storage, labels = self._storage, self._labels
        tree = labels.read()
        store, groups = storage.features, storage.groups()
        features = {group: store.array(group) for group in groups}
        n = min(len(values) for values in features.values())
        hours, degrees, folders = np.split(padded(labels.details, n), [1, 3], axis=1)
        ready = np.all([folders[:, 0] != 0, *(store.has(g, np.arange(n)) for g in groups)], axis=0)
        hours = np.where(ready, hours[:, 0], np.nan)
        user, rejected = (
            _resized(m, (n, tree.size), ready) for m in (labels.user, labels.rejected)
        )
        photos = PhotoSet(
            {group: values[:n] for group, values in features.items()},
            user,
            rejected,
            np.nan_to_num(hours // 24 + _EPOCH, nan=-1).astype(np.int64),
            context_groups(hours, degrees * ready[:, None], folders[:, 0] * ready),
        )
        words = starter_words(storage.settings.starter) if self.words and only is None else []
        starter = [tag.id for word in words if (tag := tree.find((word,)))]
        salt = zlib.crc32(checkpoint.basis(storage).encode())
        needed = list(tree) if only is None else list(tree[only].lineage)
        return TrainingSet(
            photos,
            np.flatnonzero(ready),
            self._vocabulary(tree, needed),
            self.lexicon,
            digest(store.fingerprints(groups[0])[:n], salt),
            starter=frozenset(starter if only is None else [only]),
            listed=self._listed(tree, needed, user, degrees),
            people=frozenset(tag.id for tag in tree.values() if tag.person),
            kinds={tag.id: tag.chosen_kind for tag in tree.values() if tag.chosen_kind},
            spreading={
                t.id: t.chosen_spreading for t in tree.values() if t.chosen_spreading is not None
            },
            faces=self._faces.read(),
        )

    def _vocabulary(self, tree: TagTree, needed: list[int]) -> Vocabulary:
        """Return the tree's tags. A word that is not `needed` may have a vector of zeros."""
        if self._named is None or self._named[0] is not tree:
            names, parents, text = [""] * tree.size, np.full(tree.size, -1), None
            if self.lexicon:
                text = np.zeros((tree.size, len(self.lexicon.centre)), np.float32)
            for tag in tree.values():
                names[tag.id], parents[tag.id] = tag.name, tag.parent_id or -1
            self._named = tree, Vocabulary(names, text, parents)
        vocabulary = self._named[1]
        if self.words and vocabulary.text is not None:
            names = [tree[each].name for each in needed]
            vocabulary.text[needed] = self.words.encode(names, self._progress)
        return vocabulary

    def _listed(
        self, tree: TagTree, needed: list[int], user: csr_array, degrees: np.ndarray
    ) -> dict[str, Kind]:
        """Return the built-in words' kinds, and the `needed` tags that the gazetteer finds.

        Those name the place where their first photo was taken or, with no text model, any city.
        """
        wanted = {tree[each].name.lower() for each in needed}
        tags = [tag for tag in tree.values() if tag.name.lower() in wanted]
        places = [] if self.words else [tag.name for tag in tags if is_place_name(tag.name)]
        located = only_rows(user, ~np.isnan(degrees[:, 0])).tocsc()
        for tag in tags:
            if len(rows := rows_of(located, tag.id)):
                names = place_at(*degrees[rows[0]])
                places += [name for name in names if name.lower() == tag.name.lower()]
        return dict.fromkeys(map(str.lower, places), Kind.PLACE) | listed_kinds()


def _resized(matrix: csr_array, shape: tuple[int, int], kept: np.ndarray) -> csr_array:
    matrix = matrix.copy()
    matrix.resize(shape)
    return only_rows(matrix, kept)
