"""What two frozen encoders see in a dog's crop."""

import numpy as np
from PIL import Image

from snoot.models.encoder import Encoder, Floats

# The spread of the weights around the crop's centre, as a share of its side.
CENTRE_SPREAD = 0.25


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


class Coat(Encoder):
    """ConvNeXt's embedding, then its middle layer's colours and textures.

    The latter are weighted towards the centre, because a box's corners show the wall.
    """

    def __init__(self) -> None:
        super().__init__("convnext-tiny")

    @property
    def fingerprint(self) -> str:
        return f"{super().fingerprint}-coat{CENTRE_SPREAD}"

    def embed(self, image: Image.Image) -> Floats:
        embedding, patches = self.read(image, "embedding", "fine_patches")
        offsets = (np.arange(len(patches), dtype=np.float32) + 0.5) / len(patches) - 0.5
        weights = np.exp(-0.5 * (offsets / CENTRE_SPREAD) ** 2)
        texture = np.einsum("r,c,rcd->d", weights, weights, unit(patches))
        return np.concatenate([unit(embedding), unit(texture)])


ENCODERS = (Encoder("dinov2-base"), Coat())


def joined(dinov2: Floats, coat: Floats) -> Floats:
    """One feature vector, or one a row, from what each of ENCODERS gives.

    DINOv2's class token tells faces apart best, and ConvNeXt holds better across poses. DINOv2's
    mean patch is left out: it mostly describes the scene.
    """
    return np.concatenate([unit(dinov2[..., : dinov2.shape[-1] // 2]), coat], axis=-1)
