"""A small builder of ONNX graphs that use standard operators only, so any runtime can run them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper


class Layer(NamedTuple):
    """A linear layer, `weight` (outputs, inputs), or a layer norm, `weight` (channels,)."""

    name: str
    weight: np.ndarray
    bias: np.ndarray


class Graph:
    """Computes in `dtype`. A value is known by its name; the one input is called "input"."""

    def __init__(self, dtype: type[np.floating] = np.float32) -> None:
        self.dtype = np.dtype(dtype)
        self.layer_inputs: dict[str, str] = {}
        opsets = [helper.make_opsetid("", 20)]
        self._model = helper.make_model(
            onnx.GraphProto(name="tower"), opset_imports=opsets, ir_version=10
        )

    def input(self, dtype: type[np.number], *shape: int | str) -> str:
        """Declare the input, and return it in the graph's own type. A named axis has any size."""
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._model.graph.input.append(helper.make_tensor_value_info("input", element, shape))
        return self.cast("input", self.dtype)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Apply an operator to named values and constants, and return the name of its result."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"{kind}_{len(self._model.graph.node)}"
        self._model.graph.node.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def largest(self, x: str, count: int, axis: int) -> str:
        """Return the indices of the `count` largest values along `axis`."""
        indices = self.op("TopK", x, [count], axis=axis) + "_indices"
        self._model.graph.node[-1].output.append(indices)
        return indices

    def cast(self, x: str, dtype: np.dtype) -> str:
        return self.op("Cast", x, to=helper.np_dtype_to_tensor_dtype(dtype))

    def normalise(self, x: str, norm: Layer) -> str:
        return self.op("LayerNormalization", x, norm.weight, norm.bias, epsilon=1e-6)

    def linear(self, x: str, layer: Layer) -> str:
        return self.op("Add", self.op("MatMul", x, layer.weight.T), layer.bias)

    def project(self, x: str, layers: Sequence[Layer], norm: Layer | None = None) -> list[str]:
        """Apply each layer to `x`, normalised first if `norm` is given.

        Nearly all of a transformer's work is here, so this is what `QuantisedGraph` replaces.
        """
        x = self.layer_inputs[layers[0].name] = self.normalise(x, norm) if norm else x
        return [self.linear(x, layer) for layer in layers]

    def serialise(self, *outputs: str) -> bytes:
        """Return the finished graph, whose outputs are these values in float32."""
        for x in outputs:
            self._model.graph.output.append(
                helper.make_tensor_value_info(
                    self.cast(x, np.dtype(np.float32)), onnx.TensorProto.FLOAT, None
                )
            )
        return self._model.SerializeToString()

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        if array.dtype.kind == "f":
            array = array.astype(self.dtype, copy=False)
        name = f"constant_{len(self._model.graph.initializer)}"
        self._model.graph.initializer.append(numpy_helper.from_array(array, name))
        return name
