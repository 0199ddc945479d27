"""One round of learning, which rewrites the machine tags of the photos that it affects."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from indexer.completion import checkpoint
from indexer.completion.checkpoint import Checkpoint
from indexer.completion.reading import LibraryReader
from indexer.progress import Progress
from indexer.storage.storage import Storage
from indexer.tagging.completion import selection
from indexer.tagging.completion.completer import TagCompleter
from indexer.tagging.completion.evidence.faces import judged_rows
from indexer.tagging.completion.judging import reads_like_name
from indexer.tagging.completion.stamps import changed
from indexer.tagging.completion.training_set import TrainingSet
from indexer.tagging.kinds import Kind
from indexer.tagging.neighbours import blocks


def update(storage: Storage, starter: list[str], last: Checkpoint, progress: Progress) -> None:
    """Learn, and store the machine tags that a first run on the present library would."""
    reader = LibraryReader(storage, progress)
    storage.tags.ensure([(word,) for word in starter], user_defined=False)
    revision, inputs = storage.revision(), checkpoint.digest_inputs(storage, starter)
    data = reader.read()
    if not len(data.rows):
        return
    progress.start("Learning")
    completer = TagCompleter(checkpoint.load_model(storage))
    completer.partial_fit(data, tick=progress.advance)
    storage.tags.set_verdicts({id_: _verdict(completer, id_) for id_ in range(data.width)})
    checkpoint.save_model(storage, completer.state())

    stamps = completer.stamps()
    rows, columns = changed(stamps.rows, last.rows), changed(stamps.columns, last.columns)
    # If the work is cut short, these stay stale even after an undo.
    unfinished = Checkpoint(stamps.rows.copy(), stamps.columns.copy())
    unfinished.rows[rows] = unfinished.columns[columns] = 1
    unfinished.save(storage)

    rows = np.intersect1d(np.union1d(rows, storage.suggestions.uncompleted()), data.rows)
    others = np.setdiff1d(data.rows, rows)
    if 2 * len(columns) < np.count_nonzero(completer.offered_):
        others = _affected(storage, completer, others, columns, progress)
    _write(storage, completer, np.union1d(rows, others), progress)
    inputs += checkpoint.model_stamp(storage)
    Checkpoint(*stamps, revision, inputs, _name_photos(data)).save(storage)


def _verdict(completer: TagCompleter, tag_id: int) -> tuple[Kind, bool, str] | None:
    if not completer.data.counts[tag_id]:
        return None
    spreads = bool(completer.kinds_[tag_id] != Kind.OTHER)
    reason = "You chose its kind." if tag_id in completer.data.kinds else completer.reasons[tag_id]
    return Kind(completer.judged_[tag_id]), spreads, reason


def _name_photos(data: TrainingSet) -> np.ndarray:
    names = [tag for tag in np.flatnonzero(data.counts).tolist() if reads_like_name(data, tag)]
    return np.unique(np.concatenate([data.rows[:0], *(judged_rows(data, tag) for tag in names)]))


def _write(storage: Storage, completer: TagCompleter, rows: np.ndarray, progress: Progress) -> None:
    progress.start("Completing tags", len(rows))
    for block in blocks(len(rows), completer.data.width + 2_000):
        best = completer.suggest(rows[block])
        storage.suggestions.replace(
            (photo_id, best.indices[start:stop], best.data[start:stop])
            for photo_id, (start, stop) in zip(rows[block], pairwise(best.indptr), strict=True)
        )
        progress.advance(best.shape[0])


def _affected(
    storage: Storage,
    completer: TagCompleter,
    rows: np.ndarray,
    columns: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    """Return those of the rows whose stored candidates may be out of date for any of these tags."""
    if not len(columns):
        return rows[:0]
    progress.start("Checking tags", len(rows))
    found, taught = np.zeros(len(rows), bool), completer.data.counts > 0
    for block in blocks(len(rows), len(columns) + 2_000):
        by_id = storage.suggestions.get(rows[block])
        tag_ids, confidences = zip(*(by_id[row] for row in rows[block].tolist()), strict=True)
        starts = np.cumsum([0, *map(len, tag_ids)])
        parts = np.concatenate(confidences), np.concatenate(tag_ids), starts
        stored = csr_array(parts, (len(tag_ids), len(taught)))
        new = completer.candidates(rows[block], columns)
        found[block] = selection.would_change(stored, new, columns, taught)
        progress.advance(len(new))
    return rows[found]
