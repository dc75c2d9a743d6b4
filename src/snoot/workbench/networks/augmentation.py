"""Random changes to a batch of photos (count x channels x height x width, from 0 to 1)."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from snoot.records.errors import SnootError
from snoot.workbench.recipe import resolve

Augmentation = Callable[[Tensor], Tensor]


def uniform(images: Tensor, low: float, high: float) -> Tensor:
    """One random number a photo."""
    return torch.empty(len(images), device=images.device).uniform_(low, high)


def warp(images: Tensor, *matrix: Tensor) -> Tensor:
    """Resample by each photo's affine matrix, given as six entries. Borders repeat the edge."""
    theta = torch.stack(matrix, dim=1).view(-1, 2, 3)
    grid = functional.affine_grid(theta, list(images.shape), align_corners=False)
    return functional.grid_sample(images, grid, padding_mode="border", align_corners=False)


def flip(images: Tensor) -> Tensor:
    return torch.where(uniform(images, 0, 1).view(-1, 1, 1, 1) < 0.5, images.flip(3), images)


def crop(images: Tensor, least: float = 0.5, skew: float = 0.14) -> Tensor:
    size, stretch = uniform(images, least, 1).sqrt(), uniform(images, -skew, skew).exp()
    width, height = (size * stretch).clamp(max=1), (size / stretch).clamp(max=1)
    x, y = (uniform(images, -1, 1) * (1 - length) for length in (width, height))
    zero = torch.zeros_like(size)
    return warp(images, width, zero, x, zero, height, y)


def zoom(images: Tensor) -> Tensor:
    """A bolder crop, for long runs."""
    return crop(images, least=0.2, skew=0.2)


def rotate(images: Tensor) -> Tensor:
    angle = uniform(images, -15, 15) * math.pi / 180
    zero = torch.zeros_like(angle)
    return warp(images, angle.cos(), -angle.sin(), zero, angle.sin(), angle.cos(), zero)


def colour(images: Tensor) -> Tensor:
    brightness, contrast, saturation = (uniform(images, 0.8, 1.2).view(-1, 1, 1, 1) for _ in "bcs")
    images = images.mean(dim=1, keepdim=True).lerp(images, saturation)
    images = images.mean(dim=(1, 2, 3), keepdim=True).lerp(images, contrast)
    return (images * brightness).clamp(0, 1)


def erase(images: Tensor) -> Tensor:
    """Grey out a rectangle in half of the photos."""
    rows, columns = (
        (torch.linspace(0, 1, length, device=images.device) - uniform(images, 0, 1)[:, None]).abs()
        < uniform(images, 0.08, 0.25)[:, None]
        for length in images.shape[2:]
    )
    rows &= uniform(images, 0, 1)[:, None] < 0.5
    return images.masked_fill(rows[:, None, :, None] & columns[:, None, None, :], 0.5)


STEPS = {step.__name__: step for step in (flip, crop, zoom, rotate, colour, erase)}


def compose(names: Sequence[str]) -> Augmentation:
    if unknown := [name for name in names if name not in STEPS and ":" not in name]:
        choices = f"{', '.join(STEPS)} or module:function"
        raise SnootError(f"unknown augmentation {unknown[0]!r}; choose from {choices}")
    steps = [STEPS.get(name) or resolve(name) for name in names]

    def augment(images: Tensor) -> Tensor:
        for step in steps:
            images = step(images)
        return images

    return augment
