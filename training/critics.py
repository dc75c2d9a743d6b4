"""How far a picture is from the original, as the two encoders' early layers see it."""

import timm
import torch
from torch import Tensor
from transformers import SiglipVisionModel

from snoot.models.graphs.builder import IMAGENET_COLOURS
from snoot.models.registry import CONVNEXT, SIGLIP

CONVNEXT_STAGES = 3
SIGLIP_BLOCKS = 3


class Critics:
    """Later layers would cost several times as much to train through."""

    def __init__(self) -> None:
        name = f"hf-hub:{CONVNEXT.repository}@{CONVNEXT.revision}"
        self._convnext = timm.create_model(name, pretrained=True)
        tower = SiglipVisionModel.from_pretrained(SIGLIP.repository, revision=SIGLIP.revision)
        self._siglip = getattr(tower, "vision_model", tower)
        for network in (self._convnext, self._siglip):
            network.requires_grad_(False).eval().bfloat16().to(memory_format=torch.channels_last)

    def distance(self, pixels: Tensor, originals: Tensor) -> Tensor:
        with torch.no_grad():
            wanted = self._features(originals)
        pairs = zip(self._features(pixels), wanted, strict=True)
        return sum(((seen - due) / due.std((0, 1))).square().mean() for seen, due in pairs)

    def _features(self, pixels: Tensor) -> list[Tensor]:
        mean, spread = torch.tensor(IMAGENET_COLOURS)[..., None, None]
        grid = self._convnext.stem(((pixels - mean) / spread).bfloat16())
        grid = self._convnext.stages[:CONVNEXT_STAGES](grid)

        embeddings = self._siglip.embeddings
        patches = embeddings.patch_embedding((2 * pixels - 1).bfloat16())
        places = embeddings.position_embedding.weight.unflatten(0, (14, 14))
        margin = (14 - patches.shape[-1]) // 2
        tokens = patches.flatten(2).mT + places[margin:-margin, margin:-margin].flatten(0, 1)
        for block in self._siglip.encoder.layers[:SIGLIP_BLOCKS]:
            tokens = block(tokens, None)
        return [grid.flatten(2).mT.float(), tokens.float()]
