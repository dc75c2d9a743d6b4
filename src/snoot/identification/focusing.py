"""ConvNeXt's embedding, with two more readings of just the patches that hold the subject."""

import numpy as np
from PIL import Image

from snoot.models.detail import evened
from snoot.models.encoder import Encoder, Features


class FocusedEncoder(Encoder):
    """The plain embedding averages the background in, and keeps little of a coat's colour and
    texture, which the stage before has. Reading both costs no more of the network."""

    @property
    def fingerprint(self) -> str:
        return f"{super().fingerprint}-focus1"

    def encode(self, image: Image.Image) -> Features:
        embedding, patches, fine = self.read(image, "embedding", "patches", "fine_patches")
        centred = patches - patches.mean(axis=-1, keepdims=True)
        # The subject's patches are those that agree with the picture's embedding.
        focus = np.einsum("yxc,c->yx", centred, centred.mean(axis=(0, 1))).clip(1e-9)
        focus /= focus.sum()
        coat = evened(fine.reshape(len(focus), 2, len(focus), 2, -1).mean(axis=(1, 3)))
        subject = centred / centred.std(axis=-1, keepdims=True)
        readings = [np.einsum("yx,yxc->c", focus, grid) for grid in (coat, subject)]
        return Features(np.concatenate([*readings, embedding]), patches)
