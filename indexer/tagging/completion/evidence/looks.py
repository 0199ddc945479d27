"""Linear scores of a photo's vector: what the word means, what its examples share, and rejections.

    text(x)    ∝ x · word
    linear(x)  ∝ whitened(x) · Σᵢ whitened(xᵢ)      over the examples i

Both are in standard deviations from the library's mean. The second is ridge regression against
the whole library, in which an absent tag is only background. Leaving examples out takes them
from the sum, so it costs nothing.
"""

from typing import ClassVar

import numpy as np
from scipy.special import expit

from indexer.tagging import appearance
from indexer.tagging.completion.combination import Measures, Terms
from indexer.tagging.completion.evidence.base import Batch, Evidence, Tick
from indexer.tagging.completion.lexicon import AKIN
from indexer.tagging.completion.shoots import shoots
from indexer.tagging.completion.stamps import changed, digest, padded
from indexer.tagging.completion.training_set import rows_of, spaced
from indexer.tagging.kinds import Kind
from indexer.tagging.neighbours import blocks

_MEASURES = ("trust", "text lead", "word lead", "linear lead", "trips", "found", "people")
_RIDGE = 1.0
"""The linear score's penalty, in units of the mean variance. It grows in a small library."""
_MAX_EXAMPLES = 600
_USUAL_DEVIATION = 0.018
"""Of a word's cosines over a varied library."""
_ENOUGH = 20
"""A library's own statistics outweigh the usual ones from this many photos."""
_SAMPLE, _BACKGROUND = 6_000, 1_000
_TRIP_GAP = 14
"""Days without the tag that end a trip."""


class Looks(Evidence):
    kinds = frozenset([Kind.SUBJECT])
    labels: ClassVar = {"text": "What the word means", "linear": "Likeness to all examples"}

    stamps_ = np.zeros(0, np.uint64)
    directions_ = np.zeros((0, 3, 0), np.float32)
    """(m, 3, d + 1) for the text, the examples and the rejections, each with its intercept."""
    figures_ = np.zeros((0, 2 + len(_MEASURES)), np.float32)
    """The scale and offset that turn the text match into log-odds, then the `_MEASURES`."""

    def fit(self, columns: np.ndarray, tick: Tick | None) -> Measures:
        data, space = self.data, self.space
        size = len(space.mean_)
        if self.directions_.shape[2] != size + 1:
            self.directions_ = np.zeros((0, 3, size + 1), np.float32)
        if len(self.directions_) != data.width:
            self.stamps_, self.directions_, self.figures_ = (
                padded(each, data.width) for each in (self.stamps_, self.directions_, self.figures_)
            )
        stamps = digest(data.stamps.columns, space.stamp_)
        stale = np.intersect1d(changed(stamps, self.stamps_), columns)
        self._scales = space.scales(_RIDGE + size / len(space.sample))
        self._background = space.vectors[spaced(space.sample, _BACKGROUND)]
        for block in blocks(len(stale), 4 * _SAMPLE):
            self.directions_[stale[block]] = self.figures_[stale[block]] = 0
            self._read_words(stale[block])
            for column in stale[block].tolist():
                if data.counts[column]:
                    self._learn_examples(column)
                if len(rows_of(data.rejections, column)):
                    self._learn_rejections(column)
                if tick:
                    tick(0)
        self.stamps_[stale] = stamps[stale]
        return dict(zip(_MEASURES, self.figures_[columns, 2:].T, strict=True))

    def terms(self, batch: Batch, columns: np.ndarray) -> Terms:
        directions, (scale, offset, trust) = self.directions_[columns], self.figures_[columns, :3].T
        text, linear, rejections = (_along(batch.vectors, directions[:, i]) for i in range(3))
        word = text * scale + np.where(scale > 0, offset - 20 * np.maximum(0.85 - trust, 0), -30)
        linear = np.arcsinh(linear / 2)
        return {"text": text * trust, "linear": linear, "rejections": rejections, "word": word}

    def _read_words(self, columns: np.ndarray) -> None:
        """Learn the text match, and how it becomes the log-odds that a search by looks has."""
        space = self.space
        if self.data.words is None:
            return
        columns = columns[self.data.words[columns].any(axis=1)]
        words, own = self.data.words[columns], len(space.sample) / (len(space.sample) + _ENOUGH)
        mean = own * words @ space.mean_
        variance = (words @ space.axes_) ** 2 @ space.variances_
        deviation = np.sqrt(own * variance + (1 - own) * _USUAL_DEVIATION**2)
        needed = appearance.threshold(words @ space.vectors[spaced(space.sample, _SAMPLE)].T)
        self.directions_[columns, 0] = np.column_stack([words, -mean]) / deviation[:, None]
        self.figures_[columns, :2] = appearance.SLOPE * np.column_stack([deviation, mean - needed])
        self.figures_[columns, 2] = 1

    def _learn_examples(self, column: int) -> None:
        """Learn the linear score. A lead is by how many deviations a score favours the examples."""
        data, space = self.data, self.space
        every = rows_of(data.examples, column)
        rows = spaced(every, _MAX_EXAMPLES)
        vectors, days = space.vectors[rows], data.days[rows]
        whitened = self._whiten(vectors)
        # Examples are left out a trip at a time, or else with their near-duplicates.
        burst = shoots(vectors, library=self._background)
        dates, shoot = np.unique(np.where(days < 0, -99 * (burst + 1), days), return_inverse=True)
        trip: np.ndarray = np.cumsum(np.diff(dates, prepend=dates[0]) > _TRIP_GAP)[shoot]
        those_days = rows if trip.any() else data.settled[np.isin(data.days[data.settled], dates)]
        if not trip.any() and max(len(those_days), len(every)) < 2 * len(dates):
            trip = shoot  # A photo a day is no trip.
        fold = trip if trip.any() else burst
        sums = np.eye(fold.max() + 1, dtype=np.float32)[fold].T @ whitened
        directions = np.vstack([sums.sum(axis=0) - sums, sums.sum(axis=0)])
        directions /= np.sqrt(directions**2 @ (space.variances_ * self._scales**2) + 1e-9)[:, None]
        linear = self._unwhiten(directions[-1])
        # The background is told by its lowest scores, which holds even where the tag is common.
        low, high = np.quantile(self._background @ linear[:-1] + linear[-1], [0.06, 0.3])
        median = high + (high - low) / 2
        deviation = np.hypot(high - low, 0.2 + 2 / np.sqrt(len(self._background)))
        linear[-1] -= median
        self.directions_[column, 1] = linear = linear / deviation
        lead = (np.vecdot(whitened, directions[fold]).mean() - median) / deviation
        if not trip.any():  # A trip's photos are alike, so a subject must stand out among them.
            others = np.setdiff1d(those_days, every)
            scores = _along(space.vectors[spaced(others, 200)], linear[None])
            lead -= scores.mean() if len(others) else lead

        text, (scale, offset) = self.directions_[column, 0], self.figures_[column, :2]
        matches = _along(vectors, text[None])
        word_lead = trust = 0.0
        if data.words is not None and text.any():
            # Where every photo shows the thing, only the cosine itself can stand out.
            familiar = data.lexicon is not None and data.lexicon.likeness(data.words[column]) > AKIN
            cosine = np.mean(vectors @ data.words[column]) / _USUAL_DEVIATION - 1
            word_lead = max(matches.mean(), cosine if familiar else -np.inf)
            trust = _trust(word_lead, len(dates), familiar)
        found = np.mean(scale * matches + offset > 0)
        people = data.lexicon.shows_people(vectors).mean() if data.lexicon else 0
        leads = matches.mean(), word_lead, lead
        self.figures_[column, 2:] = trust, *leads, trip.max() + 1, found, people

    def _learn_rejections(self, column: int) -> None:
        """Regress −1 on the rejected photos and 0 on the examples, which hold their ground."""
        limit = _MAX_EXAMPLES // 2
        no, yes = (
            spaced(rows_of(m, column), limit) for m in (self.data.rejections, self.data.examples)
        )
        points = self._whiten(self.space.vectors[np.concatenate([no, yes])])
        usual = self.space.variances_ @ self._scales**2
        kernel = points @ points.T / usual + 0.5 * np.eye(len(points))
        weights = np.linalg.solve(kernel, -1.0 * (np.arange(len(points)) < len(no)))
        self.directions_[column, 2] = self._unwhiten(weights @ points / usual)

    def _whiten(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.space.mean_) @ self.space.axes_ * self._scales

    def _unwhiten(self, direction: np.ndarray) -> np.ndarray:
        """Return the (d + 1) direction and intercept that score vectors as they are."""
        direction = self.space.axes_ @ (direction * self._scales).astype(np.float32)
        return np.append(direction, -self.space.mean_ @ direction)


def _along(vectors: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Return (n, c) scores on (c, d + 1) directions, of which many may be zero."""
    used = np.flatnonzero(directions.any(axis=1))
    scores = np.zeros((len(vectors), len(directions)), np.float32)
    scores[:, used] = vectors @ directions[used, :-1].T + directions[used, -1]
    return scores


def _trust(lead: float, examples: int, familiar: bool) -> float:
    """Return the probability that the text model means by a word what the owner does.

    This is Bayes' rule on how far above other photos the text match puts the examples.
    """

    def log_density(mean: float, variance: float) -> float:
        variance += 1 / examples
        return -((min(lead, 3.5) - mean) ** 2 / variance + np.log(variance)) / 2

    return float(expit((0.3 if familiar else -1) + log_density(2.5, 1.0) - log_density(0, 0.3)))
