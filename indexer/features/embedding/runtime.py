"""The runtimes that execute a graph. Each is imported only by a process that uses it."""

import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

Run = Callable[[np.ndarray], np.ndarray]

OPENVINO = "CPU (OpenVINO)"
ONNXRUNTIME = "CPU (onnxruntime)"
CUDA = "GPU (onnxruntime, CUDA)"


def load(graph: Path, runtime: str, threads: int) -> Run:
    """A function from a batch of inputs to unit float32 vectors. Any thread may call it."""
    if runtime == OPENVINO:
        run = _openvino(graph, threads)
    else:
        run = _onnxruntime(graph, threads, gpu=runtime == CUDA)

    def unit(batch: np.ndarray) -> np.ndarray:
        vectors = run(batch)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return unit


def _openvino(graph: Path, threads: int) -> Run:
    # OpenVINO's converter reports every import to Intel, and the package loads without it.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import openvino

    settings = {
        "CACHE_DIR": str(graph.parent / "compiled"),
        "INFERENCE_NUM_THREADS": threads,
        # Pinned, the worker processes would all choose the same core.
        "ENABLE_CPU_PINNING": False,
    }
    compiled = openvino.Core().compile_model(graph, "CPU", settings)
    request, turn = compiled.create_infer_request(), threading.Lock()

    def run(batch: np.ndarray) -> np.ndarray:
        with turn:
            return request.infer([batch])[0]

    return run


def _onnxruntime(graph: Path, threads: int, gpu: bool) -> Run:
    import onnxruntime

    if gpu:
        # Finds CUDA where pip has put it. It prints its complaints, which are not results.
        with redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    provider = "CUDAExecutionProvider" if gpu else "CPUExecutionProvider"
    # Fused with its bias, a product is no longer recognised as integer, and runs in floats.
    unfused = [] if gpu else ["MatMulAddFusion"]
    session = onnxruntime.InferenceSession(
        graph, options, [provider], disabled_optimizers=unfused, enable_fallback=False
    )
    if provider not in session.get_providers():
        raise RuntimeError("onnxruntime found no usable GPU")
    return lambda batch: session.run(None, {"input": batch})[0]
