"""A recipe's loss, optimiser and rate."""

import math
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from snoot.records.errors import SnootError
from snoot.workbench.recipe import Recipe, resolve

OPTIMISERS: dict[str, Any] = {
    "adamw": torch.optim.AdamW,
    "adam": torch.optim.Adam,
    "rmsprop": torch.optim.RMSprop,
    "sgd": partial(torch.optim.SGD, momentum=0.9),
}
FOCUS = 2


def class_logits(outputs: Tensor) -> Tensor:
    """One sigmoid unit is a softmax over it and zero, and its loss is the same."""
    outputs = outputs.float()
    return functional.pad(outputs, (1, 0)) if outputs.shape[1] == 1 else outputs


def training_loss(logits: Tensor, labels: Tensor, recipe: Recipe) -> Tensor:
    smoothing = recipe.smoothing
    losses = functional.cross_entropy(logits, labels, reduction="none", label_smoothing=smoothing)
    if recipe.loss == "focal":
        losses = losses * (1 - logits.softmax(dim=1).gather(1, labels[:, None])[:, 0]) ** FOCUS
    return losses.mean()


def make_optimiser(model: nn.Module, dense: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    if recipe.optimiser not in OPTIMISERS and ":" not in recipe.optimiser:
        choices = f"{', '.join(OPTIMISERS)} or module:function"
        raise SnootError(f"unknown optimiser {recipe.optimiser!r}; choose from {choices}")
    last = set(dense.parameters())
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for parameter in model.parameters():
        rate = (parameter in last and recipe.head_rate) or recipe.rate
        decay = recipe.weight_decay if parameter.ndim > 1 else 0  # Not biases and norms.
        groups.setdefault((rate, decay), []).append(parameter)
    settings = [
        {"params": parameters, "lr": rate, "peak": rate, "weight_decay": decay}
        for (rate, decay), parameters in groups.items()
    ]
    make = OPTIMISERS.get(recipe.optimiser) or resolve(recipe.optimiser)
    try:
        optimiser: torch.optim.Optimizer = make(settings, **recipe.optimiser_options)
    except (TypeError, ValueError) as error:
        raise SnootError(f"recipe {recipe.name}: optimiser_options: {error}") from error
    return optimiser


def rate_factor(progress: float, recipe: Recipe) -> float:
    """The share of the peak rate, `progress` of the way through training."""
    if progress < recipe.warmup:
        return progress / recipe.warmup
    if recipe.schedule == "constant":
        return 1
    return (1 + math.cos(math.pi * (progress - recipe.warmup) / (1 - recipe.warmup))) / 2
