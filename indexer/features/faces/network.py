"""Loading the two face networks into onnxruntime."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from indexer.features.runtime import session

Network = Callable[[np.ndarray], dict[str, np.ndarray]]
"""From one (height, width, 3) picture, with values from 0 to 255, to the outputs by name."""


def load(file: Path) -> Network:
    """Load a published network so that it takes any size of picture. Any thread may call it."""
    model = onnx.load(file)
    graph = model.graph
    del graph.input[1:], graph.value_info[:]  # SFace lists its weights as inputs.
    for value in *graph.input, *graph.output:
        value.type.tensor_type.ClearField("shape")
    _dequantise(graph)
    loaded = session(model.SerializeToString())
    source, names = graph.input[0].name, [output.name for output in graph.output]

    def run(picture: np.ndarray) -> dict[str, np.ndarray]:
        planes = np.ascontiguousarray(picture.transpose(2, 0, 1)[None], np.float32)
        return dict(zip(names, loaded.run(None, {source: planes}), strict=True))

    return run


def _dequantise(graph: onnx.GraphProto) -> None:
    """Turn the 8-bit weights into floats once. onnxruntime would do it at every call, or refuse."""
    weights = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    kept = []
    for node in graph.node:
        if node.op_type == "DequantizeLinear":
            blocks = {attribute.name: attribute.i for attribute in node.attribute}
            values, *per_block = (weights[name].astype(np.float32) for name in node.input)
            scale, zero = (each.repeat(blocks["block_size"], blocks["axis"]) for each in per_block)
            weights[node.output[0]] = (values - zero) * scale
        else:
            kept.append(node)
    used = {name for node in kept for name in node.input} & weights.keys()
    del graph.node[:], graph.initializer[:]
    graph.node.extend(kept)
    graph.initializer.extend(numpy_helper.from_array(weights[name], name) for name in sorted(used))
