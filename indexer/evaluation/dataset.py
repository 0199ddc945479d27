"""Tagged photos, split for an evaluation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion.lexicon import Lexicon


@dataclass(frozen=True)
class Dataset:
    """n photos and m words, from a CSV `file` or, without one, from the library."""

    file: str | None
    photos: PhotoSet
    paths: list[str]
    vocabulary: Vocabulary
    labels: list[str]
    """Each word as it is shown, with the levels above it: `People|Rose`."""
    train_rows: np.ndarray
    test_rows: np.ndarray
    lexicon: Lexicon | None = None
    photo_ids: np.ndarray | None = None
    tag_ids: np.ndarray | None = None
    """(n,) and (m,) the library's ids for the rows and columns."""

    @cached_property
    def train(self) -> PhotoSet:
        return self.photos.take(self.train_rows)

    @cached_property
    def test(self) -> PhotoSet:
        return self.photos.take(self.test_rows)

    def only(self, groups: Iterable[str]) -> "Dataset":
        """The same photos and split, described by some of the groups."""
        features = {group: self.photos.features[group] for group in groups}
        return replace(self, photos=replace(self.photos, features=features))

    def summary(self) -> dict[str, Any]:
        train, test = len(self.train_rows), len(self.test_rows)
        test_words = len(np.unique(self.photos.tags[self.test_rows].indices))
        return {
            "file": self.file,
            "train_photos": train,
            "test_photos": test,
            "words": len(self.labels),
            "test_words": test_words,
            # The papers' figures stand beside ours only on their own split.
            "corel5k": train == 4_500 and test in (499, 500) and test_words == 260,
        }
