"""Places and occasions, from the tagged photos that were taken at about the same time or spot.

    voteⱼ = Σ k y / (Σ k + ε),   k = exp(−d / hⱼ)      HPM's density, at several bandwidths hⱼ
    P     = Σ wⱼ voteⱼ / max(Σ wⱼ supportⱼ, 1) / r     support is the vote if every y were 1

Each tag has its own group-sparse weights w, regressed on its left-out examples. So it finds its
own reach, and drops a group that does not predict it. The division averages the groups that
have something to say: where there is no position, time decides alone. r is the share of the
tagged photos beside its examples that have it too: few owners tag their home town every time.
"""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.special import logit

from indexer.tagging.completion.combination import Measures, Terms
from indexer.tagging.completion.context import describe_distance, describe_time
from indexer.tagging.completion.evidence.base import Batch, Evidence, Explanation, Tick, at_examples
from indexer.tagging.completion.judging import SITUATED, is_surely_situated
from indexer.tagging.completion.stamps import Stamps, digest
from indexer.tagging.completion.training_set import rows_of, spaced, tickets
from indexer.tagging.kinds import Kind
from indexer.tagging.lasso import group_lasso

_BANDWIDTHS = {"time": (0.5, 6, 48, 240), "folder": (720,), "position": (0.1, 1, 10, 150)}
"""In hours, hours within one folder, and kilometres."""
_USUAL_WEIGHTS = np.array([0.2, 0.6, 0.2, 0, 0, 0.3, 0.5, 0.2, 0])
"""What a tag with no other example has. They count as one example."""
_GROUPS = np.repeat(list(_BANDWIDTHS), [len(each) for each in _BANDWIDTHS.values()])
_SPEED, _RANGE = 3, 50
"""In time and folder, the kilometres that count like an hour, and at most like a bandwidth."""
_OUTING = 1
"""The bandwidth, of 6 hours, at which r is measured."""
_VOTERS = 24
_SMOOTHING = 0.03
"""ε, the kernel weight at which a vote counts half."""
_SPARSITY = 0.05
_MIN_PROBABILITY = 1e-5


class Surroundings(Evidence):
    kinds = frozenset(SITUATED)
    labels: ClassVar = {
        "time": "When it was taken",
        "folder": "Its folder",
        "position": "Where it was taken",
    }

    def fit(self, columns: np.ndarray, tick: Tick | None) -> Measures:
        """Measure how far the votes for a tag's left-out examples rise from the usual towards 1."""
        data, tags = self.data, self.data.examples[:, columns].tocsr()
        rows, sample = np.flatnonzero(np.diff(tags.indptr)), spaced(data.settled, 500)
        self._choose_anchors(data.ruled_on() if len(rows) else rows)
        own = np.array([at_examples(kernel @ tags, tags[rows]) for kernel in self._left_out(rows)])
        usual = np.array([(kernel @ tags).mean(axis=0) for kernel in self._left_out(sample)])
        lifts = (own - usual) / np.maximum(1 - usual, 0.1)
        situated = np.any([~np.isnan(each[:, 0]) for each in self._context.values()], axis=0)
        measures = {"situated": situated @ tags > 0}
        for group, kernels in ("time", _GROUPS != "position"), ("position", _GROUPS == "position"):
            known = ~np.isnan(self._context[group][:, 0])
            measures[f"{group} known"] = known @ tags / np.maximum(data.counts[columns], 1)
            measures[f"{group} lift"] = lifts[kernels].max(axis=0)
        return measures

    def assign(self, kinds: np.ndarray, columns: np.ndarray) -> None:
        # A photo tagged only `dog` may be in Rome too, unless the owner mostly says where or when.
        voting = self.data.ruled_on(np.flatnonzero(np.isin(kinds, SITUATED)))
        if 2 * len(voting) < len(self._anchors):
            self._choose_anchors(voting)
        self._weights = np.zeros((self.data.width, len(_GROUPS)), np.float32)
        self._rates = np.ones(self.data.width, np.float32)
        if not len(columns):
            return
        tags, kernels = self.data.examples[:, columns], self._left_out(self._anchors)
        votes, truth = [(kernel @ tags).tocsc() for kernel in kernels], tags[self._anchors]
        gram = np.array([[(a * b).sum(axis=0) for a in votes] for b in votes])
        moment = np.array([(a * truth).sum(axis=0) for a in votes])
        rejected = (kernels[_OUTING] @ self.data.rejections[:, columns] * truth).sum(axis=0)
        rates = (moment[_OUTING] + 2) / (kernels[_OUTING].sum(axis=1) @ truth - rejected + 2)
        sure = [is_surely_situated(self.data, column) for column in columns.tolist()]
        self._rates[columns] = np.where(sure, rates, 1)
        gram, moment = gram + np.eye(len(votes))[..., None], moment + _USUAL_WEIGHTS[:, None]
        for place, column in enumerate(columns.tolist()):
            # Position is fitted apart, since it must serve alone in another year.
            for groups in ["time", "folder"], ["position"] * (kinds[column] == Kind.PLACE):
                if len(kept := np.flatnonzero(np.isin(_GROUPS, groups))):
                    sizes = [len(_BANDWIDTHS[group]) for group in groups]
                    problem = gram[..., place][np.ix_(kept, kept)], moment[kept, place]
                    self._weights[column, kept] = group_lasso(*problem, sizes, _SPARSITY)

    def terms(self, batch: Batch, columns: np.ndarray) -> Terms:
        tags, weights = self.data.examples[:, columns].tocsr(), self._weights[columns]
        kernels = self._kernels(self._complete(batch.context, len(batch.rows)), batch.rows)
        votes = dict.fromkeys(_BANDWIDTHS, np.float32(0))
        for group, kernel, weight in zip(_GROUPS, kernels, weights.T, strict=True):
            votes[group] = votes[group] + (kernel @ tags).toarray() * weight
        support = np.column_stack([kernel.sum(axis=1) for kernel in kernels]) @ weights.T
        total = np.asarray(sum(votes.values())) + np.float32(1e-12)
        probability = np.clip(
            total / np.maximum(support, 1) / self._rates[columns], _MIN_PROBABILITY, 0.99
        )
        floor = np.float32(logit(_MIN_PROBABILITY))
        gain = (logit(probability) - floor) / total
        return {group: gain * vote for group, vote in votes.items()} | {"floor": floor + 0 * gain}

    def explain(self, batch: Batch, column: int, why: Explanation) -> None:
        examples = np.setdiff1d(rows_of(self.data.examples, column), batch.rows)
        terms = self.terms(batch, np.array([column]))
        for group in sorted(("time", "position"), key=lambda each: -terms[each].item()):
            points = self._context[group]
            gaps = np.linalg.norm(points[examples] - points[batch.rows], axis=1)
            if terms[group].item() > 0.1 and not np.isnan(gaps).all():
                describe = describe_time if group == "time" else describe_distance
                why.reasons.append(f"Taken {describe(np.nanmin(gaps))} a photo that you tagged.")
                why.neighbours += examples[np.argsort(gaps)[: np.sum(gaps >= 0)]].tolist()
        folders = self._context["folder"][:, 0]
        if terms["folder"].item() > 0.1:
            why.reasons.append("It is in the same folder as photos that you tagged.")
            why.neighbours += examples[folders[examples] == folders[batch.rows]].tolist()

    def stamps(self) -> Stamps:
        rows = digest(*self._context.values())
        anchors = digest(rows[self._anchors], self._anchors).sum()
        return Stamps(rows, digest(self._weights, self._rates, anchors) * self._weights.any(axis=1))

    def _choose_anchors(self, rows: np.ndarray) -> None:
        self._context = self._complete(self.data.photos.context, len(self.data.photos))
        self._anchors, self._trees = rows, {}
        for group, values in self._context.items():
            if len(known := rows[~np.isnan(values[rows, 0])]):
                self._trees[group] = known, KDTree(_untied(values[known], known))

    @staticmethod
    def _complete(context: Mapping[str, np.ndarray], n: int) -> dict[str, np.ndarray]:
        return {group: context.get(group, np.full((n, 1), np.nan)) for group in _BANDWIDTHS}

    def _left_out(self, rows: np.ndarray) -> list[csr_array]:
        return self._kernels({group: each[rows] for group, each in self._context.items()}, rows)

    def _kernels(self, context: Mapping[str, np.ndarray], own: np.ndarray) -> list[csr_array]:
        """Return for each bandwidth (n, rows) the weight of every anchor but a photo's `own`."""
        kernels, shape = [], (len(own), len(self.data.photos))
        for group, bandwidths in _BANDWIDTHS.items():
            asking = np.flatnonzero(~np.isnan(context[group][:, 0]))
            if group not in self._trees or not len(asking):
                kernels += [csr_array(shape, dtype=np.float32)] * len(bandwidths)
                continue
            anchors, tree = self._trees[group]
            ranks = range(1, min(_VOTERS, len(anchors)) + 1)
            gaps, found = tree.query(_untied(context[group][asking], own[asking]), list(ranks))
            found = anchors[found]
            # Whoever was far away at that time was not there.
            apart = 0 if group == "position" else self._gaps("position", context, asking, found)
            if group == "folder":
                gaps = np.where(gaps < 0.5, self._gaps("time", context, asking, found), np.inf)
            gaps[found == own[asking, None]] = np.inf
            starts = np.searchsorted(asking, np.arange(len(own) + 1)) * len(ranks)
            for bandwidth in bandwidths:
                k = np.exp(
                    -np.minimum(gaps / bandwidth + apart / min(_SPEED * bandwidth, _RANGE), 30),
                    dtype=np.float32,
                )
                k /= k.sum(axis=1, keepdims=True) + _SMOOTHING
                kernels.append(csr_array((k.ravel(), found.ravel(), starts), shape))
        return kernels

    def _gaps(
        self, group: str, context: Mapping[str, np.ndarray], asking: np.ndarray, found: np.ndarray
    ) -> np.ndarray:
        """Return the distances in one group from photos to their anchors, 0 where unknown."""
        differences = context[group][asking, None] - self._context[group][found]
        return np.nan_to_num(np.sqrt(np.vecdot(differences, differences)))


def _untied(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the points barely moved, so that equal ones are each other's neighbours at random."""
    return points + 1e-4 * tickets(rows)[:, None]
