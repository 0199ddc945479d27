"""What evaluation asks of search. The caller supplies it, as the indexer cannot parse a query."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol

import numpy as np

from indexer.completion.advisor import Advisor
from indexer.photos.tagnames import TagPath
from indexer.storage.storage import Storage

Source = Literal["user", "machine"]


class Finder(Protocol):
    def find(
        self, tags: Sequence[TagPath], least: float | None = None, source: Source | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The ids and scores of the photos with all the tags, best first. `least` is the cut's
        stand-in."""

    def count(self, source: Source) -> dict[int, int]:
        """By tag id, how many photos a search finds through that source alone."""


OpenSearch = Callable[[Storage, Advisor], Finder]
