"""The linear layers of a transformer in 8-bit integers.

A few input channels are far larger than the rest, and would leave the rest few levels. As in
SmoothQuant (Xiao et al., 2023), half of that difference is moved into the weights:

    x Wᵀ + b = ((x − c) / s) (W s)ᵀ + (b + W c),    s = √(max|x − c| / max|W|)

with a factor s and, beyond the paper, a centre c for each input channel. Weights are then rounded
with one step for each output. Inputs are rounded with one fixed step, which a runtime fuses into
the operator before, except after GELU, where a few tokens dwarf the others and each has its own.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from indexer.features.embedding.graph import Graph, Layer

# Rounding errors in the first block cost more than those of all the other blocks together.
UNROUNDED = {"encoder.layers.0.self_attn.out_proj", "encoder.layers.0.mlp.fc1"}
GELU_MINIMUM = -0.17
SMALLEST_PEAK = 2.0


class Ranges(NamedTuple):
    """What each input channel of a layer held on the calibration samples, (channels,) each."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray


class QuantisedGraph(Graph):
    """A graph whose weights have `bits` bits. `ranges` is keyed like `Graph.layer_inputs`."""

    def __init__(self, ranges: Mapping[str, Ranges], bits: int) -> None:
        super().__init__()
        self._ranges = ranges
        self._largest_weight = 2 ** (bits - 1) - 1

    def project(self, x: str, layers: Sequence[Layer], norm: Layer | None = None) -> list[str]:
        name = layers[0].name
        if name in UNROUNDED:
            return super().project(x, layers, norm)
        ranges = self._ranges[name]
        centre = (ranges.low + ranges.high) / 2 if norm else np.zeros_like(ranges.low)
        reach = np.maximum(ranges.high - centre, centre - ranges.low) + 1e-3
        strongest = np.max([np.abs(layer.weight).max(axis=0) for layer in layers], axis=0) + 1e-6
        factor = np.sqrt(reach / strongest)
        after_gelu = name.endswith("mlp.fc2")
        if after_gelu:
            # Most of these channels fire rarely, so a small reach may be the samples' accident.
            factor = np.maximum(factor / np.median(factor), 1)
        if norm:
            x = self.normalise(x, Layer(name, norm.weight / factor, (norm.bias - centre) / factor))
        else:
            x = self.op("Mul", x, 1 / factor)
        low, high, mean = ((values - centre) / factor for values in ranges)

        peak = None
        if after_gelu:
            peak = self.op("Max", self.op("ReduceMax", x, [-1]), SMALLEST_PEAK)
            x = self._round_inputs(self.op("Div", x, peak), GELU_MINIMUM / SMALLEST_PEAK, 1)
        else:
            x = self._round_inputs(x, low.min(), high.max())

        results = []
        for _, weight, bias in layers:
            integers, steps = self._round_weights(weight * factor)
            rounded = self.op("DequantizeLinear", integers, steps, integers[0] * 0, axis=1)
            product = self.op("MatMul", x, rounded)
            # This is b + W c, and also cancels what rounding the weights adds on average.
            bias = bias + weight @ ranges.mean - mean @ integers * steps
            results.append(self.op("Add", self.op("Mul", product, peak) if peak else product, bias))
        return results

    def _round_inputs(self, x: str, low: float, high: float) -> str:
        low, high = min(low, 0), max(high, 1e-6)
        step = (high - low) / 255
        zero = np.uint8(round(-low / step))
        return self.op("DequantizeLinear", self.op("QuantizeLinear", x, step, zero), step, zero)

    def _round_weights(self, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the integers (inputs, outputs), and the step of each output."""
        steps = np.abs(weight).max(axis=1) / self._largest_weight + 1e-12
        return np.rint(weight.T / steps).astype(np.int8), steps
