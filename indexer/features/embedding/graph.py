"""A small builder of ONNX graphs."""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

FUSED = {"MultiHeadAttention", "FastGelu", "MatMulIntegerToFloat"}


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        output = f"{kind}_{len(self.nodes)}"
        domain = "com.microsoft" if kind in FUSED else None
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def constant(self, value: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def finish(self, dtype: int, shape: list, output: str) -> bytes:
        graph = helper.make_graph(
            self.nodes,
            "tower",
            [helper.make_tensor_value_info("input", dtype, shape)],
            [helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()
