"""Decode a HEIC photo once, however many sizes of it a job reads.

Unlike a JPEG, it cannot be decoded small, and decoding takes longer than identifying.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import pi_heif

MOST_KEPT_PIXELS = 25_000_000
"""A phone's usual photo fits. Keeping a huge one would undo the limit on memory."""

_kept: ContextVar[dict[bytes, pi_heif.HeifFile] | None] = ContextVar("kept", default=None)


@contextmanager
def rereading() -> Iterator[None]:
    """Put this around the work on one photo. Its pixels are kept until the outermost ends."""
    outer = _kept.get()
    token = _kept.set({} if outer is None else outer)
    try:
        yield
    finally:
        _kept.reset(token)


def open_heif(data: bytes) -> pi_heif.HeifFile:
    """The file, which decodes its pixels when they are first read."""
    kept = _kept.get()
    if kept and data in kept:
        return kept[data]
    heif = pi_heif.open_heif(data, convert_hdr_to_8bit=True, remove_stride=False)
    if kept is not None and heif.size[0] * heif.size[1] <= MOST_KEPT_PIXELS:
        kept[data] = heif
    return heif
