"""Who the faces in a library are, worked out on demand from the owner's latest decisions."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csc_array

from indexer.completion.faces import FaceReader
from indexer.completion.reading import LabelReader
from indexer.errors import NotFoundError
from indexer.storage.storage import Storage
from indexer.tagging.completion.stamps import padded
from indexer.tagging.completion.training_set import rows_of
from indexer.tagging.people.examples import Examples
from indexer.tagging.people.faces import FaceSet
from indexer.tagging.people.naming import Person, name_faces
from indexer.tagging.people.roster import Roster

PER_PHOTO = 256
"""A face's id is its photo's id times this, plus its place from the left."""
_TYPICAL = 3
"""How many of a group's faces are checked to see whether it is someone known."""
_CHUNK = 100


@dataclass(frozen=True)
class FaceIndex:
    """The library's faces and people at one moment. Faces go by their index in `faces`."""

    faces: FaceSet
    given: csc_array
    """(photos, tags) the user tags, by id."""
    people: Sequence[Person]
    examples: dict[int, Examples]
    grouped: tuple[np.ndarray, np.ndarray]
    """Faces in the order of their groups, the most typical first, and each one's group."""

    @cached_property
    def ids(self) -> np.ndarray:
        """(f,) each face's id, or 0 if it is in none of the library's photos."""
        ids = np.zeros(len(self.faces.vectors), int)
        indices, rows = self.faces.of(np.arange(len(self.faces.counts)))
        ids[indices] = rows * PER_PHOTO + indices - self.faces.first[rows]
        return ids

    def indices(self, ids: Sequence[int]) -> np.ndarray:
        rows, places = np.divmod(np.array(ids, int), PER_PHOTO)
        counts = self.faces.counts
        if ((rows < 0) | (rows >= len(counts))).any() or (places >= counts[rows]).any():
            raise NotFoundError("There is no such face.")
        return self.faces.first[rows] + places

    def names(self, indices: np.ndarray) -> list[tuple[int, float]]:
        """Return each face's likeliest tag and its confidence, which is 1 for a mark, or zeros."""
        names = name_faces(self.faces, np.unique(self.ids[indices] // PER_PHOTO), self.people)
        faces, _, tags, confidences = (each[names.confidences.argsort()] for each in names)
        pairs = zip(tags.tolist(), np.minimum(confidences, 0.999).tolist(), strict=True)
        best = dict(zip(faces.tolist(), pairs, strict=True))
        return [
            (mark, 1.0) if mark else best.get(index, (0, 0.0))
            for index, mark in zip(
                indices.tolist(), self.faces.marked[indices].tolist(), strict=True
            )
        ]

    def cover(self, tag_id: int) -> tuple[int | None, bool]:
        """Return the id of a person's most typical face, and whether it is surely theirs."""
        examples = self.examples[tag_id]
        if not (looks := examples.own or examples.guesses):
            return None, False
        faces = looks[0].faces
        typical = faces[(self.faces.vectors[faces] @ looks[0].vector).argmax()]
        return int(self.ids[typical]), bool(examples.own)

    def shows_faces(self, tag_id: int) -> bool:
        """Return whether most of the photos that the owner gave a tag have a face."""
        rows = rows_of(self.given, tag_id) if tag_id < self.given.shape[1] else self.ids[:0]
        return self.faces.in_most(rows)

    def group_of(self, index: int) -> np.ndarray:
        """Return the unmarked faces in the same group as this one."""
        members, labels = self._unmarked
        return members[np.isin(labels, labels[members == index])]

    def unnamed_groups(self, cut: float, *, hidden: bool) -> Iterator[np.ndarray]:
        """Yield the groups that are nobody known and are in two photos or more, largest first."""
        members, labels = self._unmarked
        sizes = np.bincount(labels)
        is_hidden = 2 * np.bincount(labels, self.faces.hidden[members]) > sizes
        ends, order = sizes.cumsum(), np.argsort(-sizes, kind="stable")
        order = order[(sizes[order] > 1) & (is_hidden[order] == hidden)]
        for start, stop in pairwise([*range(0, len(order), _CHUNK), len(order)]):
            groups = [members[ends[each] - sizes[each] : ends[each]] for each in order[start:stop]]
            names = iter(self.names(np.concatenate([group[:_TYPICAL] for group in groups])))
            for group in groups:
                known = [next(names)[1] >= cut for _ in group[:_TYPICAL]]
                if 2 * sum(known) <= len(known) and np.ptp(self.ids[group] // PER_PHOTO):
                    yield group

    @cached_property
    def _unmarked(self) -> tuple[np.ndarray, np.ndarray]:
        members, labels = self.grouped
        unmarked = (self.ids > 0) & (self.faces.marked == 0)
        kept = padded(unmarked, members.max(initial=0) + 1)[members]
        return members[kept], labels[kept]


class LivePeople:
    """Long-lived and thread-safe."""

    def __init__(self, storage: Storage) -> None:
        self._storage, self._lock = storage, threading.Lock()
        self._labels, self._faces = LabelReader(storage), FaceReader(storage)
        self._roster = Roster()
        self._last: tuple[tuple, FaceIndex] | None = None

    def read(self) -> FaceIndex:
        storage, roster = self._storage, self._roster
        with self._lock:
            stamps = storage.faces.stamp(), storage.faces.groups_stamp()
            state = storage.revision(), storage.catalogue.counter("tags"), stamps
            if self._last is None or self._last[0] != state:
                faces, tree = self._faces.read(), self._labels.read()
                user, rejected = self._labels.user, self._labels.rejected
                counts = np.bincount(user.indices, minlength=tree.size).tolist()
                people = [tag.id for tag in tree.values() if counts[tag.id] and tag.is_person]
                parents = [p for p in people if any(counts[tag.id] for tag in tree.children(p))]
                roster.fit(faces, people, given := user.tocsc(), rejected.tocsc(), parents)
                groups = storage.faces.groups()
                index = FaceIndex(faces, given, roster.people, roster.examples, groups)
                self._last = state, index
            return self._last[1]
