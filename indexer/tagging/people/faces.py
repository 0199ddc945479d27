"""The faces of a library's photos, as arrays."""

from typing import NamedTuple, Self

import numpy as np

from indexer.tagging.completion.stamps import digest


class FaceSet(NamedTuple):
    """The faces of n photos. A photo's faces are consecutive among the f, some of them unused."""

    first: np.ndarray
    counts: np.ndarray
    """(n,) the index of each photo's first face, and how many it has."""
    vectors: np.ndarray
    """(f, d) of length 1, or less if the face is unclear. Their dot product is their likeness."""
    marked: np.ndarray
    """(f,) the tag that the owner or a face region put on that very face, or 0."""
    hidden: np.ndarray
    """(f,) whether the owner does not want to be asked for its name."""

    @classmethod
    def empty(cls) -> Self:
        none = np.zeros(0, int)
        return cls(none, none, np.zeros((0, 1), np.float32), none, none > 0)

    def of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices of those photos' faces, and for each its photo's place in `rows`."""
        places = np.flatnonzero((rows >= 0) & (rows < len(self.counts)))
        counts = self.counts[rows[places]]
        offsets = self.first[rows[places]] - (counts.cumsum() - counts)
        return offsets.repeat(counts) + np.arange(counts.sum()), places.repeat(counts)

    def stamps(self, indices: np.ndarray) -> np.ndarray:
        """Return a digest of each of those faces and its mark."""
        return digest(indices, self.marked[indices], self.vectors[indices, :1])

    def showing(self, rows: np.ndarray) -> np.ndarray:
        """Return those of the rows that have a face, in order."""
        rows = np.sort(rows[rows < len(self.counts)])
        return rows[self.counts[rows] > 0]

    def in_most(self, rows: np.ndarray) -> bool:
        """Return whether more than half of those photos have a face."""
        return 2 * len(self.showing(rows)) > len(rows)

    def unmarked(self, rows: np.ndarray) -> Self:
        """Return the same faces without the marks in those photos."""
        marked = self.marked.copy()
        marked[self.of(rows)[0]] = 0
        return self._replace(marked=marked)
