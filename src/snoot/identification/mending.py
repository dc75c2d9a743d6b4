"""Undo some of a picture's blur or compression, to which both encoders lose many breeds."""

from functools import cache

import numpy as np
from PIL import Image

from snoot.identification.heads import SHIPPED, shipped_head
from snoot.identification.looking import QUICK, Look
from snoot.models.encoder import squash
from snoot.models.runtime import Session, open_session

WORN = 1
WORN_CHANCE = 0.7


def is_worn(look: Look) -> bool:
    return bool(shipped_head("wear").probabilities(look.embedding)[WORN] > WORN_CHANCE)


@cache
def _mender() -> Session:
    return open_session(SHIPPED / "mender.onnx")


def mended(image: Image.Image) -> Image.Image:
    """Squashed to the encoders' size."""
    pixels = squash(image, (QUICK.side, QUICK.side)).transpose(0, 3, 1, 2) / np.float32(255)
    ((channels,),) = _mender().run(["mended"], {"pixels": pixels})
    levels = np.rint(255 * channels.clip(0, 1)).astype(np.uint8)
    return Image.fromarray(levels.transpose(1, 2, 0))
