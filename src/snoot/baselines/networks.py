"""The write-ups' networks, up to the last dense layer, which the workbench adds."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from snoot.workbench.networks.architectures import Shape, timm_body

# ReLU and max-pooling commute, so ReLU goes second here, where it has a quarter of the work.


class Dropout(nn.Dropout):
    """Cuts four draws from each random number. On a CPU, PyTorch's own, which draws one at a time,
    takes a fifth of D's training."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and 0 < self.p < 1 and values.is_cpu):
            return super().forward(values)
        words = torch.empty(math.ceil(values.numel() / 4), dtype=torch.int64)
        draws = words.random_(-(2**63), None).view(torch.int16)
        layout = torch.empty_like(values).stride()
        kept = draws.as_strided(values.shape, layout) >= int(self.p * 2**16) - 2**15
        return values * kept.view(torch.uint8).to(values.dtype) / (1 - self.p)


def dog_cnn(
    shape: Shape,
    widths: Sequence[int],
    kernel: int = 3,
    stride: int = 1,
    hidden: int = 0,
    dropout: float = 0,
) -> nn.Module:
    """Pooled, same-padded convolutions; then `hidden` dense units, or else a global average."""
    layers: list[nn.Module] = []
    channels, side, _ = shape
    for width in widths:
        layers += _same_padded(channels, width, side, kernel, stride)
        layers += [nn.MaxPool2d(2), nn.ReLU()]
        channels, side = width, math.ceil(side / stride) // 2
    if hidden:
        layers += [Dropout(dropout), nn.Flatten(), nn.Linear(channels * side**2, hidden)]
        layers += [nn.ReLU()]
    else:
        layers += [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    return nn.Sequential(*layers, Dropout(dropout))


def _same_padded(channels: int, width: int, side: int, kernel: int, stride: int) -> list[nn.Module]:
    """Keras puts an odd pixel of padding at the right and the bottom."""
    before, odd = divmod(max((math.ceil(side / stride) - 1) * stride + kernel - side, 0), 2)
    convolution = nn.Conv2d(channels, width, kernel, stride, padding=before)
    return [nn.ZeroPad2d((0, 1, 0, 1)), convolution] if odd else [convolution]


def eye_cnn(
    shape: Shape, stages: Sequence[Sequence[int]], hidden: int, dropout: float = 0
) -> nn.Module:
    """Stages of unpadded 3x3 convolutions, each stage pooled; then `hidden` dense units."""
    layers: list[nn.Module] = []
    channels, side, _ = shape
    for widths in stages:
        for width in widths:
            layers += [nn.Conv2d(channels, width, 3), nn.ReLU()]
            channels, side = width, side - 2
        layers.insert(-1, nn.MaxPool2d(2))
        layers.append(Dropout(dropout))
        side //= 2
    dense = nn.Linear(channels * max(side, 1) ** 2, hidden)
    return nn.Sequential(*layers, nn.Flatten(), dense, nn.ReLU(), Dropout(dropout))


def vgg(shape: Shape, name: str, download: bool = True) -> nn.Module:
    """VGG's convolutions, averaged. Without a classifier, timm's still has two dense layers."""
    body: Any = timm_body(name, download)
    scaling, model = body
    return nn.Sequential(scaling, model.features, nn.AdaptiveAvgPool2d(1), nn.Flatten())
