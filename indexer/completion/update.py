"""One round of learning: from the start if much has changed, otherwise only what has."""

import numpy as np

from indexer.completion import archive, receipt
from indexer.completion.reading import Reader, Taught, padded
from indexer.completion.state import Changes, Seen, State
from indexer.completion.suggesting import Suggester
from indexer.progress import Progress
from indexer.storage.storage import Storage
from indexer.tagging.completion import selection, training
from indexer.tagging.completion.lesson import Lesson
from indexer.tagging.completion.spreading import Verdict

_SLACK = 0.2
"""The share of the photos, or of the rulings, that may change before all is learnt again."""


def update(storage: Storage, starter: list[str], progress: Progress, *, finished: bool) -> None:
    """`finished` says that the saved model's suggestions were all written."""
    if not storage.photos:
        return
    reader = Reader(storage, progress)
    starter_ids = storage.tags.ensure([(word,) for word in starter], owners=False).values()
    revision, inputs = storage.revision(), receipt.inputs(storage, starter)
    taught, tree = Taught.read(storage), storage.tags.tree()
    if reader.words:
        reader.words.encode([tag.name for tag in tree.values()], progress)
    lesson = reader.lesson(taught, tree, reader.vocabulary(tree), frozenset(starter_ids))
    if not len(lesson.rows):
        return

    seen = Seen.of(lesson, storage.features.fingerprints(storage.groups()[0]))
    basis = receipt.basis(storage)
    state = archive.load(receipt.state_path(storage), State)
    usable = state and state.basis == basis and state.model.fits(lesson)
    if state and usable and (changes := _small_changes(state, seen)):
        if finished:
            state.owed_rows, state.owed_tags = state.owed_rows[:0], state.owed_tags[:0]
        verdicts = _follow(state, lesson, changes, progress)
        state.seen = seen
    else:
        state, verdicts = _learn(basis, lesson, seen, progress)
    storage.tags.set_verdicts(verdicts)
    archive.save(receipt.state_path(storage), state)

    suggester = Suggester(storage, lesson, state, progress)
    rows = np.union1d(state.owed_rows, storage.suggestions.uncompleted())
    rows = np.intersect1d(rows, lesson.rows)
    affected = suggester.affected(np.setdiff1d(lesson.rows, rows), state.owed_tags)
    suggester.write(np.union1d(rows, affected))
    receipt.write(storage, revision, inputs)


def _small_changes(state: State, seen: Seen) -> Changes | None:
    """What has changed, if that is little enough to follow."""
    changes = seen.since(state.seen)
    first_tags = seen.user.nnz and not state.model.metric
    too_much = (state.slack < [len(changes.pictures), changes.rulings]).any()
    return None if first_tags or too_much else changes


def _learn(
    basis: str, lesson: Lesson, seen: Seen, progress: Progress
) -> tuple[State, dict[int, Verdict]]:
    progress.start("Learning", len(lesson.rows) if lesson.tagged.any() else None)
    model, verdicts = training.learn(lesson, progress.advance)
    photos = len(lesson.rows)
    slack = _SLACK * np.array([photos, seen.user.nnz + seen.rejected.nnz + photos / 20])
    offered = selection.offered(model.profiles, lesson)
    odds = selection.starter_odds(model.profiles)
    return State(basis, model, seen, slack, offered, odds, lesson.rows, lesson.rows[:0]), verdicts


def _follow(
    state: State, lesson: Lesson, changes: Changes, progress: Progress
) -> dict[int, Verdict]:
    progress.start("Learning")
    model = state.model
    model.admit(lesson, np.intersect1d(changes.pictures, lesson.rows))
    rows = training.reconnect(model, lesson, changes.pictures, progress.advance)
    verdicts = training.study_tags(model, lesson, changes.tags, progress.advance)
    offered = selection.offered(model.profiles, lesson)
    toggled = np.flatnonzero(offered != padded(state.offered, lesson.width))
    state.offered = offered
    state.slack -= [len(changes.pictures), changes.rulings]
    state.owed_rows = np.unique(np.concatenate([state.owed_rows, rows, changes.ruled]))
    state.owed_tags = np.unique(np.concatenate([state.owed_tags, changes.tags, toggled]))
    return verdicts
