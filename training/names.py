"""SigLIP 2's reading of names: a classifier that needs no labelled photo."""

import hashlib

import numpy as np

from snoot.breeds.catalogue import all_breeds
from snoot.gallery.features import unit
from snoot.models.cache import cache_folder
from snoot.models.encoder import Floats
from snoot.models.registry import SIGLIP

TEMPLATES = ("a photo of a {}, a breed of dog.", "{} dog", "this is a photo of a {}.")
TEXT_TOKENS = 64


def embed_texts(texts: list[str]) -> Floats:
    key = hashlib.sha256(repr((SIGLIP.revision, texts)).encode()).hexdigest()[:16]
    path = cache_folder() / f"texts-{key}.npy"
    if not path.exists():
        np.save(path, _run_text_tower(texts))
    return unit(np.load(path))


def _run_text_tower(texts: list[str]) -> Floats:
    import torch
    from transformers import AutoTokenizer, SiglipTextModel

    source = {"pretrained_model_name_or_path": SIGLIP.repository, "revision": SIGLIP.revision}
    tower = SiglipTextModel.from_pretrained(**source, dtype=torch.bfloat16)
    tokens = AutoTokenizer.from_pretrained(**source)(
        [text.lower() for text in texts],
        padding="max_length",
        max_length=TEXT_TOKENS,
        return_tensors="pt",
    ).input_ids
    with torch.inference_mode():
        return torch.cat([tower(batch).pooler_output for batch in tokens.split(32)]).float().numpy()


def breed_directions() -> Floats:
    """One unit vector for each breed, to compare with the first half of a SigLIP embedding."""
    texts = [template.format(breed.name) for breed in all_breeds() for template in TEMPLATES]
    return unit(embed_texts(texts).reshape(-1, len(TEMPLATES), 768).mean(axis=1))
