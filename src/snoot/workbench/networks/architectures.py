"""A recipe's network: a body that gives one vector a photo, and a dense layer that reads it."""

import inspect
from collections import OrderedDict
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from snoot.records.errors import SnootError
from snoot.workbench.job import Layer
from snoot.workbench.recipe import Recipe, resolve

Shape = tuple[int, int, int]
"""Channels, height and width."""


class Normalise(nn.Module):
    """Scale pixels as a network expects them. A grey photo is spread over the channels."""

    mean: Tensor
    spread: Tensor

    def __init__(self, mean: Sequence[float], spread: Sequence[float]) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean).view(-1, 1, 1))
        self.register_buffer("spread", torch.tensor(spread).view(-1, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels - self.mean) / self.spread


def build_network(recipe: Recipe, classes: int) -> nn.Sequential:
    """`body` and then `dense`, freshly initialised from the recipe's seed."""
    if recipe.loss == "binary" and classes != 2:
        raise SnootError(f"recipe {recipe.name} is for two classes, and the data has {classes}")
    torch.manual_seed(recipe.seed)
    body = _build_body(recipe).requires_grad_(not recipe.frozen)
    _freeze_early_layers(body, recipe.frozen_share)
    dense = nn.Linear(_width(body, recipe), 1 if recipe.loss == "binary" else classes)
    network = nn.Sequential(OrderedDict(body=body, dense=dense))
    if recipe.init == "glorot":
        for layer in (dense if recipe.pretrained else network).modules():
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.xavier_uniform_(layer.weight)
                if layer.bias is not None:
                    nn.init.zeros_(layer.bias)
    return network


def _build_body(recipe: Recipe) -> nn.Module:
    if recipe.architecture.startswith("timm:"):
        return timm_body(recipe.architecture[5:], recipe.pretrained, **recipe.options)
    function = resolve(recipe.architecture)
    try:
        inspect.signature(function).bind(recipe.preprocessing.shape, **recipe.options)
    except TypeError as error:
        raise SnootError(f"recipe {recipe.name}: options: {error}") from error
    body: nn.Module = function(recipe.preprocessing.shape, **recipe.options)
    return body


def _freeze_early_layers(body: nn.Module, share: float) -> None:
    allowance = share * sum(parameter.numel() for parameter in body.parameters())
    for parameter in body.parameters():
        allowance -= parameter.numel()
        if allowance >= 0:
            parameter.requires_grad_(False)


def _width(body: nn.Module, recipe: Recipe) -> int:
    try:
        with torch.no_grad():
            output = body.eval()(torch.zeros(1, *recipe.preprocessing.shape))
    except (RuntimeError, AssertionError) as error:
        cause = f"its network does not take {recipe.side} px photos ({error})"
        raise SnootError(f"recipe {recipe.name}: {cause}") from error
    if output.ndim != 2:
        raise SnootError(f"{recipe.architecture} must give one vector a photo; pool or flatten it")
    return int(output.shape[1])


def timm_body(name: str, pretrained: bool, **options: Any) -> nn.Module:
    """A timm model without its classifier, behind the scaling that its weights expect."""
    import timm

    options.setdefault("num_classes", 0)
    try:
        model: Any = timm.create_model(name, pretrained, **options)
    except Exception as error:  # The hub's errors, timm's own, and those of a wrong option.
        cause = str(error).strip().partition("\n")[0]
        raise SnootError(f"cannot make or download timm's {name}: {cause}") from error
    return nn.Sequential(Normalise(*(model.pretrained_cfg[key] for key in ("mean", "std"))), model)


def _normalised(channels: int, width: int, stride: int = 1, kernel: int = 3) -> list[nn.Module]:
    convolution = nn.Conv2d(channels, width, kernel, stride, padding=kernel // 2, bias=False)
    return [convolution, nn.BatchNorm2d(width), nn.ReLU(inplace=True)]


def _pooled(layers: list[nn.Module], dropout: float) -> nn.Module:
    ending = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(dropout)]
    return nn.Sequential(Normalise([0.45], [0.25]), *layers, *ending)


def small_cnn(
    shape: Shape, widths: Sequence[int] = (16, 32, 64, 128), dropout: float = 0.2
) -> nn.Module:
    """Stages of two normalised convolutions, the first of which halves the picture."""
    layers: list[nn.Module] = []
    for channels, width in pairwise([shape[0], *widths]):
        layers += _normalised(channels, width, stride=2) + _normalised(width, width)
    return _pooled(layers, dropout)


class Residual(nn.Sequential):
    def forward(self, values: Tensor) -> Tensor:
        change: Tensor = super().forward(values)  # type: ignore[no-untyped-call]
        return values + change


def residual_cnn(
    shape: Shape,
    widths: Sequence[int] = (16, 32, 64, 128, 256),
    blocks: Sequence[int] = (0, 0, 1, 1, 1),
    features: int = 768,
    dropout: float = 0.2,
) -> nn.Module:
    """Stages that halve the picture, each followed by its number of residual `blocks`."""
    if len(widths) != len(blocks):
        raise SnootError(f"options: {len(widths)} widths need as many blocks, not {len(blocks)}")
    layers: list[nn.Module] = []
    for (channels, width), count in zip(pairwise([shape[0], *widths]), blocks, strict=True):
        layers += _normalised(channels, width, stride=2)
        for _ in range(count):
            layers.append(Residual(*_normalised(width, width), *_normalised(width, width)))
    return _pooled(layers + _normalised(widths[-1], features, kernel=1), dropout)


def summarise(network: nn.Module, shape: Shape) -> list[Layer]:
    """Each layer's name, kind, output shape and parameters, in the order that they run."""
    rows: dict[str, Layer] = {}

    def record(name: str, layer: nn.Module, _: Any, output: Any) -> None:
        own = list(layer.parameters(recurse=False))
        rows[name] = {
            "name": name,
            "kind": type(layer).__name__,
            "output": list(output.shape[1:]) if isinstance(output, Tensor) else [],
            "parameters": sum(parameter.numel() for parameter in own),
            "trained": sum(parameter.numel() for parameter in own if parameter.requires_grad),
        }

    layers = {
        name: layer
        for name, layer in network.named_modules()
        if list(layer.parameters(recurse=False))
        or not (list(layer.children()) or isinstance(layer, nn.Identity))
    }
    hooks = [layer.register_forward_hook(partial(record, name)) for name, layer in layers.items()]
    with torch.no_grad():
        network.eval()(torch.zeros(1, *shape))
    for hook in hooks:
        hook.remove()
    for name, layer in layers.items():
        if name not in rows:  # Its parent uses its weights without calling it.
            record(name, layer, None, None)
    return list(rows.values())
