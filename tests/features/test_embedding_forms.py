"""Every form that a tower can take computes the same thing."""

from functools import partial

import numpy as np
import pytest

from indexer.features import runtime
from indexer.features.embedding import build, samples
from indexer.features.embedding.graph import Graph, Layer
from indexer.features.embedding.inputs import BATCH, patches
from indexer.features.embedding.merge import merge
from indexer.features.embedding.quantise import QuantisedGraph
from indexer.features.embedding.siglip import Weights, image_tower
from indexer.features.embedding.tower import load_graph
from indexer.features.embedding.variants import SMALL
from indexer.progress import Progress
from tests.features.tiny_siglip import WIDTH, write_model

PICTURES = patches(samples.pictures(), SMALL.size)


@pytest.fixture(scope="module")
def layout(tmp_path_factory):
    weights = Weights(write_model(tmp_path_factory.mktemp("tiny") / "weights"), "vision")
    return partial(image_tower, weights=weights, variant=SMALL)


def run(graph, output, inputs):
    return load_graph(graph.serialise(output))(inputs)


def test_the_float16_and_seven_bit_forms_agree_with_float32(layout):
    ranges, exact, _ = build.calibrate(layout, PICTURES, Progress())
    for graph in Graph(np.float16), QuantisedGraph(ranges, bits=7):
        assert np.vecdot(run(graph, layout(graph), PICTURES[:BATCH]), exact[:BATCH]).min() > 0.995


def test_one_huge_channel_does_not_drown_the_others():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(BATCH, 50, 64)).astype(np.float32)
    weight = rng.normal(size=(32, 64))
    x[..., 0] *= 1000
    weight[:, 0] /= 1000

    def layout(graph):
        layer = Layer("layer", weight, np.zeros(32))
        return graph.op("Flatten", *graph.project(graph.input(np.float32, *x.shape), [layer]))

    ranges, exact, _ = build.calibrate(layout, x, Progress())
    graph = QuantisedGraph(ranges, bits=7)
    assert np.vecdot(run(graph, layout(graph), x), exact).min() > 0.999


def merged(x, importance, *keeps):
    """The tokens and their sizes after merging to each number in turn, in order of size."""
    graph, sizes = Graph(), None
    tokens = graph.input(np.float32, BATCH, *x.shape)
    for keep in keeps:
        weights = sizes or graph.op("Identity", np.tile(importance, (BATCH, 1, 1)))
        tokens, sizes = merge(graph, tokens, sizes, tokens, weights, keep)
    session = runtime.session(graph.serialise(tokens, sizes))
    tokens, sizes = session.run(None, {"input": np.tile(np.float32(x), (BATCH, 1, 1))})
    order = np.argsort(sizes[0, 0])
    return tokens[0, order], sizes[0, 0, order].tolist()


def test_merging_keeps_one_token_for_each_group_of_look_alikes_and_counts_them():
    members = np.array([0, 0, 1, 0, 2, 1, 0, 0])
    x = 9 * np.eye(3)[members] + np.linspace(-0.1, 0.1, 8)[:, None]
    tokens, sizes = merged(x, np.linspace(1, 2, 8), 3)
    assert sizes == [1, 2, 5]
    assert np.allclose(tokens, [x[members == each].mean(0) for each in (2, 1, 0)], atol=1e-5)
    tokens, sizes = merged(x, np.linspace(1, 2, 8), 3, 1)
    assert sizes == [8]
    assert np.allclose(tokens, x.mean(0), atol=1e-5)


def test_merging_identical_tokens_leaves_no_group_empty():
    tokens, sizes = merged(np.ones((8, 3)), np.ones(8), 3)
    assert sizes == [1, 1, 6]
    assert np.allclose(tokens, 1)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_without_a_usable_gpu_the_tower_runs_on_the_cpu(layout, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert not build.build_tower(tmp_path, layout, PICTURES, Progress(), gpu=True).gpu


@pytest.mark.parametrize(
    ("slow", "bits", "chosen"),
    [(Graph, 7, "int8"), (QuantisedGraph, 7, "float32"), (Graph, 2, "float32")],
)
def test_the_fastest_form_that_agrees_with_float32_is_chosen(
    layout, tmp_path, monkeypatch, slow, bits, chosen
):
    def burdened(graph):
        x = layout(graph)
        if type(graph) is not slow:
            return x
        burden = graph.op("Mul", graph.op("ReduceMax", x), np.zeros((1200, 1200)))
        return graph.op("Add", x, graph.op("ReduceMax", graph.op("MatMul", burden, burden)))

    monkeypatch.setattr(build, "exact_bits", lambda: bits)
    tower = build.build_tower(tmp_path, burdened, PICTURES[:BATCH], Progress(), gpu=False)
    assert tower.precision.startswith(chosen)
    assert tower.load(threads=1)(PICTURES[:BATCH]).shape == (BATCH, WIDTH)
