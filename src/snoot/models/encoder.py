"""Turn a picture into an embedding."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from snoot.models.cache import ensure_graph, fingerprint
from snoot.models.gpu import open_on_gpu
from snoot.models.registry import ENCODERS, Network
from snoot.models.runtime import Runner, open_session
from snoot.records.errors import SnootError

Floats = NDArray[np.float32]

_sessions: dict[tuple[Network, int | None], Runner] = {}
_loading: dict[Network, threading.Lock] = {}


def shared_session(network: Network, side: int | None) -> Runner:
    """The process's one copy of a network, for square inputs of `side` or for any shape."""
    if (network, side) not in _sessions:
        with _loading.setdefault(network, threading.Lock()):
            if (network, side) not in _sessions:
                _sessions[network, side] = open_on_gpu(network, side) or open_on_cpu(network, side)
    return _sessions[network, side]


def open_on_cpu(network: Network, side: int | None) -> Runner:
    dimensions = {"h": side, "w": side} if side else {}
    session: Runner = open_session(ensure_graph(network), n=1, **dimensions)
    return session


def squash(image: Image.Image, size: tuple[int, int]) -> NDArray[np.uint8]:
    """A network's input: an RGB image, stretched to `size`."""
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC))[None]


class Features(NamedTuple):
    embedding: Floats
    patches: Floats
    """Rows x columns x channels."""


class Encoder:
    """A frozen network at one input size. Cheap to make: it loads when first used."""

    def __init__(self, name: str, side: int = 224) -> None:
        if name not in ENCODERS:
            raise SnootError(f"unknown encoder {name!r}; choose from {', '.join(ENCODERS)}")
        self.network = ENCODERS[name]
        self.side = side
        if side < self.network.patch or side % self.network.patch:
            raise SnootError(f"{name} takes sizes that are multiples of {self.network.patch}")

    @property
    def fingerprint(self) -> str:
        """Embeddings can be compared only where this is the same."""
        return f"{fingerprint(self.network)}-{self.side}"

    def load(self) -> Runner:
        return shared_session(self.network, self.side)

    def read(self, image: Image.Image, *outputs: str) -> list[Floats]:
        feed = {"pixels": squash(image, (self.side, self.side))}
        return [batch[0] for batch in self.load().run(outputs, feed)]

    def encode(self, image: Image.Image) -> Features:
        return Features(*self.read(image, "embedding", "patches"))

    def embed(self, image: Image.Image) -> Floats:
        return self.encode(image).embedding
