"""The one decoder: any photo to upright sRGB pixels, no larger than the job needs."""

import os
import threading
import warnings
from contextlib import nullcontext
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from snoot.photos.colour import to_eight_bits, to_srgb
from snoot.photos.formats import FORMATS, is_raw
from snoot.records.errors import PhotoError

Source = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

MOST_PIXELS = 300_000_000
# Photos that decode to more than this take turns, which bounds memory on any number of cores.
HUGE_PIXELS = 30_000_000
MOST_MISSING = 0.3
"""The share of a cut-off JPEG's rows that may be lost."""

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_one_huge_photo = threading.Lock()

# Pillow's own limit is below a phone's 200 megapixels, and can only be set for the process.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")


@dataclass(frozen=True, slots=True)
class Photo:
    image: Image.Image
    """Upright sRGB, perhaps reduced."""
    size: tuple[int, int]
    """The upright width and height at full size."""


def read_photo(source: Source, short_side: int | None = None) -> Photo:
    """Decode a photo, reduced by a whole factor that leaves its short side at least `short_side`.

    Raises PhotoError with the cause.
    """
    try:
        if isinstance(source, np.ndarray):
            return _develop(_from_array(source), short_side)
        if isinstance(source, Image.Image):
            source.load()
            return _develop(source, short_side)
        if isinstance(source, bytes):
            return _decode(BytesIO(source), short_side, raw=False)
        path = Path(source)
        with path.open("rb") as file:
            return _decode(file, short_side, is_raw(path))
    except PhotoError:
        raise
    except Image.DecompressionBombError as error:
        raise PhotoError(f"larger than the limit of {MOST_PIXELS // 10**6} megapixels") from error
    except UnidentifiedImageError as error:
        raise PhotoError("not a photo in a known format, or its header is damaged") from error
    except Exception as error:  # Decoders raise errors of every class on damaged files.
        cause = getattr(error, "strerror", None) or f"a damaged photo ({str(error).strip()})"
        raise PhotoError(cause) from error


def read_image(source: Source, short_side: int | None = None) -> Image.Image:
    return read_photo(source, short_side).image


def _from_array(array: NDArray[Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise PhotoError(f"an array must be height x width (x 3 or 4 channels), not {array.shape}")
    if array.dtype == np.uint16:
        array = array >> 8
    elif array.dtype.kind in "fb" and array.max() <= 1:
        array = np.rint(array * 255.0)
    if not 0 <= array.min() <= array.max() <= 255:
        raise PhotoError("an array's values must run from 0 to 255, or from 0 to 1")
    return Image.fromarray(array.astype(np.uint8))


def _decode(file: IO[bytes], short_side: int | None, raw: bool) -> Photo:
    if not file.read(1):
        raise PhotoError("the file is empty")
    file.seek(0)
    if not raw:
        image = Image.open(file, formats=FORMATS)
        # Most RAW formats are TIFFs whose first picture is a thumbnail, whatever they are named.
        raw = image.format == "TIFF" and _is_thumbnail(image)
    if raw:
        from snoot.photos.raw import open_raw

        file.seek(0)
        image, orientation = open_raw(file, MOST_PIXELS)
        return _develop(image, short_side, orientation)
    try:
        return _develop(image, short_side)
    except OSError:
        if image.format not in ("JPEG", "MPO"):
            raise
        file.seek(0)
        return _develop_cut_jpeg(file.read(), short_side)


def _is_thumbnail(tiff: Image.Image) -> bool:
    tags = tiff.getexif()
    return bool(tags.get(ExifTags.Base.NewSubfileType, 0) & 1) and ExifTags.Base.SubIFDs in tags


def _develop_cut_jpeg(data: bytes, short_side: int | None) -> Photo:
    """Given an end marker, libjpeg paints the missing rows flat grey."""
    closed = data + b"\xff\xd9"
    sketch = Image.open(BytesIO(closed), formats=["JPEG"])
    sketch.draft("L", (64, 64))
    missing = np.all(np.asarray(sketch.convert("L")) == 128, axis=1).mean()
    if missing > MOST_MISSING:
        raise PhotoError(f"the file is cut short: {missing:.0%} of the photo is missing")
    return _develop(Image.open(BytesIO(closed), formats=["JPEG"]), short_side)


def _develop(image: Image.Image, short_side: int | None, orientation: int | None = None) -> Photo:
    if not 0 < image.width * image.height <= MOST_PIXELS:
        raise Image.DecompressionBombError if image.width * image.height else UnidentifiedImageError
    size = image.size
    if short_side:
        image.draft(None, (short_side, short_side))
    drafted = image.size != size
    with _one_huge_photo if image.width * image.height > HUGE_PIXELS else nullcontext():
        image.load()
        # Pillow turns a TIFF upright as it loads, so its size and orientation are read after.
        size = size if drafted else image.size
        orientation = orientation or _orientation(image)
        profile = image.info.get("icc_profile")
        pixels = to_eight_bits(image)
        if short_side and (factor := min(pixels.size) // short_side) > 1:
            pixels = pixels.reduce(factor)
        pixels = to_srgb(pixels, profile)
    if orientation in _UPRIGHT:
        pixels = pixels.transpose(_UPRIGHT[orientation])
        size = size[::-1] if orientation > 4 else size
    # A plain image, without the metadata that would turn it again or tell where it was taken.
    pixels = pixels.copy() if pixels is image else pixels
    pixels.info = {}
    return Photo(pixels, size)


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, TypeError, ValueError):  # Damaged EXIF data leaves the pixels readable.
        return 1
