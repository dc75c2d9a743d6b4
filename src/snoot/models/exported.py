"""A network that a recipe trained or fetched, carried inside a stored model as ONNX."""

import hashlib
import threading
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from snoot.models.head import Floats
from snoot.models.runtime import Session, open_session
from snoot.records.errors import SnootError

Resample = Literal["nearest", "box", "bilinear", "bicubic", "lanczos"]
LARGEST_SIDE = 2048


@dataclass(frozen=True, slots=True)
class Preprocessing:
    """How a photo becomes a network's input, in training and in use alike."""

    side: int
    grey: bool = False
    resample: Resample = "bicubic"

    @property
    def shape(self) -> tuple[int, int, int]:
        return 1 if self.grey else 3, self.side, self.side

    def pixels(self, image: Image.Image) -> NDArray[np.uint8]:
        """Channels x height x width, squashed to a square."""
        image = image.convert("L") if self.grey else image
        image = image.resize((self.side, self.side), Image.Resampling[self.resample.upper()])
        return np.ascontiguousarray(np.atleast_3d(np.asarray(image)).transpose(2, 0, 1))


class ExportedNetwork:
    """A graph from `pixels` (1 x channels x side x side, 0 to 1) to one vector."""

    def __init__(self, graph: bytes, preprocessing: Preprocessing) -> None:
        self.graph = graph
        self.preprocessing = preprocessing
        self.side = preprocessing.side
        digest = hashlib.sha256(graph)
        digest.update(repr(preprocessing).encode())
        self.fingerprint = f"onnx-{digest.hexdigest()[:24]}"
        self._session: Session | None = None
        self._loading = threading.Lock()

    def load(self) -> Session:
        with self._loading:
            if self._session is None:
                try:
                    self._session = open_session(self.graph)
                except Exception as error:  # ONNX Runtime's errors share no narrower base.
                    raise SnootError(f"the model's network cannot be run: {error}") from error
            return self._session

    def embed(self, image: Image.Image) -> Floats:
        pixels = self.preprocessing.pixels(image)[None] / np.float32(255)
        return np.asarray(self.load().run(None, {"pixels": pixels})[0][0])
