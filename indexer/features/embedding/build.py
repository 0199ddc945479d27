"""From a model folder to towers in the cache, each in the fastest form that is right here."""

import json
import math
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from indexer.features import runtime
from indexer.features.embedding import samples
from indexer.features.embedding.graph import Graph, Layer
from indexer.features.embedding.inputs import BATCH, Tokens, patches
from indexer.features.embedding.quantise import QuantisedGraph, Ranges
from indexer.features.embedding.siglip import Weights, image_tower, text_tower
from indexer.features.embedding.tower import Tower, check, load_graph
from indexer.features.embedding.variants import Variant
from indexer.progress import Progress

Layout = Callable[[Graph], str]
"""Lays a tower out in a graph, and returns the name of its output."""


def build_image(
    source: Path, folder: Path, variant: Variant, tuning: Path | None, progress: Progress
) -> None:
    """Build the image tower. A file of `tuning` holds int8 ranges, and any tuned numbers."""
    tuned = load_file(tuning) if tuning else {}
    ranges = {
        name.removesuffix(".ranges"): Ranges(*values.astype(np.float32))
        for name, values in tuned.items()
        if name.endswith(".ranges")
    }
    pictures = patches(samples.pictures()[: BATCH if ranges else None], variant.size)
    progress.start("Preparing the image model", len(pictures), "samples")
    layout = partial(image_tower, weights=Weights(source, "vision", tuned), variant=variant)
    build_tower(_emptied(folder), layout, pictures, progress, gpu=runtime.has_cuda(), ranges=ranges)


def build_text(source: Path, folder: Path, progress: Progress) -> None:
    progress.start("Preparing the text model", len(samples.PHRASES), "samples")
    weights = Weights(source, "text")
    shutil.copyfile(source / "tokenizer.model", _emptied(folder) / "tokenizer.model")
    np.save(folder / "tokens.npy", weights["embeddings.token_embedding.weight"].astype(np.float16))
    constants = {"dimensions": len(weights["head.bias"])}
    (folder / "constants.json").write_text(json.dumps(constants), "utf-8")
    phrases = Tokens(folder).embed(samples.PHRASES)
    build_tower(folder, partial(text_tower, weights=weights), phrases, progress, gpu=False)


def build_tower(
    folder: Path,
    layout: Layout,
    inputs: np.ndarray,
    progress: Progress,
    *,
    gpu: bool,
    ranges: Mapping[str, Ranges] | None = None,
) -> Tower:
    """Time each form that agrees with float32 on the first batch, and write the fastest.

    Unless `ranges` are given, they are measured on the inputs.
    """
    measured, vectors, fastest = calibrate(layout, inputs, progress)
    known = inputs[:BATCH], vectors[:BATCH]
    tower, content = Tower(folder, False, "float32"), b""
    for on_gpu, precision, graph in _forms(ranges or measured, gpu):
        serialised = graph.serialise(layout(graph))
        progress.advance(0)
        if (seconds := seconds_if_right(serialised, on_gpu, *known)) < fastest:
            fastest, tower, content = seconds, Tower(folder, on_gpu, precision), serialised
    graph = Graph()
    tower.graph.write_bytes(content or graph.serialise(layout(graph)))
    np.savez(tower.answers, inputs=known[0], vectors=known[1])
    progress.advance(0)
    tower.record()
    return tower


def calibrate(
    layout: Layout, inputs: np.ndarray, progress: Progress
) -> tuple[dict[str, Ranges], np.ndarray, float]:
    """Run the tower in float32.

    Returns the ranges of each layer's inputs, the unit vectors, and the seconds that a batch took.
    """
    graph = Graph()
    session = runtime.session(graph.serialise(layout(graph), *graph.layer_inputs.values()))
    vectors, seconds = [], math.inf
    seen: dict[str, list[Ranges]] = {name: [] for name in graph.layer_inputs}
    for batch in np.split(inputs, len(inputs) // BATCH):
        start = time.thread_time()
        results, *layer_inputs = session.run(None, {"input": batch})
        seconds = min(seconds, time.thread_time() - start)
        vectors.extend(results / np.linalg.norm(results, axis=1, keepdims=True))
        for name, x in zip(seen, layer_inputs, strict=True):
            seen[name].append(Ranges(x.min((0, 1)), x.max((0, 1)), x.mean((0, 1))))
        progress.advance(BATCH)
    return {name: _union(each) for name, each in seen.items()}, np.array(vectors), seconds


def seconds_if_right(graph: bytes, gpu: bool, inputs: np.ndarray, expected: np.ndarray) -> float:
    """Return how long a batch takes, or infinity if the graph fails or gives other vectors.

    This is the thread's own time, so that other programs' work does not sway the choice.
    """
    with suppress(Exception):  # onnxruntime's exceptions share no narrower base.
        run = load_graph(graph, gpu=gpu)
        check(run, inputs, expected)
        start = time.thread_time()
        run(inputs)
        return time.thread_time() - start
    return math.inf


def exact_bits() -> int:
    """Return how many bits a weight may have on this processor.

    x86 processors without VNNI add pairs of byte products in 16 bits, which saturate at
    2 × 255 × 127. With 7-bit weights they cannot. The largest products show which this is.
    """
    ones = np.ones(64, np.float32)
    weight = np.array([ones, np.eye(64)[0]] * 32, np.float32)
    graph = QuantisedGraph({"test": Ranges(0 * ones, ones, ones)}, bits=8)
    outputs = graph.project(graph.input(np.float32, 1, 16, 64), [Layer("test", weight, 0 * ones)])
    run = load_graph(graph.serialise(graph.op("Flatten", *outputs)))
    sums = run(np.ones((1, 16, 64), np.float32))[0]
    return 8 if abs(sums[0] / sums[1] - 64) < 1 else 7


def _forms(ranges: Mapping[str, Ranges], gpu: bool) -> Iterator[tuple[bool, str, Graph]]:
    """Yield the alternatives to float32: whether each runs on the GPU, its name, and its graph."""
    if gpu:
        yield True, "float16", Graph(np.float16)
    bits = exact_bits()
    yield False, "int8" if bits == 8 else "int8, 7-bit weights", QuantisedGraph(ranges, bits)


def _union(ranges: list[Ranges]) -> Ranges:
    low, high, mean = np.swapaxes(ranges, 0, 1)
    return Ranges(low.min(0), high.max(0), mean.mean(0))


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
