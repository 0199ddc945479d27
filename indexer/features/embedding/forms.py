"""Choose the fastest form of a tower that is right on this machine, and write it."""

import importlib.util
import platform
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime

from indexer.features.embedding import runtime
from indexer.features.embedding.graph import Graph, Layer
from indexer.features.embedding.inputs import BATCH
from indexer.features.embedding.quantise import QuantisedGraph, Ranges
from indexer.features.embedding.tower import ModelUnavailable, Tower
from indexer.progress import Progress

Layout = Callable[[Graph], str]


def build_tower(
    folder: Path, layout: Layout, samples: np.ndarray, progress: Progress, *, gpu: bool
) -> Tower:
    """Try each form in turn against float32, and keep the first that agrees with it."""
    ranges, vectors = calibrate(layout, samples, progress)
    for where, precision, graph in _candidates(ranges, gpu):
        tower = Tower(folder, where, precision)
        np.savez(tower.answers, inputs=samples[:BATCH], vectors=vectors[:BATCH])
        tower.graph.write_bytes(graph.serialise(layout(graph)))
        progress.advance(0)
        try:
            tower.load(threads=1)
        except ModelUnavailable as error:
            failure = error.__cause__
        else:
            tower.record()
            return tower
    raise ValueError(f"no form of it runs on this machine: {failure}")


def calibrate(
    layout: Layout, samples: np.ndarray, progress: Progress
) -> tuple[dict[str, Ranges], np.ndarray]:
    """Run float32 on the samples: the ranges of each layer's inputs, and the unit vectors."""
    graph = Graph()
    options = onnxruntime.SessionOptions()
    # Idle threads that spin would take the cores from a server that is already answering.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(
        graph.serialise(layout(graph), *graph.layer_inputs.values()),
        options,
        providers=["CPUExecutionProvider"],
    )
    vectors = []
    seen: dict[str, list[Ranges]] = {name: [] for name in graph.layer_inputs}
    for batch in np.split(samples, len(samples) // BATCH):
        results, *inputs = session.run(None, {"input": batch})
        vectors.extend(results / np.linalg.norm(results, axis=1, keepdims=True))
        for name, x in zip(seen, inputs, strict=True):
            seen[name].append(Ranges(x.min((0, 1)), x.max((0, 1)), x.mean((0, 1))))
        progress.advance(BATCH)
    return {name: _union(each) for name, each in seen.items()}, np.array(vectors)


def exact_bits(where: str) -> int:
    """How many bits a weight may have here.

    x86 processors without VNNI add pairs of byte products in 16 bits, which saturate at
    2 × 255 × 127. With 7-bit weights they cannot. The largest products show which this is.
    """
    ones = np.ones(64, np.float32)
    weight = np.array([ones, np.eye(64)[0]] * 32, np.float32)
    graph = QuantisedGraph({"test": Ranges(0 * ones, ones, ones)}, bits=8)
    outputs = graph.project(graph.input(np.float32, 1, 16, 64), [Layer("test", weight, 0 * ones)])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        file = Path(folder, "test.onnx")
        file.write_bytes(graph.serialise(graph.op("Flatten", *outputs)))
        sums = runtime.load(file, where, threads=1)(np.ones((1, 16, 64), np.float32))[0]
    return 8 if abs(sums[0] / sums[1] - 64) < 1 else 7


def _candidates(ranges: dict[str, Ranges], gpu: bool) -> Iterator[tuple[str, str, Graph]]:
    if gpu:
        yield runtime.CUDA, "float16", Graph(np.float16)
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    openvino = [runtime.OPENVINO] if x86 and importlib.util.find_spec("openvino") else []
    for where in *openvino, runtime.ONNXRUNTIME:
        bits = exact_bits(where)
        yield where, "int8" if bits == 8 else "int8, 7-bit weights", QuantisedGraph(ranges, bits)
    yield runtime.ONNXRUNTIME, "float32", Graph()


def _union(ranges: list[Ranges]) -> Ranges:
    low, high, mean = np.swapaxes(ranges, 0, 1)
    return Ranges(low.min(0), high.max(0), mean.mean(0))
