"""What `training/individuals.py` learnt about telling one dog from another."""

import hashlib
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save

from snoot.gallery.features import unit
from snoot.models.encoder import Floats

SHIPPED = Path(__file__).with_name("projection.safetensors")
DIMENSIONS = 384
# How much of a dog's likeness to a common look is discounted. Chosen on training folds.
DISCOUNT = 0.9


@dataclass(frozen=True, slots=True, eq=False)
class Projection:
    centre: Floats
    weight: Floats
    """Features x DIMENSIONS. It shrinks what pose, light and background change."""
    looks: Floats
    """Unit vectors of common looks: the mean of each breed, and of similar training dogs."""
    bar: Floats
    """How the evidence that strangers reach grows with a gallery: see `index.likely_bar`."""

    def vector(self, features: Floats) -> Floats:
        """A unit direction, then the likeness to it that any dog of that look would have."""
        # BLAS would wake threads that then spin against the other photos' threads.
        direction = unit(np.einsum("f,fd->d", features - self.centre, self.weight))
        common = DISCOUNT * np.einsum("ld,d->l", self.looks, direction).max()
        return np.append(direction, np.float32(common))

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        halved = {name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}
        path.write_bytes(save(halved))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**{name: a.astype(np.float32) for name, a in load_file(path).items()})


@cache
def shipped_projection() -> Projection:
    return Projection.load(SHIPPED)


@cache
def shipped_checksum() -> str:
    return hashlib.sha256(SHIPPED.read_bytes()).hexdigest()
