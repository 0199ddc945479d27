"""Fetching, building and repairing the model, on a tiny one."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from indexer.features import runtime
from indexer.features.embedding import source
from indexer.features.embedding.image import ImageEncoder
from indexer.features.embedding.model import ModelUnavailable, cached, prepare
from indexer.features.embedding.text import TextEncoder
from indexer.features.embedding.variants import SMALL
from indexer.progress import Cancelled, Progress
from tests.features.tiny_siglip import WIDTH, write_model

ADVICE = "--model DIR.*--features classic"


@pytest.fixture
def weights(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGFILL_CACHE", str(tmp_path / "cache"))
    return write_model(tmp_path / "weights")


class Recorder(Progress):
    def __init__(self):
        super().__init__()
        self.names = []

    def start(self, name, total=None, unit="photos"):
        self.names.append(name)
        super().start(name, total, unit)


def python(code):
    preamble = "import sys; from indexer.features.embedding import model, source; "
    command = [sys.executable, "-c", preamble + code]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stdout if done.returncode == 0 else done.stderr


def vectors(model):
    picture = Image.linear_gradient("L").convert("RGB")
    return np.vstack([ImageEncoder(model).encode([picture]), TextEncoder(model).encode(["dog"])])


def test_a_refused_download_names_the_ways_round_it(weights, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    error = python("model.prepare()").rpartition("ModelUnavailable: ")[2]
    assert error.startswith("The model could not be downloaded")
    assert "--model DIR" in error
    assert "--features classic" in error


@pytest.mark.parametrize("what", ["processor", "setup"])
def test_another_processor_or_runtime_has_the_form_chosen_again(weights, monkeypatch, what):
    signature = prepare(weights).signature
    monkeypatch.setattr(runtime, what, lambda: "another")
    assert cached(weights) is None
    assert prepare(weights).signature == signature


def test_a_built_model_is_found_with_no_heavy_import(weights):
    assert cached(weights) is None
    model = prepare(weights)
    assert model.dimensions == WIDTH
    heavy = {"numpy", "onnxruntime", "huggingface_hub"}
    code = f"model.prepare(model.Path({str(weights)!r})); print({heavy} & set(sys.modules))"
    assert python(code) == "set()\n"


def test_telemetry_is_turned_off_when_onnxruntime_loads_and_not_by_an_import(weights, monkeypatch):
    prepare(weights)
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    show = "print(model.os.environ['ORT_DISABLE_TELEMETRY']); "
    load = f"model.prepare(model.Path({str(weights)!r})).image.load(1); "
    assert python("import indexer.features.embedding.build; " + show + load + show) == "0\n1\n"


def test_the_signature_follows_the_weights_and_the_size_but_not_the_folder(weights, tmp_path):
    signature = prepare(weights).signature
    assert prepare(shutil.copytree(weights, tmp_path / "copy")).signature == signature
    assert prepare(weights, SMALL).signature != signature
    assert prepare(write_model(tmp_path / "other", seed=1)).signature != signature


def test_two_callers_at_once_build_it_once(weights):
    progress = Recorder()
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: prepare(weights, progress=progress), range(2))
    assert first == second
    assert progress.names.count("Preparing the image model") == 1


def test_a_cancelled_build_is_not_taken_for_a_finished_one(weights):
    class Impatient(Progress):
        def advance(self, amount=1):
            if any(weights.parent.glob("cache/**/image-*/graph.onnx")):
                raise Cancelled

    with pytest.raises(Cancelled):
        prepare(weights, progress=Impatient())
    assert cached(weights) is None
    assert np.allclose(np.linalg.norm(vectors(prepare(weights)), axis=1), 1)


@pytest.mark.parametrize("name", source.FILES)
def test_a_model_folder_with_a_missing_or_cut_file_is_refused_with_advice(weights, name):
    os.truncate(weights / name, 20)
    with pytest.raises(ModelUnavailable, match=f"(?s)could not be prepared.*{ADVICE}"):
        prepare(weights)
    (weights / name).unlink()
    with pytest.raises(ModelUnavailable, match=f"Cannot read .*{name}.*{ADVICE}"):
        prepare(weights)


@pytest.mark.parametrize("name", ["image-*/graph.onnx", "text/tokens.npy", "text/built.json"])
def test_a_cut_cache_file_is_built_again(weights, name):
    model = prepare(weights)
    before = vectors(model)
    os.truncate(next(model.cache.rglob(name)), 20)
    assert np.vecdot(vectors(prepare(weights)), before).min() > 0.99


@pytest.mark.parametrize("name", ["image-*/graph.onnx", "text/tokens.npy", "text/tokenizer.model"])
def test_a_garbled_cache_file_is_reported_and_then_built_again(weights, name):
    model = prepare(weights)
    before = vectors(model)
    file = next(model.cache.rglob(name))
    content = file.read_bytes()
    file.write_bytes(content[:200].ljust(len(content), b"\x01"))
    with pytest.raises(ModelUnavailable, match=r"(?s)damaged.*Run the command again"):
        vectors(prepare(weights))
    assert np.vecdot(vectors(prepare(weights)), before).min() > 0.99


def test_any_text_and_no_text_can_be_encoded(weights):
    model = prepare(weights)
    encoded = TextEncoder(model).encode(["Dog", "dog", "", "dog " * 500, "\udcff\0"])
    assert np.allclose(np.linalg.norm(encoded, axis=1), 1)
    assert np.allclose(encoded[0], encoded[1])
    assert TextEncoder(model).encode([]).shape == ImageEncoder(model).encode([]).shape == (0, WIDTH)
