"""The file formats that count as photos."""

from functools import cache
from importlib import import_module
from pathlib import Path

import pi_heif
from PIL import Image

# Pillow opens many more, some through outside programs; a photo tool has no use for them.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
RAW_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in (
        *("3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "erf", "iiq", "kdc", "mef", "mos"),
        *("mrw", "nef", "nrw", "orf", "pef", "raf", "rw2", "rwl", "sr2", "srf", "srw", "x3f"),
    )
)
# "BM" alone also starts many a text file; the zeros are a bitmap's reserved fields.
_BITMAP_RESERVED = slice(6, 10)

for _plugin in ("Jpeg", "Mpo", "Png", "WebP", "Avif", "Tiff", "Gif", "Bmp"):
    import_module(f"PIL.{_plugin}ImagePlugin")
pi_heif.register_heif_opener()


@cache
def photo_suffixes() -> frozenset[str]:
    registered = (suffix for suffix, name in Image.EXTENSION.items() if name in (*FORMATS, "MPO"))
    return RAW_SUFFIXES.union(registered)


def is_raw(path: Path) -> bool:
    return path.suffix.lower() in RAW_SUFFIXES


def starts_like_photo(head: bytes) -> bool:
    if head.startswith(b"BM") and any(head[_BITMAP_RESERVED]):
        return False
    return any(accept and accept(head) for _, accept in map(Image.OPEN.__getitem__, FORMATS))


def is_photo(path: Path) -> bool:
    """Whether the file's extension or its first bytes say so."""
    if path.suffix.lower() in photo_suffixes():
        return True
    try:
        with path.open("rb") as file:
            return starts_like_photo(file.read(16))
    except OSError:
        return False
