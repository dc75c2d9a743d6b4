"""Write-up D's five steps. Each changes a photo with probability 0.5."""

import math
from collections.abc import Callable
from functools import wraps

import torch
from torch import Tensor

from snoot.workbench.networks.augmentation import Augmentation, uniform, warp


def _half_the_time(step: Callable[[Tensor], Tensor]) -> Augmentation:
    @wraps(step)
    def sometimes(images: Tensor) -> Tensor:
        return torch.where(uniform(images, 0, 1).view(-1, 1, 1, 1) < 0.5, step(images), images)

    return sometimes


@_half_the_time
def flip(images: Tensor) -> Tensor:
    """Top to bottom, as D's code does; its text says left to right."""
    return images.flip(2)


@_half_the_time
def rotate(images: Tensor) -> Tensor:
    angle = uniform(images, -math.pi / 4, math.pi / 4)
    cos, sin, still = angle.cos(), angle.sin(), torch.zeros_like(angle)
    return warp(images, cos, -sin, still, sin, cos, still)


@_half_the_time
def shift(images: Tensor) -> Tensor:
    x, y = (uniform(images, -0.2, 0.2) for _ in "xy")  # To `warp`, a photo is 2 wide.
    one, zero = torch.ones_like(x), torch.zeros_like(x)
    return warp(images, one, zero, x, zero, one, y)


@_half_the_time
def crop(images: Tensor) -> Tensor:
    left, top, right, bottom = (uniform(images, 0, 0.1) for _ in range(4))
    zero = torch.zeros_like(left)
    return warp(images, 1 - left - right, zero, left - right, zero, 1 - top - bottom, top - bottom)


@_half_the_time
def brighten(images: Tensor) -> Tensor:
    return (images + uniform(images, -0.1, 0.1).view(-1, 1, 1, 1)).clamp(0, 1)
