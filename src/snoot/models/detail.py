"""ConvNeXt's embedding with a middle layer's beside it, for small photos."""

import numpy as np
from PIL import Image

from snoot.models.encoder import Encoder, Features, Floats
from snoot.models.registry import CONVNEXT
from snoot.records.errors import SnootError

DETAIL_WEIGHT = 2.0


def evened(channels: Floats) -> Floats:
    """A signed square root: a few of the middle layer's channels dwarf the rest."""
    return np.asarray(np.sign(channels) * np.sqrt(np.abs(channels)))


class DetailEncoder(Encoder):
    """The last layer keeps what an object is, and drops the texture and layout that tell small
    close-ups apart. The layer before has them, and costs nothing more to read."""

    def __init__(self, name: str, side: int = 224) -> None:
        super().__init__(name, side)
        if self.network != CONVNEXT:
            raise SnootError(f"only {CONVNEXT.name} takes +detail")

    @property
    def fingerprint(self) -> str:
        return f"{super().fingerprint}-detail1"

    def encode(self, image: Image.Image) -> Features:
        embedding, patches, fine = self.read(image, "embedding", "patches", "fine_patches")
        halves = np.concatenate([half.mean(axis=(0, 1)) for half in np.split(fine, 2)])
        detail = evened(halves)
        detail *= DETAIL_WEIGHT * embedding.std() / detail.std()
        return Features(np.concatenate([detail, embedding]), patches)
