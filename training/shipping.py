"""Write a head into the package."""

import numpy as np
from safetensors.numpy import save

from snoot.identification.heads import SHIPPED, shipped_head
from snoot.models.head import Head


def ship(name: str, head: Head) -> None:
    tensors = {"weight": head.weight.astype(np.float16), "bias": head.bias.astype(np.float32)}
    contiguous = {key: np.ascontiguousarray(value) for key, value in tensors.items()}
    (SHIPPED / f"{name}.safetensors").write_bytes(save(contiguous))
    shipped_head.cache_clear()
