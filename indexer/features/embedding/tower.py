"""A built tower in the cache: its graph, the form chosen for this machine, and a known answer."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from indexer.errors import TagfillError

if TYPE_CHECKING:
    from indexer.features.embedding.runtime import Run

# A sound graph's cosine to float32 is about 0.99. Wrong arithmetic and damage leave far less.
LEAST_COSINE = 0.97


class ModelUnavailable(TagfillError):
    """The model could not be downloaded, read or built."""


@dataclass(frozen=True)
class Tower:
    folder: Path
    runtime: str
    precision: str

    @property
    def graph(self) -> Path:
        return self.folder / "graph.onnx"

    @property
    def answers(self) -> Path:
        """A few `inputs`, and the `vectors` that float32 gives for them."""
        return self.folder / "answers.npz"

    @classmethod
    def find(cls, folder: Path) -> Self | None:
        """The tower built in `folder`, or None if it is absent, unfinished or has lost bytes."""
        try:
            record = json.loads((folder / "built.json").read_bytes())
            if all((folder / name).stat().st_size == size for name, size in record["files"]):
                return cls(folder, record["runtime"], record["precision"])
        except (OSError, ValueError):
            pass
        return None

    def record(self) -> None:
        """Mark the tower as finished. Until then `find` does not see it."""
        files = [(file.name, file.stat().st_size) for file in self.folder.glob("*.*")]
        record = {"runtime": self.runtime, "precision": self.precision, "files": files}
        (self.folder / "built.json").write_text(json.dumps(record), "utf-8")

    def load(self, threads: int) -> "Run":
        """Load the graph, and make sure that it gives the known answers on this machine."""
        import numpy as np

        from indexer.features.embedding import runtime

        try:
            run = runtime.load(self.graph, self.runtime, threads)
            with np.load(self.answers) as known:
                cosines = np.vecdot(run(known["inputs"]), known["vectors"])
            if not cosines.min() >= LEAST_COSINE:
                raise ValueError(f"its cosine to float32 is {cosines.min():.3f}")
        except Exception as error:  # The runtimes' exceptions share no narrower base.
            raise self.condemn(error) from error
        return run

    def condemn(self, error: Exception) -> ModelUnavailable:
        """Have the tower built again by the next `prepare`, and say so."""
        (self.folder / "built.json").unlink(missing_ok=True)
        return ModelUnavailable(
            f"The model in {self.folder} is damaged, or was built for another machine "
            f"({str(error).strip()}). Run the command again, and it will be built anew."
        )
