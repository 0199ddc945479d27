"""Bringing a library's machine tags up to date with its photos and the owner's tags."""

from indexer.features.groups import EMBEDDING
from indexer.library.learning import receipt
from indexer.library.learning.words import starter_words
from indexer.library.library import Library
from indexer.progress import Progress

NOTHING_TO_LEARN = (
    "There is nothing to learn from yet: no photo has a tag, and without the embedding tagfill "
    "knows no words of its own. Tag a few photos, or index with --features default."
)
NO_WORDS = (
    "There is nothing to learn from yet: no photo has a tag, and the starter vocabulary is off."
)


def refresh(library: Library, progress: Progress) -> list[str]:
    """Learn and complete whatever has changed. Returns notes for the owner."""
    has_text = EMBEDDING in library.groups()
    starter = starter_words(library.settings.starter) if has_text else []
    last = receipt.read(library)
    if (
        last is None
        or len(library.photos.taught_since(last.revision))
        or last.inputs != receipt.inputs(library, starter)
    ):
        from indexer.library.learning.update import update  # Slow to load.

        update(library, starter, progress, finished=last is not None)
    if starter or not library.photos or any(t.owners for t in library.tags.tree().values()):
        return []
    return [NO_WORDS if has_text else NOTHING_TO_LEARN]
