"""What evaluating one method finds. The field names are those of the JSON that is saved."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from indexer.evaluation.metrics import Ranked
from indexer.evaluation.significance import Difference, Interval, paired_test
from indexer.tagging.kinds import Kind

Outcome = Literal["hits", "false_alarms", "misses"]

_FEW_EXAMPLES = 20


@dataclass(frozen=True)
class WordFigures:
    """One tag's figures under the papers' protocol, which fills each photo up to five tags."""

    word: str
    tag_id: int | None
    train_photos: int
    test_photos: int
    precision: float
    recall: float
    average_precision: float


@dataclass(frozen=True)
class CutFigures:
    """The machine tags that held-out photos get at one cut, with all their own tags hidden."""

    cut: float
    found: int
    precision: float | None
    recall: float
    tags_per_photo: float


@dataclass(frozen=True)
class Overview(CutFigures):
    """The figures at the library's cut, and how many results searches owe to each source.

    A data set has no library to search, so its half-tagged test photos are counted instead.
    """

    user: int
    machine: int
    machine_right: int | None = None


@dataclass(frozen=True)
class ReliabilityBin:
    """Machine tags of about the same `confidence`, and the share of them that is `right`."""

    confidence: float
    results: int
    right: float
    right_interval: Interval


@dataclass(frozen=True)
class CutSweep:
    """What each choice of the cut would give on the held-out `photos`."""

    photos: int
    cuts: list[CutFigures]
    reliability: list[ReliabilityBin]


@dataclass(frozen=True)
class RetrievalFigures:
    """Means over the queries of so many `words`, for one ranking `system` and state of `photos`."""

    photos: str
    words: int
    system: str
    queries: int
    map: float
    map_interval: Interval | None
    ndcg_at_10: float
    precision_at_1: float
    precision_at_5: float
    precision_at_10: float
    precision_at_20: float
    precision_at_50: float
    curve: list[float]


@dataclass(frozen=True)
class SearchFigures:
    """How well search finds the tags that tagfill completes: in all, and under `kinds` by kind."""

    overview: Overview
    retrieval: list[RetrievalFigures]
    validation: CutSweep | None
    """None only in a run of version 1 that had few photos."""
    within_shoots: bool = False
    """Whether single photos were held out, with the rest of their shoots still tagged."""
    kinds: "dict[Kind, SearchFigures]" = field(default_factory=dict)


@dataclass(frozen=True)
class TagOutcomes:
    """One tag's right and wrong results among the held-out photos."""

    word: str
    tag_id: int | None
    train_photos: int
    hits: int
    false_alarms: int
    misses: int
    ranks: list[int]
    """Where the photos that have the tag came in its ranking, from 1."""
    photos: dict[Outcome, list[tuple[int, float]]]
    """The likeliest of each outcome, as an index into `Outcomes.paths` and a score."""
    kind: Kind | None = None

    @property
    def test_photos(self) -> int:
        return self.hits + self.misses

    @property
    def precision(self) -> float | None:
        return self.hits / found if (found := self.hits + self.false_alarms) else None

    @property
    def recall(self) -> float | None:
        return self.hits / self.test_photos if self.test_photos else None

    @cached_property
    def average_precision(self) -> float | None:
        ranked = Ranked(np.array(self.ranks), self.test_photos)
        return ranked.average_precision() if self.test_photos else None


@dataclass(frozen=True)
class Outcomes:
    """Every tag that a held-out photo has or was given."""

    cut: float | None
    """None for a method without confidences, which gives each photo five tags."""
    tags: list[TagOutcomes]
    paths: list[str]
    photo_ids: list[int] | None
    not_completed: list[str] = field(default_factory=list)
    """The tags that are left out, because they do not spread or are a data set's people."""

    def needing_examples(self) -> list[TagOutcomes]:
        """Return the tags with few examples and a poor ranking, those losing most photos first."""
        losses = [
            ((1 - ranking) * tag.test_photos, tag)
            for tag in self.tags
            if (ranking := tag.average_precision) is not None
            if ranking < 0.5 and tag.train_photos + tag.test_photos < _FEW_EXAMPLES
        ]
        return [tag for _, tag in sorted(losses, key=lambda each: -each[0])]


@dataclass(frozen=True)
class MethodResult:
    """One method's figures with `given` tags shown, as `metrics` defines them."""

    method: str
    given: int
    precision: float
    recall: float
    f1: float
    n_plus: float
    rate_plus: float
    map: float
    intervals: dict[str, Interval]
    """The 95% interval of each figure above, by its name."""
    words: list[WordFigures] = field(repr=False)
    seconds: dict[str, float]
    """Spent on `training` and on `testing`."""
    search: SearchFigures | None = field(default=None, repr=False)
    """Only for the method `tagfill` under Given 0."""
    outcomes: Outcomes | None = field(default=None, repr=False)
    """Only under Given 0."""

    def shared_words(self, other: "MethodResult") -> list[tuple[WordFigures, WordFigures]]:
        """Return this result's and the other's figures for each tag that both were tested on."""
        others = {word.word: word for word in other.words}
        return [(word, others[word.word]) for word in self.words if word.word in others]

    def compare(self, other: "MethodResult") -> dict[str, Difference]:
        """Test `average_precision`, `precision` and `recall` over the shared tags, if any."""
        pairs = self.shared_words(other)
        return {
            name: paired_test(*np.array([[getattr(w, name) for w in pair] for pair in pairs]).T)
            for name in (("average_precision", "precision", "recall") if pairs else ())
        }
