"""Searching a library: the one object that the pages, the API and the command line all ask."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from indexer.errors import TagfillError
from indexer.search import facets, hints, timeline
from indexer.search.facets import Facet, FacetCounter, TagCount
from indexer.search.likeness import Likeness, Ranking
from indexer.search.live import LiveIndex
from indexer.search.match import QueryNotes
from indexer.search.matching import Matcher
from indexer.search.place_names import Places, list_places
from indexer.search.results import Results, Sort
from indexer.search.snapshot import Snapshot
from indexer.search.syntax import QueryError
from indexer.search.tag_names import TagNames
from indexer.search.tag_scores import TagScorer
from indexer.search.words import fold, is_english, stem
from indexer.storage.photos import StoredPhoto
from indexer.storage.storage import Storage

if TYPE_CHECKING:
    from PIL.Image import Image

    from indexer.completion.live import LiveScores

MOST_SIMILAR = 500
_LESS_CERTAIN = (0.5, 0.25, 0.1, 0.02, 0.0)


class Searcher:
    """Long-lived and thread-safe. Every answer reflects the edits made before it was asked for.

    A server that indexes in the background passes `follow`, as explained in `LiveIndex`.
    Under the cut, a tag's photo ids and confidences come from `ranking`, or else are learnt live.
    """

    def __init__(
        self,
        storage: Storage,
        ranking: Callable[[int], Ranking] | None = None,
        *,
        follow: bool = False,
    ) -> None:
        self._storage = storage
        self._live_scores: LiveScores | None = None
        self._ranking = ranking or (lambda tag_id: self.live_scores.ranking(tag_id))
        self._index = LiveIndex(storage, follow=follow)
        self._likeness = Likeness(storage)
        self._lock = threading.Lock()
        self._last_names: TagNames | None = None
        self._tag_counts = lru_cache(1)(facets.tag_counts)

    @property
    def live_scores(self) -> "LiveScores":
        """Made on first use, because it imports the learning libraries."""
        with self._lock:
            if self._live_scores is None:
                from indexer.completion.live import LiveScores

                self._live_scores = LiveScores(self._storage)
            return self._live_scores

    def search(
        self, text: str, *, min_confidence: float | None = None, sort: Sort = "relevance"
    ) -> Results:
        """Return the photos that match, or all if there is no text. Raises `QueryError`."""
        level = self._storage.settings.cut if min_confidence is None else min_confidence
        if not 0 <= level <= 1:
            raise TagfillError("The minimum confidence must be from 0 to 1.")
        snapshot = self._index.snapshot()
        matcher = Matcher(text, scorer := self._scorer(snapshot), self._likeness)
        (exact, scores, _), notes = matcher.run(level), matcher.notes
        looks_alike = None if scores is exact else np.isnan(exact)
        lower = [step for step in _LESS_CERTAIN if step < 0.8 * level and notes.has_tail]
        results = Results(
            snapshot,
            scores if looks_alike is None else np.where(looks_alike, scores, exact),
            sort,
            looks_alike,
            level,
            less_certain=max(lower, default=None),
            tags=tuple(dict.fromkeys(notes.tags)),
            by_appearance=tuple(dict.fromkeys(notes.by_appearance)),
            without_appearance=tuple(dict.fromkeys(notes.without_appearance)),
            chips=tuple(notes.chips),
            unstored=scorer.unstored,
        )
        return replace(results, did_you_mean=self._helpful_correction(text, notes, results))

    def similar(self, photo_id: int) -> Results:
        """Return the photos that look most like this one, nearest first."""
        snapshot = self._index.snapshot()
        return _nearest(snapshot, self._likeness.to_photo(photo_id, snapshot.ids[snapshot.alive]))

    def by_image(self, image: "Image") -> Results:
        snapshot = self._index.snapshot()
        return _nearest(snapshot, self._likeness.to_image(image, snapshot.ids[snapshot.alive]))

    def facets(self, results: Results, limit: int = 12) -> dict[str, list[Facet]]:
        """Return the ways to narrow the results, by kind."""
        find = partial(self._exact_mask, results)
        return FacetCounter(results, self._names(), self._storage.settings.cut, find).all(limit)

    def places(self, within: str = "") -> Places:
        """Return the towns and the larger areas that have photos, everywhere or within one."""
        return list_places(self._index.snapshot(), within)

    def surest(self, tag_ids: Sequence[int], limit: int) -> list[list[int]]:
        """Return, for each tag, the ids of the first few photos that have it."""
        snapshot, cut = self._index.snapshot(), self._storage.settings.cut
        found = (snapshot.confidences([tag], cut) for tag in tag_ids)
        return [Results(snapshot, scores).page(0, limit)[0].tolist() for scores in found]

    def complete(self, text: str, limit: int = 8) -> list[Facet]:
        """Return ways to finish what has been typed. Each `query` replaces the whole text."""
        return hints.completions(text, self._names(), self.tag_counts(), limit)

    def tag_counts(self) -> dict[int, TagCount]:
        """Return, for every tag, how many photos have it, itself or through a child."""
        snapshot, cut = self._index.snapshot(), self._storage.settings.cut
        return self._tag_counts(snapshot, self._names(), cut).copy()

    def stack(self, photos: Sequence[StoredPhoto]) -> list[list[int]]:
        """Group the photos' ids into bursts, in the order given."""
        return timeline.stack(photos, self._likeness)

    def warm_up(self) -> None:
        """Do ahead of time what the first searches would wait for."""
        self.facets(self.search(""))
        if phrases := self._likeness.phrases():
            phrases.warm_up()

    def _helpful_correction(self, text: str, notes: QueryNotes, results: Results) -> str | None:
        """Return a corrected query, if it mends a filter or has more exact matches."""
        unknown = notes.unknown
        # A real word that finds photos is no typo.
        if unknown and results.exact_total < results.total:
            unknown = [each for each in unknown if not is_english(stem(fold(each[-1].text)))]
        corrected = hints.correction(text, unknown, self._names(), results.snapshot)
        with suppress(QueryError):
            if corrected != text and (
                any(each[-1].fieldname for each in unknown)
                or self._exact_mask(results, corrected).sum() > results.exact_total
            ):
                return corrected
        return None

    def _exact_mask(self, results: Results, text: str) -> np.ndarray:
        """Return another query's exact matches, in the results' snapshot and at their level."""
        match = Matcher(text, self._scorer(results.snapshot)).run(results.min_confidence)
        return (match.exact >= 0) & results.snapshot.alive

    def _scorer(self, snapshot: Snapshot) -> TagScorer:
        cut = self._storage.settings.cut
        return TagScorer(snapshot, self._names(), cut, self._ranking)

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
    return Results(snapshot, snapshot.by_row(ids, cosines, np.nan), looks_alike=snapshot.alive)
