"""Camera RAW files."""

from io import BytesIO
from typing import BinaryIO

from PIL import ExifTags, Image, TiffImagePlugin

from snoot.photos.formats import starts_like_photo, starts_like_raw
from snoot.photos.limits import check_size, taking_turns
from snoot.records.errors import PhotoError

SMALLEST_PREVIEW = 1000
"""Pixels on the long side. Anything smaller is a thumbnail."""

_ORIENTATION_OF_FLIP = {1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}
_COLOUR_FILTER_ARRAY = 32803


def holds_raw(file: BinaryIO, named_raw: bool) -> bool:
    """Whether this is sensor data. The contents decide where they can, and else the name."""
    head = file.read(16)
    if starts_like_raw(head):
        return True
    if head[:4] not in TiffImagePlugin.PREFIXES:
        return named_raw and not starts_like_photo(head)
    file.seek(0)
    tags, tag = Image.Exif(), ExifTags.Base
    tags.load_from_fp(file)
    # Most RAW formats are TIFFs whose first picture is a thumbnail.
    starts_with_thumbnail = tags.get(tag.NewSubfileType, 0) & 1 and tag.SubIFDs in tags
    is_mosaic = tags.get(tag.PhotometricInterpretation) == _COLOUR_FILTER_ARRAY
    return bool(named_raw or starts_with_thumbnail or is_mosaic or tag.DNGVersion in tags)


def open_raw(
    file: BinaryIO, short_side: int | None
) -> tuple[Image.Image, tuple[int, int] | None, int]:
    """The camera's large preview, or else the developed sensor data.

    With it come the full size, if it is already reduced, and its EXIF orientation.
    """
    import rawpy

    try:
        with rawpy.imread(file) as raw:
            orientation = _ORIENTATION_OF_FLIP.get(raw.sizes.flip, 1)
            try:
                data = raw.extract_thumb().data
                if isinstance(data, bytes):
                    preview: Image.Image = Image.open(BytesIO(data), formats=["JPEG"])
                else:
                    preview = Image.fromarray(data)
                if max(preview.size) >= SMALLEST_PREVIEW:
                    return preview, None, orientation
            except (rawpy.LibRawNonFatalError, OSError):
                pass  # There is no preview that we can read.
            size = (raw.sizes.width, raw.sizes.height)
            check_size(size)
            # At half size each cell of the mosaic is one pixel, with nothing to interpolate.
            half = short_side is not None and min(size) >= 2 * short_side
            with taking_turns(size, bytes_per_pixel=14):
                pixels = raw.postprocess(use_camera_wb=True, half_size=half, user_flip=0)
            return Image.fromarray(pixels), size if half else None, orientation
    except rawpy.LibRawError as error:
        raise PhotoError("a damaged camera RAW file, or one from an unknown camera") from error
