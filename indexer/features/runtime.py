"""onnxruntime, and what a graph that is built for it on this machine depends on.

Only `session` imports it, so that a built model is found without that cost.
"""

import importlib.metadata
import importlib.util
import os
import platform
import re
import shutil
import sys
import zlib
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def session(graph: Path | bytes, *, threads: int = 1, gpu: bool = False) -> "InferenceSession":
    """Load an ONNX graph. Any thread may run the session."""
    # Unless this is set before it loads, onnxruntime reports its use to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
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
    loaded = onnxruntime.InferenceSession(
        graph, options, [provider], disabled_optimizers=unfused, enable_fallback=False
    )
    if provider not in loaded.get_providers():
        raise RuntimeError("onnxruntime found no usable GPU")
    return loaded


def has_cuda() -> bool:
    """Return whether the installed onnxruntime is the GPU build."""
    spec = importlib.util.find_spec("onnxruntime")
    return bool(spec and spec.origin and any(Path(spec.origin).parent.glob("capi/*_cuda.*")))


@cache
def processor() -> str:
    """Return a short name that differs between processors with different vector instructions."""
    try:
        with open("/proc/cpuinfo", encoding="utf-8") as lines:
            flags = next((line for line in lines if line.startswith(("flags", "Features"))), "")
        kind = " ".join(re.findall(r"\b(?:avx|amx|asimd|i8mm|sve|sme)\w*", flags))
    except OSError:
        kind = platform.processor()
    return f"{platform.machine()}-{zlib.crc32(kind.encode()):08x}"


@cache
def setup() -> str:
    """Return a text that changes with onnxruntime's version and with the GPUs that it can see."""
    if not has_cuda():
        return f"onnxruntime {_versions('onnxruntime')}"
    gpus = sorted(path.name for path in Path("/proc/driver/nvidia/gpus").glob("*"))
    driver, visible = bool(shutil.which("nvidia-smi")), os.environ.get("CUDA_VISIBLE_DEVICES")
    return f"onnxruntime-gpu {_versions('onnxruntime-gpu')} {driver=} {gpus=} {visible=}"


def _versions(package: str) -> list[str]:
    return [each.version for each in importlib.metadata.distributions(name=package)]
