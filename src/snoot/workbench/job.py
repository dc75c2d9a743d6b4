"""What a trainer is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

import numpy as np

from snoot.models.classifier import Classifier, Part
from snoot.models.detail import DetailEncoder
from snoot.models.encoder import Encoder
from snoot.models.head import Floats
from snoot.records.errors import PhotoError, SnootError
from snoot.workbench.data.dataset import Example
from snoot.workbench.embedding import embed_files
from snoot.workbench.recipe import Recipe
from snoot.workbench.watching import Watcher


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    classes: tuple[str, ...]
    train: Sequence[Example]
    valid: Sequence[Example]
    """May be empty. A trainer never sees the test photos."""
    watcher: Watcher


class Layer(TypedDict):
    name: str
    kind: str
    output: list[int]
    parameters: int
    trained: int


class Trained(NamedTuple):
    classifier: Classifier
    """Reports show the `history`, `layers` and `candidates` in its `training`."""
    out_of_fold: Floats | None = None
    """Each training photo's probabilities from a head that did not learn it; NaN if none."""


def describe(part: Part) -> str:
    if not isinstance(part, Encoder):
        return "the network"
    return f"{part.network.name}@{part.side}{'+detail' if isinstance(part, DetailEncoder) else ''}"


def features_of(parts: Sequence[Part], examples: Sequence[Example], watcher: Watcher) -> Floats:
    """A row for each photo: the parts' embeddings side by side."""
    blocks = [np.empty((len(examples), 0), np.float32)]
    for part in parts:
        vectors = embed_files(part, (example.path for example in examples))
        tracked = watcher.track(vectors, f"Embedding with {describe(part)}", len(examples))
        for row, (vector, example) in enumerate(zip(tracked, examples, strict=True)):
            if isinstance(vector, PhotoError):
                raise SnootError(f"{example.name} changed during the run: {vector}")
            if not row:
                blocks.append(np.empty((len(examples), len(vector)), np.float32))
            blocks[-1][row] = vector
    return blocks[-1] if len(blocks) == 2 else np.concatenate(blocks, axis=1)
