"""The training loop. Each epoch has its own seed, so a resumed run equals an unbroken one."""

import math
import time
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from snoot.records.errors import SnootError
from snoot.records.files import replacing
from snoot.workbench.networks.augmentation import compose
from snoot.workbench.networks.objective import (
    class_logits,
    make_optimiser,
    rate_factor,
    training_loss,
)
from snoot.workbench.networks.stores import Store
from snoot.workbench.recipe import Recipe
from snoot.workbench.watching import Watcher

CHECKPOINT_SECONDS = 5.0
"""Epochs that are quicker than this share a checkpoint."""


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise SnootError(f"cannot use the device {name!r}: {error}") from error


def _has_quick_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


class Loop:
    def __init__(self, model: nn.Module, dense: nn.Module, recipe: Recipe, watcher: Watcher):
        self.recipe, self.watcher = recipe, watcher
        self.device = choose_device(recipe.device)
        self.model = model.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimiser = make_optimiser(model, dense, recipe)
        self.augment = compose(() if recipe.copies else recipe.augment)
        self.mixed = recipe.precision == "mixed" and _has_quick_bfloat16(self.device)
        self.history: list[dict[str, float]] = []
        self._kept: dict[str, Any] | None = None

    def run(self, train: Store, valid: Store | None, checkpoint: Path) -> None:
        """Train, and leave the model with the weights of `kept_epoch`."""
        self._resume(checkpoint)
        saved = -math.inf
        while not self._finished():
            started = time.monotonic()
            figures = {"epoch": len(self.history) + 1, **self._train_epoch(train)}
            if valid is not None:
                logits = self.logits(valid)
                figures["valid_loss"] = functional.cross_entropy(logits, valid.labels).item()
                figures["valid_accuracy"] = (logits.argmax(1) == valid.labels).float().mean().item()
            if not all(map(math.isfinite, figures.values())):
                raise SnootError(f"training diverged in epoch {figures['epoch']}; lower the rate")
            self.history.append(figures | {"seconds": time.monotonic() - started})
            if self._chooses_epoch() and self._best_epoch() == len(self.history):
                self._kept = deepcopy(self.model.state_dict())
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                self._save(checkpoint)
                saved = time.monotonic()
            self.watcher.note(_epoch_line(self.history[-1], self.recipe.epochs))
        if self._kept is not None:
            self.model.load_state_dict(self._kept)

    @property
    def kept_epoch(self) -> int:
        return self._best_epoch() if self._chooses_epoch() else len(self.history)

    def _train_epoch(self, store: Store) -> dict[str, float]:
        recipe, epoch = self.recipe, len(self.history)
        torch.manual_seed(recipe.seed * 1_000_003 + epoch + 1)
        self.model.train()
        batches = self._batches(store.labels)
        totals = torch.zeros(2, device=self.device)
        for step, rows in enumerate(self.watcher.track(batches, "Training", len(batches))):
            factor = rate_factor((epoch + (step + 0.5) / len(batches)) / recipe.epochs, recipe)
            for group in self.optimiser.param_groups:
                group["lr"] = group["peak"] * factor
            inputs = self.augment(store.inputs(rows, self.device))
            labels = store.labels[rows].to(self.device)
            logits, loss = self._forward_with_loss(inputs, labels)
            self.optimiser.zero_grad()
            torch.autograd.backward(loss)
            self.optimiser.step()
            totals += torch.stack([loss.detach() * len(rows), (logits.argmax(1) == labels).sum()])
        mean_loss, accuracy = (totals / sum(map(len, batches))).tolist()
        return {"loss": mean_loss, "accuracy": accuracy}

    def _batches(self, labels: Tensor) -> list[Tensor]:
        if self.recipe.balance:
            chances = 1 / torch.bincount(labels)[labels]
            order = torch.multinomial(chances, len(labels), replacement=True)
        else:
            order = torch.randperm(len(labels))
        batches = list(order.split(self.recipe.batch))
        if len(batches[-1]) == 1 < self.recipe.batch:  # Batch normalisation needs two photos.
            batches[-2:] = [torch.cat(batches[-2:])]
        return batches

    def _forward_with_loss(self, inputs: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        if not (mixup := self.recipe.mixup):
            logits = self._forward(inputs)
            return logits, training_loss(logits, labels, self.recipe)
        share = 0.5 - abs(float(torch.distributions.Beta(mixup, mixup).sample()) - 0.5)
        logits = self._forward(inputs.lerp(inputs.roll(1, 0), share))
        own, other = (training_loss(logits, y, self.recipe) for y in (labels, labels.roll(1)))
        return logits, own.lerp(other, share)

    def _forward(self, inputs: Tensor) -> Tensor:
        if inputs.ndim == 4:
            inputs = inputs.contiguous(memory_format=torch.channels_last)
        if not self.mixed:
            return class_logits(self.model(inputs))
        with torch.autocast(self.device.type, torch.bfloat16):
            return class_logits(self.model(inputs))

    def logits(self, store: Store) -> Tensor:
        self.model.eval()
        batches = torch.arange(len(store.labels)).split(max(self.recipe.batch, 32))
        with torch.no_grad():
            return torch.cat([self._forward(store.inputs(b, self.device)).cpu() for b in batches])

    def _chooses_epoch(self) -> bool:
        return self.recipe.keep != "last" and "valid_loss" in self.history[0]

    def _best_epoch(self) -> int:
        def badness(figures: dict[str, float]) -> tuple[float, float]:
            by_accuracy = self.recipe.keep == "best-accuracy"
            return -figures["valid_accuracy"] * by_accuracy, figures["valid_loss"]

        return int(min(self.history, key=badness)["epoch"])

    def _finished(self) -> bool:
        done, patience = len(self.history), self.recipe.patience
        if patience and done and "valid_loss" in self.history[0]:
            return done >= min(self._best_epoch() + patience, self.recipe.epochs)
        return done >= self.recipe.epochs

    def _save(self, checkpoint: Path) -> None:
        state = {"model": self.model.state_dict(), "optimiser": self.optimiser.state_dict()}
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        with replacing(checkpoint) as scratch, scratch.open("wb") as file:
            torch.save(state | {"kept": self._kept, "history": self.history}, file)

    def _resume(self, checkpoint: Path) -> None:
        if not checkpoint.exists():
            return
        try:
            state = torch.load(checkpoint, map_location="cpu", weights_only=True)
            self.model.load_state_dict(state["model"])
            self.optimiser.load_state_dict(state["optimiser"])
        except Exception as error:  # A damaged file fails in many ways, as does a changed network.
            raise SnootError(
                f"cannot resume from {checkpoint}; delete it to start again"
            ) from error
        self._kept, self.history = state["kept"], state["history"]
        self.watcher.note(f"Resuming after epoch {len(self.history)}.")


def _epoch_line(figures: dict[str, float], epochs: int) -> str:
    line = "Epoch {epoch}/{0}: loss {loss:.3f}, accuracy {accuracy:.1%}"
    if "valid_loss" in figures:
        line += "; validation loss {valid_loss:.3f}, accuracy {valid_accuracy:.1%}"
    return (line + " ({seconds:.1f} s)").format(epochs, **figures)
