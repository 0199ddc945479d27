"""What every study is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from indexer.evaluation.dataset import Dataset
from indexer.evaluation.metrics import summarise
from indexer.evaluation.protocols import measure
from indexer.progress import Progress
from indexer.tagging.base import Tagger

Step = TypeVar("Step")


@dataclass(frozen=True)
class Context:
    data: Dataset
    progress: Progress
    methods: Sequence[str] = ("hpm",)
    other: Dataset | None = None

    def steps(self, name: str, steps: Sequence[Step]) -> Iterator[Step]:
        """The steps, counted as progress, so that the study can be cancelled between two."""
        self.progress.start(name, len(steps), "steps")
        for step in steps:
            yield step
            self.progress.advance()


def figures(tagger: Tagger, data: Dataset) -> dict[str, float]:
    """Train the tagger, and summarise it under Given 0."""
    return summarise(measure(tagger.fit(data.train, data.vocabulary), data.test))
