"""Write an ONNX graph layer by layer, in float or with int8 matrix products."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]
Affine = tuple[Array, Array]
"""A layer's weight, output channels first, and its bias."""

FUSED = "com.microsoft"
# Seven bits, because CPUs without VNNI overflow on the products of eight-bit weights.
WEIGHT_LEVELS = 63
# An MLP neuron that peaks this far above the layer's usual peak is computed in float.
OUTLIER_RATIO = 3.0
MOST_OUTLIERS = 64
FINE_BLOCK = 64


def quantize_rows(weight: Array) -> tuple[Array, Array]:
    """Integer weights, and the scale of each output channel."""
    peak = np.abs(weight).max(axis=tuple(range(1, weight.ndim)), keepdims=True)
    scale = np.maximum(peak, 1e-12) / WEIGHT_LEVELS
    return np.rint(weight / scale).astype(np.int8), scale.ravel()


class GraphBuilder:
    """Collects nodes over a publisher's weights.

    `peaks` holds the largest activation seen in each channel of each watched tensor. With it
    the graph is quantised. Without it the graph is float, and `finish(probe=True)` gives a
    graph that measures those peaks.
    """

    def __init__(self, weights: Mapping[str, Array], peaks: Mapping[str, Array] | None) -> None:
        self.weights = weights
        self.peaks = peaks
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._watched: dict[str, str] = {}
        self._finely = False

    def affine(self, layer: str) -> Affine:
        return self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        """Add a node and return its output's name. Arrays among the inputs become constants."""
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], output, **attributes))
        return output

    def _constant(self, value: Array) -> str:
        name = f"constant_{len(self._constants)}"
        if value.dtype.kind == "f":
            value = value.astype(np.float32, copy=False)
        self._constants.append(numpy_helper.from_array(value, name))
        return name

    @contextmanager
    def finely(self) -> Iterator[None]:
        """Give each few inputs of a layer their own scale: as exact as float, and twice as fast."""
        self._finely = True
        yield
        self._finely = False

    def watch(self, x: str, name: str) -> None:
        """Have a probe report the peaks of `x`, whose channels come last."""
        self._watched[name] = x

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape, np.int64))

    def slice(self, x: str, start: int, stop: int, axis: int) -> str:
        return self.op("Slice", x, *(np.array([n], np.int64) for n in (start, stop, axis)))

    def norm(self, x: str, layer: Affine, epsilon: float = 1e-6) -> str:
        return self.op("LayerNormalization", x, *layer, epsilon=epsilon)

    def exact_linear(self, x: str, layer: Affine) -> str:
        return self.op("Add", self.op("MatMul", x, layer[0].T), layer[1])

    def linear(self, x: str, layer: Affine) -> str:
        if self.peaks is None:
            return self.exact_linear(x, layer)
        if self._finely:
            return self._blockwise_linear(x, *layer)
        integers, scale = quantize_rows(layer[0])
        return self.op("DynamicQuantizeMatMul", x, integers.T, scale, "", layer[1], domain=FUSED)

    def _blockwise_linear(self, x: str, weight: Array, bias: Array) -> str:
        rows, columns = weight.shape
        blocks = np.pad(weight, ((0, 0), (0, -columns % FINE_BLOCK))).reshape(rows, -1, FINE_BLOCK)
        scale = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
        integers = (np.rint(blocks / scale[..., None]) + 128).astype(np.uint8)
        layout = {"K": columns, "N": rows, "bits": 8, "block_size": FINE_BLOCK}
        inputs = (x, integers, scale, "", "", bias)
        return self.op("MatMulNBits", *inputs, **layout, accuracy_level=4, domain=FUSED)

    def smoothing(self, name: str, weight: Array) -> Array:
        """Divisors for a layer's input channels that share their range with its weights."""
        if self.peaks is None:
            return np.ones(weight.shape[1], np.float32)
        ratio = np.maximum(self.peaks[name], 1e-3) / np.maximum(np.abs(weight).max(axis=0), 1e-6)
        return np.asarray(np.sqrt(ratio), np.float32)

    def smoothed_norm(self, x: str, name: str, norm: Affine, weight: Array) -> tuple[str, Array]:
        """Normalise `x` for the layer with `weight`; return it and the weight that suits it."""
        divisor = self.smoothing(name, weight)
        x = self.norm(x, (norm[0] / divisor, norm[1] / divisor))
        self.watch(x, name)
        return x, weight * divisor

    def mlp(self, x: str, name: str, norm: Affine, first: Affine, second: Affine, gelu: str) -> str:
        """Normalise, widen, apply GELU and narrow.

        A few neurons fire hundreds of times harder than the rest, and would leave them no int8
        levels. Those few take a narrow float path, so that both large products stay int8.
        """
        x, widen = self.smoothed_norm(x, f"{name}.in", norm, first[0])
        wild = self._outliers(f"{name}.hidden", len(widen))
        hidden = self.op(gelu, self.linear(x, (widen[~wild], first[1][~wild])), domain=FUSED)
        self.watch(hidden, f"{name}.hidden")
        y = self.linear(hidden, (second[0][:, ~wild], second[1]))
        if not wild.any():
            return y
        hidden = self.op(gelu, self.exact_linear(x, (widen[wild], first[1][wild])), domain=FUSED)
        return self.op("Add", y, self.op("MatMul", hidden, second[0][:, wild].T))

    def _outliers(self, name: str, width: int) -> Array:
        wild = np.zeros(width, bool)
        if self.peaks is not None:
            peaks = self.peaks[name]
            count = int((peaks > OUTLIER_RATIO * np.quantile(peaks, 0.9)).sum())
            # Whole vectors of 16 keep both paths on the kernels' quick branch.
            count = min(-(-count // 16) * 16, MOST_OUTLIERS)
            wild[np.argsort(-peaks, kind="stable")[:count]] = True
        return wild

    def attention(self, query: str, key: str, value: str, heads: int) -> str:
        return self.op("MultiHeadAttention", query, key, value, num_heads=heads, domain=FUSED)

    def scaled_pixels(self, mean: tuple[float, ...], spread: tuple[float, ...]) -> str:
        """The input, `pixels` (photos, height, width, 3 bytes), scaled as the network expects."""
        x = self.op("Cast", "pixels", to=onnx.TensorProto.FLOAT)
        x = self.op("Transpose", x, perm=[0, 3, 1, 2])
        # Flat, or the optimiser may move the channels back to the end, where this is slow.
        flat = self.op("Sub", self.reshape(x, 0, 3, -1), 255 * np.array(mean)[:, None])
        flat = self.op("Mul", flat, 1 / (255 * np.array(spread)[:, None]))
        return self.op("Reshape", flat, self.op("Shape", x))

    def finish(self, outputs: Mapping[str, str], probe: bool = False) -> onnx.ModelProto:
        if probe:
            outputs = {name: self.op("Abs", x) for name, x in self._watched.items()}
        renames = [helper.make_node("Identity", [x], [name]) for name, x in outputs.items()]
        graph = helper.make_graph(
            self._nodes + renames,
            "snoot",
            [helper.make_tensor_value_info("pixels", onnx.TensorProto.UINT8, [*"nhw", 3])],
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)


IMAGENET_COLOURS = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
