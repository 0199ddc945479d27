"""What every study is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from indexer.evaluation.dataset import Dataset
from indexer.progress import Progress

Step = TypeVar("Step")


@dataclass(frozen=True)
class StudyInputs:
    """The photos to study, and the methods that were asked for."""

    data: Dataset
    progress: Progress
    methods: Sequence[str]
    other: Dataset | None
    """The photos of `--weights-from`."""

    def steps(self, name: str, steps: Sequence[Step]) -> Iterator[Step]:
        """Yield the steps, counting them as progress."""
        self.progress.start(name, len(steps), "steps")
        for step in steps:
            yield step
            self.progress.advance()
