"""One picture, seen by the quick encoder, and by the large one only on demand."""

import numpy as np
from PIL import Image

from snoot.identification.focusing import FocusedEncoder
from snoot.identification.heads import shipped_head
from snoot.identification.mending import is_worn, mended
from snoot.identification.spotting import Spots, spot
from snoot.models.encoder import Encoder, Floats
from snoot.models.registry import CONVNEXT, SIGLIP

QUICK, CLOSE = FocusedEncoder(CONVNEXT.name), Encoder(SIGLIP.name)
DOG, HUMAN, NEITHER = range(3)
"""The classes of the kind heads."""


def join_embeddings(quick: Floats, close: Floats) -> Floats:
    """What the close heads read. SigLIP compares its vector with names at unit length."""
    pooled, mean_patch = np.split(close, 2, axis=-1)
    pooled = pooled / np.sqrt(np.square(pooled).sum(axis=-1, keepdims=True))
    return np.concatenate([pooled, mean_patch, quick], axis=-1)


class Look:
    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self.embedding, self._patches = QUICK.encode(image)
        self.quick_kinds = shipped_head("quick-kind").probabilities(self.embedding)
        self._close: Floats | None = None

    @property
    def spots(self) -> Spots:
        return spot(self._patches)

    @property
    def worn(self) -> bool:
        return is_worn(self.embedding)

    def close_embedding(self) -> Floats:
        """By both encoders, and of the mended picture where it is worn."""
        if self._close is None:
            image, quick = self.image, self.embedding
            if self.worn:
                image = mended(image)
                quick = QUICK.embed(image)
            self._close = join_embeddings(quick, CLOSE.embed(image))
        return self._close

    def close_kinds(self) -> Floats:
        return shipped_head("close-kind").probabilities(self.close_embedding())
