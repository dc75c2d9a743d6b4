"""Vision transformers: DINOv2, and the image tower of SigLIP 2."""

from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from snoot.models.graphs.builder import FUSED, IMAGENET_COLOURS, Affine, Array, GraphBuilder

HEAD_WIDTH = 64


class _Block(NamedTuple):
    attention_norm: Affine
    query: Affine
    key: Affine
    value: Affine
    project: Affine
    mlp_norm: Affine
    widen: Affine
    narrow: Affine


def dinov2(g: GraphBuilder) -> dict[str, str]:
    """`embedding` (the class token beside the mean patch) and `patches`."""

    def scaled(layer: str, by: str) -> Affine:
        weight, bias = g.affine(layer)
        return weight * g.weights[by][:, None], bias * g.weights[by]

    positions = g.weights["embeddings.position_embeddings"][0]
    pixels = g.scaled_pixels(*IMAGENET_COLOURS)
    stem = g.affine("embeddings.patch_embeddings.projection")
    x, grid_shape = _embed_patches(g, pixels, stem, positions[1:])
    class_token = g.weights["embeddings.cls_token"] + positions[0]
    class_tokens = g.op("Expand", class_token, g.op("Shape", g.slice(x, 0, 1, axis=1)))
    x = g.op("Concat", class_tokens, x, axis=1)
    for name in _layers(g, "encoder.layer.{}", "norm1"):
        block = _Block(
            g.affine(f"{name}.norm1"),
            g.affine(f"{name}.attention.attention.query"),
            g.affine(f"{name}.attention.attention.key"),
            g.affine(f"{name}.attention.attention.value"),
            scaled(f"{name}.attention.output.dense", f"{name}.layer_scale1.lambda1"),
            g.affine(f"{name}.norm2"),
            g.affine(f"{name}.mlp.fc1"),
            scaled(f"{name}.mlp.fc2", f"{name}.layer_scale2.lambda1"),
        )
        x = _transform(g, x, name, block, "Gelu")
    x = g.norm(x, g.affine("layernorm"))
    patches = g.slice(x, 1, 2**31, axis=1)
    pooled = g.op("Concat", g.slice(x, 0, 1, axis=1), _mean_token(g, patches), axis=2)
    return {"embedding": g.reshape(pooled, 0, -1), "patches": g.op("Reshape", patches, grid_shape)}


def siglip(g: GraphBuilder) -> dict[str, str]:
    """`embedding` (the vector that is compared with text, beside the mean patch) and `patches`."""
    pixels = g.scaled_pixels((0.5,) * 3, (0.5,) * 3)
    stem = g.affine("vision_model.embeddings.patch_embedding")
    positions = g.weights["vision_model.embeddings.position_embedding.weight"]
    x, grid_shape = _embed_patches(g, pixels, stem, positions)
    parts = ["layer_norm1", *(f"self_attn.{n}_proj" for n in ("q", "k", "v", "out"))]
    parts += ["layer_norm2", "mlp.fc1", "mlp.fc2"]
    for index, name in enumerate(_layers(g, "vision_model.encoder.layers.{}", "layer_norm1")):
        block = _Block(*(g.affine(f"{name}.{part}") for part in parts))
        # In plain int8 the first block alone would cause five times the error of all the others.
        with g.finely() if index == 0 else nullcontext():
            x = _transform(g, x, name, block, "FastGelu")
    x = g.norm(x, g.affine("vision_model.post_layernorm"))
    pooled = g.op("Concat", _attention_pool(g, x, "vision_model.head"), _mean_token(g, x), axis=2)
    return {"embedding": g.reshape(pooled, 0, -1), "patches": g.op("Reshape", x, grid_shape)}


def _layers(g: GraphBuilder, pattern: str, member: str) -> list[str]:
    names = (pattern.format(index) for index in range(len(g.weights)))
    return [name for name in names if f"{name}.{member}.weight" in g.weights]


def _mean_token(g: GraphBuilder, x: str) -> str:
    return g.op("ReduceMean", x, np.array([1]))


def _embed_patches(g: GraphBuilder, pixels: str, stem: Affine, positions: Array) -> tuple[str, str]:
    """Tokens for an input of any size, and the channels-last shape of their grid."""
    width, _, patch, _ = stem[0].shape
    side = round(len(positions) ** 0.5)
    x = g.op("Conv", pixels, *stem, strides=[patch, patch])
    grid = positions.T.reshape(1, width, side, side)
    one_photo = g.op("Concat", np.array([1]), g.op("Shape", x, start=1), axis=0)
    x = g.op("Add", x, g.op("Resize", grid, "", "", one_photo, mode="cubic"))
    x = g.op("Transpose", x, perm=[0, 2, 3, 1])
    return g.reshape(x, 0, -1, width), g.op("Shape", x)


def _transform(g: GraphBuilder, x: str, name: str, block: _Block, gelu: str) -> str:
    width = len(block.query[1])
    inputs = (block.query, block.key, block.value)
    stacked = np.concatenate([weight for weight, _ in inputs])
    normed, stacked = g.smoothed_norm(x, f"{name}.attention", block.attention_norm, stacked)
    # Attention is linear in its values, so their projection can absorb the next layer's smoothing.
    divisor = g.smoothing(f"{name}.attended", block.project[0])
    query, key, value = np.split(stacked, 3)
    attended = g.attention(
        g.linear(normed, (query, block.query[1])),
        g.linear(normed, (key, block.key[1])),
        g.linear(normed, (value / divisor[:, None], block.value[1] / divisor)),
        width // HEAD_WIDTH,
    )
    g.watch(attended, f"{name}.attended")
    x = g.op("Add", x, g.linear(attended, (block.project[0] * divisor, block.project[1])))
    return g.op("Add", x, g.mlp(x, name, block.mlp_norm, block.widen, block.narrow, gelu))


def _attention_pool(g: GraphBuilder, x: str, name: str) -> str:
    """SigLIP's pooling. Its one query is constant, so it is folded into the key projection."""
    query, key, value = np.split(g.weights[f"{name}.attention.in_proj_weight"], 3)
    query_bias, _, value_bias = np.split(g.weights[f"{name}.attention.in_proj_bias"], 3)
    width = len(query_bias)
    probe = (query @ g.weights[f"{name}.probe"].ravel() + query_bias).reshape(-1, HEAD_WIDTH)
    scorer = np.einsum("hd,hdw->wh", probe, key.reshape(-1, HEAD_WIDTH, width)) / HEAD_WIDTH**0.5
    scores = g.op("Transpose", g.op("MatMul", x, scorer), perm=[0, 2, 1])
    mixed = g.reshape(g.op("MatMul", g.op("Softmax", scores), x), 0, -1, 1, width)
    values = g.op("MatMul", mixed, value.reshape(-1, HEAD_WIDTH, width).transpose(0, 2, 1))
    y = g.op("Add", g.reshape(values, 0, 1, width), value_bias)
    y = g.exact_linear(y, g.affine(f"{name}.attention.out_proj"))
    hidden = g.exact_linear(g.norm(y, g.affine(f"{name}.layernorm")), g.affine(f"{name}.mlp.fc1"))
    hidden = g.op("FastGelu", hidden, domain=FUSED)
    return g.op("Add", y, g.exact_linear(hidden, g.affine(f"{name}.mlp.fc2")))
