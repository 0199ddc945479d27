"""Answers about one tag at a time, worked out on demand from the owner's latest decisions."""

import threading

import numpy as np

from indexer.completion import checkpoint
from indexer.completion.questions import Stretch, doubtful_photos, doubtful_stretches
from indexer.completion.reading import LibraryReader
from indexer.completion.topics import Topic, topics
from indexer.errors import NotFoundError
from indexer.storage.storage import Storage
from indexer.tagging.completion.completer import TagCompleter
from indexer.tagging.completion.evidence.base import Explanation
from indexer.tagging.completion.selection import LIKELY
from indexer.tagging.completion.training_set import rows_of
from indexer.tagging.kinds import Kind

_MIN_OWN = 0.9995
_WITHHELD = 0.001
"""Scales the confidences of a tag that does not spread, which then only order photos."""


class LiveScores:
    """Long-lived and thread-safe. It works, less well, before anything has been learnt."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._lock = threading.Lock()
        self._basis = self._model_stamp = ""
        self._reader: LibraryReader | None = None
        self._completer: TagCompleter | None = None
        self._topics: list[Topic] | None = None

    def ranking(self, tag_id: int) -> tuple[np.ndarray, np.ndarray]:
        """Return every photo's id, and the confidence that the tag is true of it.

        That is all but 1 for a user tag, and highest where it is clearest. It is 0 for a rejected
        tag, and all but 0 on other photos if the tag does not spread. A starter word stays under
        `LIKELY`, from which photos store it: only indexing lets it compete with the words near it.
        """
        with self._lock:
            if (completer := self._fit(tag_id := self._storage.tags.get(tag_id).id)) is None:
                return np.zeros(0, np.int64), np.zeros(0, np.float32)
            data = completer.data
            confidences = _unruled(completer, tag_id)
            own = rows_of(data.examples, tag_id)
            ceiling = 1 if len(own) else LIKELY
            confidences *= ceiling if completer.spreads_[tag_id] else _WITHHELD
            clearness = completer.if_spread(own, np.array([tag_id]))[:, 0]
            own = own[np.argsort(-clearness, kind="stable")]
            confidences[own] = np.linspace(1, _MIN_OWN, len(own))
            return data.rows, confidences[data.rows]

    def questions(self, tag_id: int, limit: int) -> list[tuple[int, float]]:
        """Return the ids and confidences of the photos that are most worth asking about."""
        with self._lock:
            if (completer := self._fit(tag_id := self._storage.tags.get(tag_id).id)) is None:
                return []
            confidences, cut = _unruled(completer, tag_id), self._storage.settings.cut
            ids = doubtful_photos(confidences, completer.space, cut, limit)
            return list(zip(ids.tolist(), confidences[ids].tolist(), strict=True))

    def stretches(self, tag_id: int, limit: int) -> list[Stretch]:
        """Return the stretches of time most worth asking about, for a place or an occasion."""
        with self._lock:
            completer = self._fit(tag_id := self._storage.tags.get(tag_id).id)
            if completer is None or completer.kinds_[tag_id] not in (Kind.PLACE, Kind.OCCASION):
                return []
            hours = completer.data.photos.context["time"][:, 0]
            return doubtful_stretches(_unruled(completer, tag_id), hours, limit)

    def explain(self, photo_id: int, tag_id: int) -> Explanation:
        """Return why the photo has the tag. The explanation's rows and columns are ids."""
        with self._lock:
            completer = self._fit(tag_id := self._storage.tags.get(tag_id).id)
            if completer is None or photo_id not in completer.data.rows:
                raise NotFoundError("This photo has not been looked at yet.")
            return completer.explain(photo_id, tag_id)

    def topics(self) -> list[Topic]:
        """Return groups of tags that go together, largest first, each with its typical photos."""
        with self._lock:
            self._forget_if_stale()
            known = self._topics
        if known is None:
            known = topics(self._storage)
            self._topics = known if checkpoint.Checkpoint.load(self._storage).inputs else None
        return known

    def _fit(self, tag_id: int) -> TagCompleter | None:
        """Return a completer that knows this tag as it is now, or None if no photo is described."""
        storage = self._storage
        if not len(storage.features.fingerprints(storage.groups()[0])):
            return None  # Nor, perhaps, is there a model to read words with.
        self._forget_if_stale()
        self._completer = self._completer or TagCompleter(checkpoint.load_model(storage))
        self._reader = self._reader or LibraryReader(storage)
        data = self._reader.read(only=tag_id)
        return self._completer.partial_fit(data, np.array([tag_id])) if len(data.rows) else None

    def _forget_if_stale(self) -> None:
        basis, stamp = checkpoint.basis(self._storage), checkpoint.model_stamp(self._storage)
        if basis != self._basis:
            self._reader = None
        if (basis, stamp) != (self._basis, self._model_stamp):
            self._basis, self._model_stamp, self._completer, self._topics = basis, stamp, None, None


def _unruled(completer: TagCompleter, tag_id: int) -> np.ndarray:
    """Return by photo id the confidences if the tag spread, with 0 where the owner has ruled."""
    data = completer.data
    confidences = np.zeros(len(data.photos), np.float32)
    confidences[data.rows] = completer.if_spread(data.rows, np.array([tag_id]))[:, 0]
    confidences[rows_of(data.examples, tag_id)] = 0
    confidences[data.rejections[:, [tag_id, *data.ancestors(tag_id)]].indices] = 0
    return confidences
