"""What every recipe makes: networks whose embeddings, side by side, feed one linear head."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from snoot.models.cache import ensure_graph
from snoot.models.encoder import Encoder
from snoot.models.exported import ExportedNetwork
from snoot.models.head import Floats, Head
from snoot.records.errors import SnootError

Part = Encoder | ExportedNetwork


@dataclass(frozen=True, eq=False)
class Classifier:
    """A trained model. Any number of threads may share one."""

    classes: tuple[str, ...]
    parts: tuple[Part, ...]
    head: Head = field(repr=False)
    training: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """How it was made, for reports. No answer depends on this."""
    seen: frozenset[int] = field(default=frozenset(), repr=False)
    """Short hashes of the files that it learnt from."""

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Classifier":
        """Raises SnootError where the file is no model, is damaged, or is of a newer format."""
        from snoot.models.archive import read_model

        return read_model(Path(path))

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        from snoot.models.archive import write_model

        write_model(self, Path(path), overwrite)

    @property
    def side(self) -> int:
        """Photos need be decoded no larger than this."""
        return max((part.side for part in self.parts), default=1)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever an answer may."""
        described = json.dumps([self.classes, [part.fingerprint for part in self.parts]])
        content = described.encode() + self.head.weight.tobytes() + self.head.bias.tobytes()
        return hashlib.sha256(content).hexdigest()[:16]

    def prepare(self) -> None:
        """Download and build the encoders that it needs."""
        for part in self.parts:
            if isinstance(part, Encoder):
                ensure_graph(part.network)

    def embed(self, image: Image.Image) -> Floats:
        return np.concatenate([np.empty(0, np.float32), *(p.embed(image) for p in self.parts)])

    def probabilities(self, image: Image.Image) -> Floats:
        """One for each of `classes`, given an RGB image."""
        return self.read(self.embed(image))

    def read(self, embeddings: Floats) -> Floats:
        """The probabilities for an embedding, or for each row of several."""
        if embeddings.shape[-1] != len(self.head.weight):
            raise SnootError("the model is damaged: its head does not fit its networks")
        return self.head.probabilities(embeddings)
