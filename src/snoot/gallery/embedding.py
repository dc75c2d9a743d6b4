"""The vector that tells one dog from another."""

import numpy as np
from PIL import Image

from snoot.models.cache import ensure_graph
from snoot.models.encoder import Encoder, Floats

DIMENSIONS = 768


class Embedder:
    def __init__(self) -> None:
        self.encoder = Encoder("convnext-tiny")

    @property
    def fingerprint(self) -> str:
        return self.encoder.fingerprint

    def prepare(self) -> None:
        ensure_graph(self.encoder.network)

    def embed(self, image: Image.Image) -> Floats:
        vector = self.encoder.embed(image)
        return vector / np.linalg.norm(vector)
