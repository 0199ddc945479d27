"""The one scorer behind indexing, Review, search and evaluation."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.base import PhotoSet
from indexer.tagging.completion import combination, judging, selection
from indexer.tagging.completion.combination import Measures, Terms
from indexer.tagging.completion.evidence import EVIDENCE
from indexer.tagging.completion.evidence.base import Batch, Explanation, Tick
from indexer.tagging.completion.space import Space
from indexer.tagging.completion.stamps import Stamps, digest, padded
from indexer.tagging.completion.training_set import TrainingSet, coarse, rows_of
from indexer.tagging.kinds import Kind
from indexer.tagging.neighbours import blocks

Photos = np.ndarray | PhotoSet
"""Some of the training set's rows, or photos from outside it."""

_MAX_SHOWN = 8


class TagCompleter:
    """Estimates the probability that each of a library's tags is true of each photo.

    Another completer's `state` spares `partial_fit` work. These have an entry for each tag:

    kinds_     its `Kind`, the owner's choice included
    judged_    the `Kind` that the evidence gives it, for the reason in `reasons`
    spreads_   whether it is given to other photos
    offered_   whether it also has no stand-in, as `cat` may have in `cats`
    """

    def __init__(self, state: Mapping[str, np.ndarray] | None = None) -> None:
        self._start_from(state or {})

    def _start_from(self, state: Mapping[str, np.ndarray]) -> None:
        self.space = Space()
        self.evidence = [each(self.space) for each in EVIDENCE]
        self.judged_, self.usual_kinds_ = judging.KINDS[:0], np.ones(len(Kind))
        self.thoroughness_ = np.zeros(2)
        for part in self, self.space, *self.evidence:
            for key, value in state.items():
                if key.startswith(f"{type(part).__name__}."):
                    setattr(part, key.partition(".")[2], value)

    def state(self) -> dict[str, np.ndarray]:
        """Return the learnt arrays, which are the attributes that end in `_`."""
        return {
            f"{type(part).__name__}.{name}": value
            for part in (self, self.space, *self.evidence)
            for name, value in vars(part).items()
            if name.endswith("_")
        }

    def fit(self, data: TrainingSet) -> Self:
        """Learn the library from nothing."""
        self._start_from({})
        return self.partial_fit(data)

    def partial_fit(
        self, data: TrainingSet, columns: np.ndarray | None = None, tick: Tick = lambda _: None
    ) -> Self:
        """Learn what `fit` would, keeping whatever earlier work is still valid.

        With `columns`, learn just those tags, quickly: only they can be scored afterwards, and
        photos keep the look-alikes that were last found for them.
        """
        whole, self.data = columns is None, data
        columns = np.arange(data.width) if columns is None else columns
        self.space.fit(data)
        measures: Measures = {}
        for evidence in self.evidence:
            measures |= evidence.fit(columns, tick if whole else None)
        self._judge(columns, measures, whole)
        for evidence in self.evidence:
            completed = np.isin(self._scored_as[columns], list(evidence.kinds))
            evidence.assign(self._scored_as, columns[completed & (data.counts[columns] > 0)])
        tagged = int(np.count_nonzero(np.diff(data.photos.tags.indptr)))
        if whole:
            counts = data.counts * (self.kinds_ == Kind.SUBJECT)
            self.thoroughness_ = combination.thoroughness(measures, counts, tagged / len(data.rows))
            subjects = self.spreads_ & (self._scored_as == Kind.SUBJECT)
            stand_ins = selection.stand_ins(data, subjects, measures["trust"])
            self.offered_ = self.spreads_ & (stand_ins.diagonal() > 0)
            self._stand_ins, self._ruled = stand_ins, (data.examples + data.rejections).tocsr()
            self._starter = selection.StarterWords(self.space, subjects)
        traits = combination.traits(
            measures, data.counts[columns], coarse(tagged), self.thoroughness_
        )
        self._traits = {name: np.zeros(data.width, np.float32) for name in traits}
        for name, values in traits.items():
            self._traits[name][columns] = values
        return self

    def predict_proba(
        self, photos: Photos, columns: np.ndarray | None = None, given: csr_array | None = None
    ) -> np.ndarray:
        """Return (n, c) confidences, which are 0 for a tag that does not spread.

        Tags that are `given`, (n, m), stand in for the photos' own without being learnt from.
        """
        columns = np.arange(self.data.width) if columns is None else columns
        return self.if_spread(photos, columns, given) * self.spreads_[columns]

    def if_spread(
        self, photos: Photos, columns: np.ndarray, given: csr_array | None = None
    ) -> np.ndarray:
        """Return (n, c) the confidences that the tags would have if the owner had them spread."""
        confidences = np.zeros((len(photos), len(columns)), np.float32)
        kinds = self._scored_as[columns]
        for block in blocks(len(photos), 4 * len(columns) + 1_000):
            batch = self.batch(photos, block)
            batch = batch if given is None else batch._replace(given=given[block])
            for kind in np.unique(kinds):
                terms, traits = self.terms(batch, columns[kinds == kind])
                confidences[block, kinds == kind] = combination.confidence(terms, traits)
        return confidences

    def candidates(
        self, rows: np.ndarray, columns: np.ndarray, given: csr_array | None = None
    ) -> np.ndarray:
        """Return `predict_proba` as it is offered unasked.

        Starter words are less sure, and a tag has 0 where it is not offered or has been ruled on.
        """
        confidences = self.if_spread(rows, columns, given) * self.offered_[columns]
        if (unasked := self.offered_[columns] & (self.data.counts[columns] == 0)).any():
            limits = self._starter.limits(self.space.vectors[rows], columns[unasked])
            confidences[:, unasked] = np.minimum(confidences[:, unasked], limits)
        ruled = self._ruled[rows] if given is None else given
        confidences[(ruled @ self._stand_ins)[:, columns].nonzero()] = 0
        return confidences

    def suggest(self, rows: np.ndarray, given: csr_array | None = None) -> csr_array:
        """Return (n, m) the confidences that indexing stores: each photo's best `candidates`."""
        columns = np.flatnonzero(self.offered_)
        confidences = self.candidates(rows, columns, given)
        photo, tag = selection.best(confidences, self.data.counts[columns] > 0).nonzero()
        values = selection.rounded(confidences[photo, tag])
        return csr_array((values, (photo, columns[tag])), (len(rows), self.data.width))

    def explain(self, row: int, column: int) -> Explanation:
        """Return the evidence for a tag on one of the library's photos."""
        batch, why = self.batch(np.array([row])), Explanation()
        parts = combination.weigh(*self.terms(batch, np.array([column])))
        support: dict[str, float] = {}
        for evidence in self.evidence:
            if self._scored_as[column] in evidence.kinds:
                evidence.explain(batch, column, why)
                support |= {label: parts[term].item() for term, label in evidence.labels.items()}
        total = sum(each for each in support.values() if each > 0)
        ranked = sorted(support.items(), key=lambda pair: -pair[1])
        why.shares = {label: each / total for label, each in ranked if each > 0}
        why.neighbours = list(dict.fromkeys(why.neighbours))[:_MAX_SHOWN]
        return why

    def stamps(self) -> Stamps:
        """Return digests of all that `suggest` depends on, by row and by column."""
        data = self.data
        rows, columns = zip(data.stamps, *(each.stamps() for each in self.evidence), strict=True)
        tags, ruled = digest(np.arange(data.width)), self._ruled @ self._stand_ins
        said = (each.astype(np.uint64) @ tags for each in (data.examples, ruled))
        kinds = (self._scored_as[:, None] == judging.KINDS).argmax(axis=1)
        return Stamps(
            digest(*rows, *said, self.space.stamp_, self._starter.stamp),
            digest(*columns, kinds, *self._traits.values()) * self.offered_,
        )

    def batch(self, photos: Photos, block: slice = slice(None)) -> Batch:
        """Return a block of the photos as the evidence takes them."""
        if isinstance(photos, PhotoSet):
            some = photos.take(block)
            vectors, reduced = self.space.describe(some.features)
            return Batch(np.full(len(some), -1), vectors, reduced, some.tags, some.context)
        rows, own, space = photos[block], self.data.photos, self.space
        context = {group: values[rows] for group, values in own.context.items()}
        return Batch(rows, space.vectors[rows], space.reduced_[rows], own.tags[rows], context)

    def terms(self, batch: Batch, columns: np.ndarray) -> tuple[Terms, Measures]:
        """Return all the evidence's terms for some tags of one kind, and the tags' traits."""
        terms: Terms = {}
        for evidence in self.evidence:
            if self._scored_as[columns[0]] in evidence.kinds:
                terms |= evidence.terms(batch, columns)
        return terms, {name: values[columns] for name, values in self._traits.items()}

    def _judge(self, columns: np.ndarray, measures: Measures, whole: bool) -> None:
        data, taught = self.data, self.data.counts > 0
        probabilities, rules = judging.judge(data, columns, measures)
        if whole:
            self.usual_kinds_ = judging.usual_kinds(probabilities[data.counts > 1])
        self.judged_ = padded(self.judged_, data.width)
        judged = judging.choose(probabilities, self.usual_kinds_, data.counts[columns])
        self.judged_[columns] = judged
        verdicts = zip(columns.tolist(), judged, rules, strict=True)
        self.reasons = {column: rule or judging.REASONS[kind] for column, kind, rule in verdicts}
        self.kinds_ = self.judged_.copy()
        self.kinds_[list(data.kinds)] = list(data.kinds.values())

        completed = self.kinds_ != Kind.OTHER
        self.spreads_ = np.where(taught, completed, np.isin(range(data.width), list(data.starter)))
        for column, spreads in data.spreading.items():
            self.spreads_[column] = spreads and (taught[column] or self.spreads_[column])
            if spreads and self.kinds_[column] == Kind.PERSON:
                completed[column] = len(data.faces.showing(rows_of(data.examples, column))) > 0
        unplaced = columns[np.isin(self.kinds_[columns], judging.SITUATED) & ~measures["situated"]]
        self.spreads_[unplaced] = completed[unplaced] = False
        # A tag with no evidence of its own goes by looks, in Review or if the owner has it spread.
        self._scored_as = np.where(completed & taught, self.kinds_, Kind.SUBJECT)
