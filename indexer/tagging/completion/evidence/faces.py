"""People, from the faces in a photo. `indexer.tagging.people` has the method."""

from typing import ClassVar

import numpy as np
from scipy.special import logit

from indexer.tagging.completion.combination import Measures, Terms
from indexer.tagging.completion.evidence.base import Batch, Evidence, Explanation, Tick
from indexer.tagging.completion.space import Space
from indexer.tagging.completion.stamps import Stamps
from indexer.tagging.completion.training_set import TrainingSet, rows_of, spaced
from indexer.tagging.kinds import Kind
from indexer.tagging.people.examples import Examples, covered
from indexer.tagging.people.naming import name_faces
from indexer.tagging.people.roster import Roster

_JUDGED_FROM = 24
_MIN_CONFIDENCE = 1e-9


class Faces(Evidence):
    kinds = frozenset([Kind.PERSON])
    labels: ClassVar = {"face": "A face in it"}

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self._roster = Roster()

    def fit(self, columns: np.ndarray, tick: Tick | None) -> Measures:
        """Measure in what share of each tag's photos one person's face recurs."""
        self._faces = self.data.faces
        return {"face recurs": np.array([self._recurrence(column) for column in columns.tolist()])}

    def assign(self, kinds: np.ndarray, columns: np.ndarray) -> None:
        """Everyone is learnt, whoever is asked about, since a face can be only one of them."""
        data, self._columns = self.data, columns
        if len(columns):
            tags = np.flatnonzero((kinds == Kind.PERSON) & (data.counts > 0)).tolist()
            parents = () if data.vocabulary.parents is None else data.vocabulary.parents.tolist()
            self._roster.fit(self._faces, tags, data.examples, data.rejections, parents)

    def terms(self, batch: Batch, columns: np.ndarray) -> Terms:
        names = name_faces(self._faces, batch.rows, self._roster.people, columns)
        confidences = np.full((len(batch.rows), len(columns)), _MIN_CONFIDENCE)
        order = np.argsort(columns)
        cells = names.places, order[np.searchsorted(columns[order], names.tags)]
        np.maximum.at(confidences, cells, np.minimum(names.confidences, 0.9999))
        floor = np.full(confidences.shape, logit(_MIN_CONFIDENCE))
        return {"face": logit(confidences) - floor, "floor": floor}

    def explain(self, batch: Batch, column: int, why: Explanation) -> None:
        names = name_faces(self._faces, batch.rows, self._roster.people, np.array([column]))
        if len(names.faces):
            examples = self._roster.examples[column]
            taught = [look.faces for look in [*examples.own, *examples.guesses]]
            rows = np.setdiff1d(rows_of(self.data.examples, column), batch.rows)
            indices, places = self._faces.of(rows)
            own, vectors = (
                np.isin(indices, np.concatenate([indices[:0], *taught])),
                self._faces.vectors,
            )
            likeness = vectors[indices[own]] @ vectors[names.faces[names.confidences.argmax()]]
            why.neighbours += rows[places[own][np.argsort(-likeness)]].tolist()
            why.reasons.append("One of its faces is like a face in the photos that you tagged.")

    def stamps(self) -> Stamps:
        faces, rows = self._faces, np.zeros(len(self.data.photos), np.uint64)
        indices, places = faces.of(np.arange(len(rows)))
        np.add.at(rows, places, faces.stamps(indices))
        columns = np.zeros(self.data.width, np.uint64)
        columns[self._columns] = self._roster.stamp % 2**64
        return Stamps(rows, columns)

    def _recurrence(self, column: int) -> float:
        data = self.data
        listed = data.listed.get(data.vocabulary.names[column].lower())
        if listed not in (None, Kind.PERSON, Kind.PLACE):
            return 0
        rows = judged_rows(data, column)
        if len(rows) < 2 or not self._faces.in_most(rows):
            return 0
        examples = Examples.of(self._faces, rows, column)
        most = max(len(covered(examples.own)), len(covered(examples.looks[:1])))
        return most / len(rows) if most > 1 else 0


def judged_rows(data: TrainingSet, column: int) -> np.ndarray:
    """Return the few of a tag's photos that show whether one face recurs in them."""
    return spaced(np.sort(rows_of(data.examples, column)), _JUDGED_FROM)
