"""What every kind of evidence provides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.completion.combination import Measures, Terms
from indexer.tagging.completion.space import Space
from indexer.tagging.completion.stamps import Stamps
from indexer.tagging.completion.training_set import TrainingSet
from indexer.tagging.kinds import Kind

Tick = Callable[[int], None]
"""Called often, with the number of photos just finished. It may raise to stop the work."""


class Batch(NamedTuple):
    """n photos that are being scored."""

    rows: np.ndarray
    """(n,) their rows in the training set, or -1 for photos from outside it."""
    vectors: np.ndarray
    reduced: np.ndarray
    """As `Space.describe` returns them."""
    given: csr_array
    context: Mapping[str, np.ndarray]


@dataclass
class Explanation:
    """Why a photo has a tag."""

    shares: dict[str, float] = field(default_factory=dict)
    """Each part's name and its share of the evidence in favour, largest first. They sum to 1."""
    reasons: list[str] = field(default_factory=list)
    """Sentences that name a time or a distance."""
    neighbours: list[int] = field(default_factory=list)
    """The nearest photos to which the owner gave the tag."""
    given: list[int] = field(default_factory=list)
    """The photo's own user tags that speak for it, strongest first."""


class Evidence:
    """One reason to believe in a tag. Only `kinds`, `labels` and `terms` are required.

    Arrays in attributes that end in `_` are saved, and are there again at the next `fit`. They
    may only spare work: results must be those of a new object.
    """

    kinds: ClassVar[frozenset[Kind]]
    """The kinds of tag that it completes."""
    labels: ClassVar[dict[str, str]]
    """What "Why this tag" calls its terms."""

    def __init__(self, space: Space) -> None:
        self.space = space

    @property
    def data(self) -> TrainingSet:
        return self.space.data

    def fit(self, columns: np.ndarray, tick: Tick | None) -> Measures:
        """Learn those tags. With no `tick`, someone is waiting: skip any work on every photo."""
        return {}

    def assign(self, kinds: np.ndarray, columns: np.ndarray) -> None:
        """Finish learning, now that all tags' (m,) kinds are known. It completes the `columns`."""

    def terms(self, batch: Batch, columns: np.ndarray) -> Terms:
        """Return its terms. One that `combination.WEIGHTS` lacks is added as it is."""
        raise NotImplementedError

    def explain(self, batch: Batch, column: int, why: Explanation) -> None:
        """Add what it can show for the one photo in the batch."""

    def stamps(self) -> Stamps:
        """Return digests of what else its terms depend on, beside a photo and a tag themselves."""
        return Stamps()


def at_examples(votes: csr_array, tags: csr_array) -> np.ndarray:
    """Return (c,) the mean of (n, c) votes over the photos that have each tag."""
    return (votes * tags).sum(axis=0) / np.maximum(tags.sum(axis=0), 1)
