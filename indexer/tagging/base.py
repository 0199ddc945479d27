"""The estimator interface that every tagger shares."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True)
class PhotoSet:
    """n photos, described by feature groups and by what their owner said of m tags."""

    features: Mapping[str, np.ndarray]
    """Group name to (n, d) float32. May be memory-mapped."""
    tags: csr_array
    """(n, m) float32, 1 for a user tag. When scoring, these are the given tags."""
    rejected: csr_array | None = None
    """(n, m) float32, 1 for a rejected tag."""
    days: np.ndarray | None = None
    """(n,) capture days as ordinals, -1 where unknown."""
    context: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Groups that the papers' taggers ignore, such as time and position. NaN where unknown."""

    def __len__(self) -> int:
        return int(self.tags.shape[0])

    def take(self, rows: np.ndarray | slice) -> "PhotoSet":
        return PhotoSet(
            {name: values[rows] for name, values in self.features.items()},
            self.tags[rows],
            None if self.rejected is None else self.rejected[rows],
            None if self.days is None else self.days[rows],
            {name: values[rows] for name, values in self.context.items()},
        )


@dataclass(frozen=True)
class Vocabulary:
    """The m tags that a `PhotoSet`'s columns stand for."""

    names: Sequence[str]
    text: np.ndarray | None = None
    """(m, d) unit text embeddings of the names, where the photos have an embedding."""
    parents: np.ndarray | None = None
    """(m,) the column of each tag's parent, -1 for a root."""


class Tagger(ABC):
    """Takes its settings in the constructor, learns in `fit`, and scores unseen photos."""

    @abstractmethod
    def fit(self, photos: PhotoSet, vocabulary: Vocabulary) -> Self:
        """Learn from the photos' tags."""

    @abstractmethod
    def score(self, photos: PhotoSet) -> np.ndarray:
        """Return (n, m) finite scores that rank the tags within each photo, higher for likelier."""

    def for_retrieval(self, scores: np.ndarray) -> np.ndarray:
        """Return, from those scores, (n, m) finite ones that rank the photos for each tag."""
        return scores
