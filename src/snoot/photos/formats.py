"""The file formats that count as photos."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path, PurePath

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
JPEG_SUFFIXES = frozenset((".jpg", ".jpeg", ".jpe", ".jfif"))
TWIN_SUFFIXES = JPEG_SUFFIXES | {".heic", ".heif", ".hif"}
"""What a camera saves beside a RAW file."""

# Canon's CR2, CR3 and CRW, Fujifilm, Olympus, Panasonic, Minolta and Sigma.
_RAW_START = re.compile(
    rb"II\*\0.{4}CR|.{4}ftypcrx |II.{4}HEAPCCDR|FUJIFILMCCD-RAW|IIR[OS]\x08\0|MMOR\0\0"
    rb"|IIU\0|\0MRM|FOVb.\0",
    re.DOTALL,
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


def is_raw(path: PurePath) -> bool:
    return path.suffix.lower() in RAW_SUFFIXES


def starts_like_raw(head: bytes) -> bool:
    """The RAW formats that this misses start like any TIFF."""
    return bool(_RAW_START.match(head))


def starts_like_photo(head: bytes) -> bool:
    if starts_like_raw(head):
        return True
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
