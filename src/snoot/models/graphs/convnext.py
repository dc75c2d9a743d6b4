"""ConvNeXt, from timm's weights."""

import numpy as np

from snoot.models.graphs.builder import IMAGENET_COLOURS, GraphBuilder

TO_CHANNELS_LAST = [0, 2, 3, 1]
TO_CHANNELS_FIRST = [0, 3, 1, 2]


def convnext(g: GraphBuilder) -> dict[str, str]:
    """`embedding`, and the feature maps `patches` (stride 32) and `fine_patches` (stride 16)."""
    x = g.op("Conv", g.scaled_pixels(*IMAGENET_COLOURS), *g.affine("stem.0"), strides=[4, 4])
    x = g.norm(g.op("Transpose", x, perm=TO_CHANNELS_LAST), g.affine("stem.1"))
    stages = []
    for stage in range(4):
        if stage:
            x = _downsample(g, x, f"stages.{stage}.downsample")
        block = 0
        while f"stages.{stage}.blocks.{block}.gamma" in g.weights:
            x = g.op("Add", x, _block(g, x, f"stages.{stage}.blocks.{block}"))
            block += 1
        stages.append(x)
    pooled = g.op("ReduceMean", x, np.array([1, 2]), keepdims=0)
    return {
        "embedding": g.norm(pooled, g.affine("head.norm")),
        "patches": stages[3],
        "fine_patches": stages[2],
    }


def _downsample(g: GraphBuilder, x: str, name: str) -> str:
    """A 2x2 convolution of stride 2, as a matrix product so that it runs in int8."""
    weight, bias = g.affine(f"{name}.1")
    x = g.norm(x, g.affine(f"{name}.0"))
    for neighbours in (2, 4):
        x = g.reshape(x, 0, 0, -1, neighbours * weight.shape[1])
        x = g.op("Transpose", x, perm=[0, 2, 1, 3])
    return g.linear(x, (weight.transpose(TO_CHANNELS_LAST).reshape(len(weight), -1), bias))


def _block(g: GraphBuilder, x: str, name: str) -> str:
    gamma = g.weights[f"{name}.gamma"]
    x = g.op("Transpose", x, perm=TO_CHANNELS_FIRST)
    x = g.op("Conv", x, *g.affine(f"{name}.conv_dw"), group=len(gamma), pads=[3] * 4)
    x = g.op("Transpose", x, perm=TO_CHANNELS_LAST)
    weight, bias = g.affine(f"{name}.mlp.fc2")
    narrow = (weight * gamma[:, None], bias * gamma)
    return g.mlp(x, name, g.affine(f"{name}.norm"), g.affine(f"{name}.mlp.fc1"), narrow, "Gelu")
