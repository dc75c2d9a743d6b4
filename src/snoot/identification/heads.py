"""The heads that ship with snoot. `python -m training` makes them."""

import zlib
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from snoot.models.head import Floats, Head

SHIPPED = Path(__file__).with_name("shipped")


@cache
def shipped_head(name: str) -> Head:
    tensors = load_file(SHIPPED / f"{name}.safetensors")
    return Head(tensors["weight"].astype(np.float32), tensors["bias"])


@cache
def shipped_fingerprint() -> str:
    files = sorted(path for path in SHIPPED.iterdir() if not path.name.startswith("."))
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in files)):08x}"


@cache
def shipped_prior() -> Floats:
    """What a breed's popularity adds to its logit."""
    return np.asarray(load_file(SHIPPED / "popularity.safetensors")["bias"])
