"""Writing each photo's best candidate tags to the catalogue."""

import numpy as np

from indexer.completion.state import State
from indexer.progress import Progress
from indexer.storage.storage import Storage
from indexer.tagging.completion import selection
from indexer.tagging.completion.lesson import Lesson
from indexer.tagging.completion.model import Scorer
from indexer.tagging.neighbours import blocks

_TOLERANCE = 0.02
"""A confidence that moves less than this, and not across the cut, is left as it is stored."""


class Suggester:
    def __init__(self, storage: Storage, lesson: Lesson, state: State, progress: Progress) -> None:
        self._storage = storage
        self._lesson = lesson
        self._state = state
        self._progress = progress

    def write(self, rows: np.ndarray) -> None:
        self._progress.start("Completing tags", len(rows))
        columns = np.flatnonzero(self._state.offered)
        scorer = Scorer(self._state.model, self._lesson, columns)
        owners = self._lesson.counts[columns] > 0
        for block in blocks(len(rows), 4 * len(columns) + 2_000):
            confidences = self._confidences(scorer, rows[block], columns)
            self._storage.suggestions.replace(
                (photo_id, columns[kept], values[kept])
                for photo_id, values, kept in zip(
                    rows[block], confidences, selection.best(confidences, owners), strict=True
                )
            )
            self._progress.advance(len(confidences))

    def affected(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Those of the rows whose stored candidates are out of date for any of these tags."""
        if not len(columns):
            return rows[:0]
        self._progress.start("Checking tags", len(rows))
        scorer, cut = Scorer(self._state.model, self._lesson, columns), self._storage.settings.cut
        offered = self._state.offered[columns]
        found = np.zeros(len(rows), bool)
        for block in blocks(len(rows), 4 * len(columns) + 2_000):
            new = np.where(offered, self._confidences(scorer, rows[block], columns), -1)
            old, lowest = self._stored(rows[block], columns)
            moved = (abs(new - old) > _TOLERANCE) | ((new >= cut) != (old >= cut))
            entered = new > np.minimum(lowest, selection.LIKELY)[:, None] + _TOLERANCE
            found[block] = np.where(np.isnan(old), entered, moved).any(axis=1)
            self._progress.advance(len(new))
        return rows[found]

    def _confidences(self, scorer: Scorer, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """-1 where the owner has ruled."""
        lesson, state = self._lesson, self._state
        confidences = scorer.confidences(state.model.subjects(lesson, rows))
        starter = lesson.counts[columns] == 0
        confidences = selection.sparing(confidences, starter, state.starter_odds)
        ruled = state.seen.user[rows] + state.seen.rejected[rows]
        confidences[ruled[:, columns].nonzero()] = -1
        return confidences

    def _stored(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(n, c) confidences, NaN where none is stored, and (n,) the least that would be."""
        stored = self._storage.suggestions.get(rows)
        tag_ids, confidences = zip(*(stored[row] for row in rows.tolist()), strict=True)
        last = selection.FEWEST - 1
        lowest = np.array([each[last] if len(each) > last else -0.5 for each in confidences])
        photo = np.arange(len(rows)).repeat([len(each) for each in tag_ids])
        tags, values = np.concatenate(tag_ids), np.concatenate(confidences)
        wanted = np.isin(tags, columns)
        old = np.full((len(rows), len(columns)), np.nan, np.float32)
        old[photo[wanted], np.searchsorted(columns, tags[wanted])] = values[wanted]
        return old, lowest
