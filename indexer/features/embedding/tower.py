"""A built tower in the cache: its graph, the form chosen for this machine, and a known answer."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from indexer.errors import TagfillError
from indexer.features import runtime

if TYPE_CHECKING:
    import numpy as np

Run = Callable[["np.ndarray"], "np.ndarray"]
"""From a batch of inputs to unit float32 vectors. Any thread may call it."""

# A sound graph's mean cosine to float32 is 0.99. Wrong arithmetic and damage leave far less.
MIN_COSINE = 0.97


class ModelUnavailable(TagfillError):
    """The model could not be downloaded, read or built."""


@dataclass(frozen=True)
class Tower:
    folder: Path
    gpu: bool
    precision: str

    @property
    def graph(self) -> Path:
        return self.folder / "graph.onnx"

    @property
    def answers(self) -> Path:
        """A file with a few `inputs`, and the `vectors` that float32 gives for them."""
        return self.folder / "answers.npz"

    @classmethod
    def find(cls, folder: Path) -> Self | None:
        """Return the tower in `folder`, if it is whole and was built for this runtime and GPU."""
        try:
            record = json.loads((folder / "built.json").read_bytes())
            whole = all((folder / name).stat().st_size == size for name, size in record["files"])
            if whole and record["setup"] == runtime.setup():
                return cls(folder, record["gpu"], record["precision"])
        except (OSError, ValueError):
            pass
        return None

    def record(self) -> None:
        """Mark the tower as finished. Until then `find` does not see it."""
        files = set(self.folder.iterdir()) - {self.folder / "built.json"}
        record = {
            "setup": runtime.setup(),
            "gpu": self.gpu,
            "precision": self.precision,
            "files": [(file.name, file.stat().st_size) for file in files],
        }
        (self.folder / "built.json").write_text(json.dumps(record), "utf-8")

    def load(self, threads: int) -> Run:
        """Load the graph, and make sure that it gives the known answers on this machine."""
        import numpy as np

        try:
            run = load_graph(self.graph, threads=threads, gpu=self.gpu)
            with np.load(self.answers) as known:
                check(run, known["inputs"], known["vectors"])
        except Exception as error:  # onnxruntime's exceptions share no narrower base.
            raise self.invalidate(error) from error
        return run

    def invalidate(self, error: Exception) -> ModelUnavailable:
        """Have the next `prepare` build the tower again, and return an error that says so."""
        (self.folder / "built.json").unlink(missing_ok=True)
        return ModelUnavailable(
            f"The model in {self.folder} is damaged, or was built for another machine "
            f"({str(error).strip()}). Run the command again, and it will be built anew."
        )


def load_graph(graph: Path | bytes, *, threads: int = 1, gpu: bool = False) -> Run:
    session = runtime.session(graph, threads=threads, gpu=gpu)

    def run(batch: "np.ndarray") -> "np.ndarray":
        vectors = session.run(None, {"input": batch})[0]
        return vectors / (vectors**2).sum(axis=1, keepdims=True) ** 0.5

    return run


def check(run: Run, inputs: "np.ndarray", expected: "np.ndarray") -> None:
    """Raise ValueError unless `run` gives nearly the expected unit vectors."""
    cosine = (run(inputs) * expected).sum(axis=1).mean()
    if not cosine >= MIN_COSINE:
        raise ValueError(f"its mean cosine to float32 is {cosine:.3f}")
