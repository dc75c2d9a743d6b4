"""Camera RAW files."""

from io import BytesIO
from typing import IO

import rawpy
from PIL import Image

from snoot.records.errors import PhotoError

SMALLEST_PREVIEW = 1000
_ORIENTATION_OF_FLIP = {3: 3, 5: 8, 6: 6}


def open_raw(file: IO[bytes], most_pixels: int) -> tuple[Image.Image, int]:
    """The camera's large preview, or else the developed sensor data; and its EXIF orientation."""
    try:
        with rawpy.imread(file) as raw:
            if (preview := _preview(raw)) and max(preview.size) >= SMALLEST_PREVIEW:
                return preview, _ORIENTATION_OF_FLIP.get(raw.sizes.flip, 1)
            if raw.sizes.width * raw.sizes.height > most_pixels:
                raise Image.DecompressionBombError
            return Image.fromarray(raw.postprocess(use_camera_wb=True)), 1
    except rawpy.LibRawError as error:
        raise PhotoError("a damaged camera RAW file, or one from an unknown camera") from error


def _preview(raw: rawpy.RawPy) -> Image.Image | None:
    try:
        thumb = raw.extract_thumb()
    except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
        return None
    if isinstance(thumb.data, bytes):
        return Image.open(BytesIO(thumb.data), formats=["JPEG"])
    return Image.fromarray(thumb.data)
