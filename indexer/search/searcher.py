"""Searching a library: the one object that the pages, the API and the command line all ask."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from indexer.errors import TagfillError
from indexer.search import facets, hints, timeline
from indexer.search.facets import Facet, Facets
from indexer.search.likeness import Likeness, Ranking
from indexer.search.live import LiveIndex
from indexer.search.matching import Matcher
from indexer.search.parser import parse
from indexer.search.query_words import QueryWords
from indexer.search.results import Results, Sort
from indexer.search.snapshot import Snapshot, only
from indexer.search.tag_names import TagNames
from indexer.storage.photos import Photo
from indexer.storage.storage import Storage

if TYPE_CHECKING:
    from PIL.Image import Image

    from indexer.completion.live import LiveScores

MOST_SIMILAR = 500
_LESS_CERTAIN = (0.5, 0.25, 0.1, 0.02, 0.0)


class TagCount(NamedTuple):
    user: int
    machine: int
    """At the cut."""


class Searcher:
    """Long-lived and thread-safe. Every answer reflects the edits made before it was asked for.

    A server that indexes in the background passes `follow`, as explained in `LiveIndex`.
    """

    def __init__(
        self, storage: Storage, live_scores: "LiveScores | None" = None, *, follow: bool = False
    ) -> None:
        self._storage = storage
        self._live_scores = live_scores
        self._index = LiveIndex(storage, follow=follow)
        self._likeness = Likeness(storage)
        self._lock = threading.Lock()
        self._last_names: TagNames | None = None

    @property
    def advisor(self) -> "LiveScores":
        """Made on first use, because it imports the learning libraries."""
        with self._lock:
            if self._live_scores is None:
                from indexer.completion.live import LiveScores

                self._live_scores = LiveScores(self._storage)
            return self._live_scores

    def search(
        self, text: str, *, min_confidence: float | None = None, sort: Sort = "relevance"
    ) -> Results:
        """Raises `QueryError` if the text is malformed. No text finds all photos, newest first."""
        cut = self._storage.settings.cut
        level = cut if min_confidence is None else min_confidence
        if not 0 <= level <= 1:
            raise TagfillError("The least confidence must be from 0 to 1.")
        snapshot, names = self._index.snapshot(), self._names()
        words = QueryWords(snapshot, names)
        matcher = Matcher(
            snapshot, names, words, self._likeness, cut, lambda tag: self.advisor.ranking(tag)
        )
        scores, notes = matcher.scores(parse(text, words.group), level), matcher.notes
        lower = [step for step in _LESS_CERTAIN if step < 0.8 * level and notes.has_tail]
        return Results(
            snapshot,
            scores,
            sort,
            level,
            less_certain=max(lower, default=None),
            tags=tuple(dict.fromkeys(notes.tags)),
            by_appearance=tuple(dict.fromkeys(notes.by_appearance)),
            without_appearance=tuple(dict.fromkeys(notes.without_appearance)),
            did_you_mean=hints.correction(text, notes.unknown, names, snapshot),
        )

    def similar(self, photo_id: int) -> Results:
        """The photos that look most like this one, nearest first."""
        snapshot = self._index.snapshot()
        return _nearest(snapshot, self._likeness.to_photo(photo_id, snapshot.ids[snapshot.alive]))

    def by_image(self, image: "Image") -> Results:
        snapshot = self._index.snapshot()
        return _nearest(snapshot, self._likeness.to_image(image, snapshot.ids[snapshot.alive]))

    def facets(self, results: Results, limit: int = 12) -> Facets:
        level = max(self._storage.settings.cut, results.min_confidence)
        return Facets(
            facets.related_tags(results, self._names(), level, limit),
            facets.years(results),
            facets.folders(results, limit),
        )

    def sources(self, results: Results) -> list[Facet]:
        """For a query with one tag, which of its results owe that to the owner and to tagfill."""
        if len(results.tags) != 1 or results.min_confidence < self._storage.settings.cut:
            return []
        return facets.sources(results, self._names())

    def surest(self, tag_ids: Sequence[int], limit: int) -> list[list[int]]:
        """For each tag, the ids of the first few photos that have it."""
        snapshot, cut = self._index.snapshot(), self._storage.settings.cut
        found = (snapshot.confidences([tag]) for tag in tag_ids)
        return [Results(snapshot, only(c, c >= cut)).page(0, limit)[0].tolist() for c in found]

    def complete(self, text: str, limit: int = 8) -> list[Facet]:
        """Ways to finish what has been typed. Each `query` replaces the whole text."""
        snapshot, names = self._index.snapshot(), self._names()
        counts = facets.tag_counts(snapshot, snapshot.alive, self._storage.settings.cut)
        return hints.completions(text, names, counts, limit)

    def tag_counts(self) -> dict[int, TagCount]:
        """For every tag, how many photos have it, itself or through a child."""
        snapshot, names = self._index.snapshot(), self._names()
        user = facets.tag_counts(snapshot, snapshot.alive, 1)
        both = facets.tag_counts(snapshot, snapshot.alive, self._storage.settings.cut)
        return {tag: TagCount(user[tag], both[tag] - user[tag]) for tag in names.paths}

    def stack(self, photos: Sequence[Photo]) -> list[list[int]]:
        """Group the photos' ids into bursts, in the order given."""
        return timeline.stack(photos, self._likeness)

    def warm_up(self) -> None:
        """Do ahead of time what the first searches would wait for."""
        self.facets(self.search(""))
        if phrases := self._likeness.phrases():
            phrases.warm_up()

    def _names(self) -> TagNames:
        tree, names = self._storage.tags.tree(), self._last_names
        if names is None or names.tree is not tree:
            names = self._last_names = TagNames(tree)
        return names


def _nearest(snapshot: Snapshot, ranking: Ranking) -> Results:
    ids, cosines = ranking
    if len(ids) > MOST_SIMILAR:
        best = np.argpartition(cosines, -MOST_SIMILAR)[-MOST_SIMILAR:]
        ids, cosines = ids[best], cosines[best]
    return Results(snapshot, snapshot.by_row(ids, cosines, np.nan))
