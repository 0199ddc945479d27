"""Bringing a library's machine tags up to date with its photos and the owner's tags."""

from indexer.completion.checkpoint import Checkpoint
from indexer.completion.words import starter_words
from indexer.features.groups import EMBEDDING
from indexer.progress import Progress
from indexer.storage.storage import Storage

NOTHING_TO_LEARN = (
    "There is nothing to learn from yet: no photo has a tag, and without the embedding tagfill "
    "knows no words of its own. Tag a few photos, or index with --features default."
)
NO_WORDS = (
    "There is nothing to learn from yet: no photo has a tag, and the starter vocabulary is off."
)


def refresh(storage: Storage, progress: Progress) -> list[str]:
    """Learn and complete whatever has changed. Returns notes for the owner."""
    has_text = EMBEDDING in storage.groups()
    starter = starter_words(storage.settings.starter) if has_text else []
    last = Checkpoint.load(storage)
    if storage.photos and not last.is_current(storage, starter):
        from indexer.completion.update import update  # Slow to load.

        update(storage, starter, last, progress)
    if starter or not storage.photos or any(t.user_defined for t in storage.tags.tree().values()):
        return []
    return [NO_WORDS if has_text else NOTHING_TO_LEARN]
