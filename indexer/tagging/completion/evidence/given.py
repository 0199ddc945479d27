"""HPM's evidence from the tags that a photo already has (its equation 9).

    given(w) = mean of log(1 + P(u | w) / floor) − 1      over the photo's tags u

P(u | w) is the share of w's examples that also have u. The paper smooths it by factorising all
tags together, which would make every tag depend on every edit.
"""

from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.completion.combination import Measures, Terms
from indexer.tagging.completion.evidence.base import Batch, Evidence, Explanation, Tick
from indexer.tagging.completion.stamps import Stamps, digest
from indexer.tagging.completion.training_set import coarse, tickets
from indexer.tagging.kinds import Kind

_FLOOR = 0.03


class GivenTags(Evidence):
    kinds = frozenset([Kind.SUBJECT])
    labels: ClassVar = {"given": "The photo's other tags"}

    def fit(self, columns: np.ndarray, tick: Tick | None) -> Measures:
        data = self.data
        together = (data.examples.T @ data.examples[:, columns]).tocoo()
        given, other = together.row, columns[together.col]
        # A parent comes with its child, so that the two are seen together says nothing.
        kept = ~(data.is_under(given, other) | data.is_under(other, given))
        distinct, places = np.unique(data.counts, return_inverse=True)
        counts = np.array([coarse(count) for count in distinct], int)[places]
        either = np.maximum(counts[given], data.counts[other]) + 3
        values = np.log1p(together.data / either / _FLOOR).astype(np.float32)
        self._related = csr_array((values[kept], (given[kept], other[kept])), (data.width,) * 2)
        company = np.bincount(together.col[kept], together.data[kept], len(columns))
        return {"other tags": np.round(company / np.maximum(data.counts[columns], 1), 1)}

    def terms(self, batch: Batch, columns: np.ndarray) -> Terms:
        counts = np.diff(batch.given.indptr)[:, None].astype(np.float32)
        total = (batch.given @ self._related)[:, columns].toarray()
        return {"given": (total - counts) / np.maximum(counts, 1)}

    def explain(self, batch: Batch, column: int, why: Explanation) -> None:
        strengths = self._related[batch.given.indices][:, [column]].toarray()[:, 0]
        speaking = np.argsort(-strengths)[: np.count_nonzero(strengths)]
        why.given += batch.given.indices[speaking].tolist()

    def stamps(self) -> Stamps:
        return Stamps(columns=digest(tickets(np.arange(self.data.width) + 1) @ self._related))
