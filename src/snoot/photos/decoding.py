"""The one decoder: any photo to upright sRGB pixels, no larger than the job needs."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from snoot.photos.colour import to_eight_bits, to_srgb, white_level
from snoot.photos.formats import FORMATS, is_raw
from snoot.photos.limits import TOO_LARGE, check_size, taking_turns
from snoot.photos.raw import holds_raw, open_raw
from snoot.photos.rereading import open_heif
from snoot.records.errors import PhotoError

Source = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

BAND_PIXELS = 2**19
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
            return _develop(source, short_side, borrowed=True)
        if isinstance(source, bytes):
            return _decode(BytesIO(source), short_side, named_raw=False)
        path = Path(source)
        with path.open("rb") as file:
            return _decode(file, short_side, is_raw(path))
    except PhotoError:
        raise
    except Image.DecompressionBombError as error:
        raise PhotoError(TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise PhotoError("not a photo in a known format, or its header is damaged") from error
    except MemoryError as error:
        raise PhotoError("too large for the memory that is free") from error
    except Exception as error:  # Decoders raise errors of every class on damaged files.
        cause = getattr(error, "strerror", None) or f"a damaged photo ({str(error).strip()})"
        raise PhotoError(cause) from error


def name_of(source: Source) -> str:
    """What a record calls a photo that was given no name."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "photo"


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


def _decode(file: BinaryIO, short_side: int | None, named_raw: bool) -> Photo:
    if not file.read(1):
        raise PhotoError("the file is empty")
    file.seek(0)
    is_sensor_data = holds_raw(file, named_raw)
    file.seek(0)
    if is_sensor_data:
        image, size, orientation = open_raw(file, short_side)
        return _develop(image, short_side, size=size, orientation=orientation)
    image = Image.open(file, formats=FORMATS)
    if image.format == "HEIF":
        del image  # It holds a copy of the file.
        file.seek(0)
        return _develop_heif(file, short_side)
    try:
        return _develop(image, short_side)
    except OSError:
        if image.format not in ("JPEG", "MPO"):
            raise
        file.seek(0)
        return _develop_cut_jpeg(file.read(), short_side)


def _develop_heif(file: BinaryIO, short_side: int | None) -> Photo:
    """Reduce straight from libheif's upright pixels, of which Pillow would make a whole copy."""
    heif = open_heif(file.read())
    check_size(heif.size)
    with taking_turns(heif.size):
        data = memoryview(heif.data)
        size, mode, stride = heif.size, heif.mode, heif.stride

        def band(top: int, bottom: int) -> Image.Image:
            rows = data[top * stride : bottom * stride]
            return Image.frombytes(mode, (size[0], bottom - top), rows, "raw", mode, stride)

        pixels = _reduce(band, size, _factor(size, short_side), white_level(band(0, 1)))
        profile = heif.info.get("icc_profile")
        del heif
        data.release()
    return _finish(to_srgb(pixels, profile), size, 1)


def _develop_cut_jpeg(data: bytes, short_side: int | None) -> Photo:
    """Given an end marker, libjpeg paints the missing rows flat grey."""
    closed = data + b"\xff\xd9"
    sketch = Image.open(BytesIO(closed), formats=["JPEG"])
    sketch.draft("L", (64, 64))
    missing = np.all(np.asarray(sketch.convert("L")) == 128, axis=1).mean()
    if missing > MOST_MISSING:
        raise PhotoError(f"the file is cut short: {missing:.0%} of the photo is missing")
    return _develop(Image.open(BytesIO(closed), formats=["JPEG"]), short_side)


def _develop(
    image: Image.Image,
    short_side: int | None,
    *,
    size: tuple[int, int] | None = None,
    orientation: int | None = None,
    borrowed: bool = False,
) -> Photo:
    """`size` is the full size of an image that is already reduced; a borrowed one is not shared."""
    check_size(stored := image.size)
    # A progressive JPEG keeps all its coefficients in memory, however small it is decoded.
    whole = image.info.get("progressive")
    if short_side:
        image.draft(None, (short_side, short_side))
    size = size or (stored if image.size != stored else None)
    with taking_turns(stored if whole else image.size):
        image.load()
        # Pillow turns a TIFF upright as it loads, so its size and orientation are read after.
        size, orientation = size or image.size, orientation or _orientation(image)
        white, factor = white_level(image), _factor(image.size, short_side)
        if factor == 1:
            pixels = to_eight_bits(image, white)
        else:
            pixels = _reduce(
                lambda top, bottom: image.crop((0, top, image.width, bottom)),
                image.size,
                factor,
                white,
            )
        pixels = to_srgb(pixels, image.info.get("icc_profile"))
        if pixels is image:
            # A plain image, no longer tied to its file. `_new` shares the pixels.
            pixels = image.copy() if borrowed else image._new(image.im)
        if not borrowed:
            image.close()  # Free the memory before the next photo's turn.
    return _finish(pixels, size, orientation)


def _factor(size: tuple[int, int], short_side: int | None) -> int:
    return max(1, min(size) // short_side) if short_side else 1


def _reduce(
    band: Callable[[int, int], Image.Image], size: tuple[int, int], factor: int, white: float
) -> Image.Image:
    """Work on a band of rows at a time, so that no conversion copies the whole photo."""
    width, height = size
    step = factor * max(1, BAND_PIXELS // (width * factor))
    reduced = None
    for top in range(0, height, step):
        part = to_eight_bits(band(top, min(top + step, height)), white).reduce(factor)
        reduced = reduced or Image.new(part.mode, (part.width, -(-height // factor)))
        reduced.paste(part, (0, top // factor))
    assert reduced is not None
    return reduced


def _finish(pixels: Image.Image, size: tuple[int, int], orientation: int) -> Photo:
    if orientation in _UPRIGHT:
        pixels = pixels.transpose(_UPRIGHT[orientation])
        size = size[::-1] if orientation > 4 else size
    pixels.info = {}  # Metadata would turn it again, or tell where it was taken.
    return Photo(pixels, size)


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Damaged EXIF data leaves the pixels readable.
        return 1
