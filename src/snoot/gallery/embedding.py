"""The vector that tells one dog from another."""

import hashlib
from functools import cached_property

from PIL import Image

from snoot.gallery.features import ENCODERS, joined
from snoot.gallery.projection import DISCOUNT, shipped_checksum, shipped_projection
from snoot.models.cache import ensure_graph
from snoot.models.encoder import Floats


class Embedder:
    @cached_property
    def fingerprint(self) -> str:
        """Vectors can be compared only where this is the same."""
        parts = (*(encoder.fingerprint for encoder in ENCODERS), shipped_checksum(), DISCOUNT)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    def prepare(self) -> None:
        for encoder in ENCODERS:
            ensure_graph(encoder.network)

    def embed(self, image: Image.Image) -> Floats:
        features = joined(*(encoder.embed(image) for encoder in ENCODERS))
        return shipped_projection().vector(features)
