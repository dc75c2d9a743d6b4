"""Undo some of a picture's blur or compression, to which both encoders lose many breeds."""

from functools import cache

import numpy as np
from PIL import Image

from snoot.identification.heads import SHIPPED, shipped_head
from snoot.models.encoder import Floats, squash
from snoot.models.runtime import Session, open_session

SIDE = 224
WORN = 1
WORN_CHANCE = 0.7


def is_worn(embedding: Floats) -> bool:
    return bool(shipped_head("wear").probabilities(embedding)[WORN] > WORN_CHANCE)


@cache
def _mender() -> Session:
    return open_session(SHIPPED / "mender.onnx")


def mended(image: Image.Image) -> Image.Image:
    """Squashed to the encoders' size."""
    pixels = squash(image, (SIDE, SIDE)).transpose(0, 3, 1, 2) / np.float32(255)
    ((channels,),) = _mender().run(["mended"], {"pixels": pixels})
    levels = np.rint(255 * channels.clip(0, 1)).astype(np.uint8)
    return Image.fromarray(levels.transpose(1, 2, 0))
