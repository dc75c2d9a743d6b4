"""DETR with a ResNet-50, whose convolutions run in int8 with fixed scales."""

from itertools import count, takewhile

import numpy as np
from onnx import TensorProto

from snoot.models.graphs.builder import IMAGENET_COLOURS, Affine, GraphBuilder, quantize_rows

BACKBONE = "model.backbone.conv_encoder.model"
WIDTH = 256
HEADS = 8
LAYERS = 6


def detr(g: GraphBuilder) -> dict[str, str]:
    """For each of 100 queries: `classes` (COCO's) and `boxes` (centre and size, from 0 to 1)."""
    grid = _backbone(g)
    positions = _positions(g, g.op("Shape", grid))
    projection, bias = g.affine("model.input_projection")
    memory = g.reshape(grid, 1, -1, projection.shape[1])
    memory = g.linear(memory, (projection[:, :, 0, 0], bias))
    for name in (f"model.encoder.layers.{index}" for index in range(LAYERS)):
        placed = g.op("Add", memory, positions)
        memory = _attend(g, f"{name}.self_attn", memory, placed, placed, memory)
        memory = _feed_forward(g, name, memory)
    placed = g.op("Add", memory, positions)
    queries = g.weights["model.query_position_embeddings.weight"][None]
    x = g.op("Identity", np.zeros_like(queries))
    for name in (f"model.decoder.layers.{index}" for index in range(LAYERS)):
        asking = g.op("Add", x, queries)
        x = _attend(g, f"{name}.self_attn", x, asking, asking, x)
        x = _attend(g, f"{name}.encoder_attn", x, g.op("Add", x, queries), placed, memory)
        x = _feed_forward(g, name, x)
    x = boxes = g.norm(x, g.affine("model.decoder.layernorm"), 1e-5)
    for index, activation in enumerate(("Relu", "Relu", "Sigmoid")):
        boxes = g.op(activation, g.exact_linear(boxes, g.affine(f"bbox_predictor.layers.{index}")))
    classes = g.op("Softmax", g.exact_linear(x, g.affine("class_labels_classifier")))
    return {"classes": classes, "boxes": boxes}


def _backbone(g: GraphBuilder) -> str:
    """The last feature map, channels last."""
    x = _rounded(g, g.scaled_pixels(*IMAGENET_COLOURS), "input", signed=True)
    x = _convolve(g, x, "input", "conv1", "bn1", stride=2)
    x = g.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    x, source = _rounded(g, x, "conv1"), "conv1"
    for stage in range(1, 5):
        names = (f"layer{stage}.{block}" for block in count())
        for name in takewhile(lambda n: f"{BACKBONE}.{n}.conv1.weight" in g.weights, names):
            first = name.endswith(".0")
            stride = 2 if first and stage > 1 else 1
            y = _convolve(g, x, source, f"{name}.conv1", f"{name}.bn1")
            y = _convolve(g, y, f"{name}.conv1", f"{name}.conv2", f"{name}.bn2", stride)
            y = _convolve(g, y, f"{name}.conv2", f"{name}.conv3", f"{name}.bn3", relu=False)
            if first:
                skip = f"{name}.downsample"
                x = _convolve(g, x, source, f"{skip}.0", f"{skip}.1", stride, relu=False)
            x, source = _rounded(g, g.op("Relu", g.op("Add", x, y)), name), name
    return g.op("Transpose", x, perm=[0, 2, 3, 1])


def _step(g: GraphBuilder, name: str, signed: bool) -> np.float32:
    assert g.peaks is not None
    return np.float32(g.peaks[name].max() / (127 if signed else 255))


def _rounded(g: GraphBuilder, x: str, name: str, signed: bool = False) -> str:
    """Mark `x` as bytes. ONNX Runtime fuses the layers between two such marks."""
    if g.peaks is None:
        g.watch(g.op("ReduceMax", g.op("Abs", x)), name)
        return x
    scale, zero = np.array(_step(g, name, signed)), np.array(128 * signed, np.uint8)
    return g.op("DequantizeLinear", g.op("QuantizeLinear", x, scale, zero), scale, zero)


def _convolve(
    g: GraphBuilder, x: str, source: str, name: str, norm: str, stride: int = 1, relu: bool = True
) -> str:
    weight, bias = _fold_norm(g, f"{BACKBONE}.{name}", f"{BACKBONE}.{norm}")
    shape = {"strides": [stride] * 2, "pads": [weight.shape[-1] // 2] * 4}
    if g.peaks is None:
        y = g.op("Conv", x, weight, bias, **shape)
    else:
        integers, scale = quantize_rows(weight)
        product = scale * _step(g, source, signed=source == "input")
        whole_bias = np.rint(bias / product).clip(-(2**30), 2**30).astype(np.int32)
        zeros = np.zeros(len(scale), np.int8)
        kernel = g.op("DequantizeLinear", integers, scale, zeros, axis=0)
        y = g.op("Conv", x, kernel, g.op("DequantizeLinear", whole_bias, product, axis=0), **shape)
    return _rounded(g, g.op("Relu", y) if relu else y, name, signed=not relu)


def _fold_norm(g: GraphBuilder, convolution: str, norm: str) -> Affine:
    gain, bias = g.affine(norm)
    gain = gain / np.sqrt(g.weights[f"{norm}.running_var"] + 1e-5)
    weight = g.weights[f"{convolution}.weight"] * gain[:, None, None, None]
    return weight, bias - g.weights[f"{norm}.running_mean"] * gain


def _positions(g: GraphBuilder, grid_shape: str) -> str:
    """Sines and cosines of each cell's row, and then of its column."""
    channel = np.arange(WIDTH)
    rates = 2 * np.pi / 10_000 ** (channel % (WIDTH // 2) // 2 * 4 / WIDTH)
    angles = g.op("Identity", channel % 2 * np.pi / 2)
    for axis, layout in ((1, (-1, 1, 1)), (2, (1, -1, 1))):
        length = g.op("Cast", g.op("Gather", grid_shape, np.array(axis)), to=TensorProto.FLOAT)
        cells = g.op("Add", g.op("Range", np.array(0.0), length, np.array(1.0)), np.array(1.0))
        places = g.reshape(g.op("Div", cells, length), *layout)
        own_half = channel // (WIDTH // 2) == axis - 1
        angles = g.op("Add", angles, g.op("Mul", places, rates * own_half))
    return g.reshape(g.op("Sin", angles), 1, -1, WIDTH)


def _attend(g: GraphBuilder, name: str, x: str, query: str, key: str, value: str) -> str:
    parts = zip((query, key, value), "qkv", strict=True)
    query, key, value = (g.linear(y, g.affine(f"{name}.{part}_proj")) for y, part in parts)
    y = g.linear(g.attention(query, key, value, HEADS), g.affine(f"{name}.out_proj"))
    return g.norm(g.op("Add", x, y), g.affine(f"{name}_layer_norm"), 1e-5)


def _feed_forward(g: GraphBuilder, name: str, x: str) -> str:
    y = g.linear(g.op("Relu", g.linear(x, g.affine(f"{name}.fc1"))), g.affine(f"{name}.fc2"))
    return g.norm(g.op("Add", x, y), g.affine(f"{name}.final_layer_norm"), 1e-5)
