"""Crops of a photo that is first decoded small."""

from collections.abc import Iterable
from math import ceil

from PIL import Image

from snoot.identification.regions import Region
from snoot.photos.decoding import Source, read_image, read_photo

WORKING_SIDE = 360
"""A 12-megapixel JPEG decodes to just over this at an eighth of its size."""
LONGEST_SHORT_SIDE = 2000


class Cropper:
    """Raises PhotoError where the photo cannot be read."""

    def __init__(self, source: Source) -> None:
        photo = read_photo(source, WORKING_SIDE)
        self._source = source
        self.size = photo.size
        self.whole = self._sharpest = photo.image

    def sharpen(self, regions: Iterable[Region], side: int) -> None:
        """Decode again if any of `regions` has fewer pixels than a square of `side`."""
        width, height = self._sharpest.size
        smallest = min((region.area for region in regions), default=1.0) * width * height
        needed = min(ceil(min(width, height) * side / max(smallest, 1) ** 0.5), LONGEST_SHORT_SIDE)
        if min(width, height) < min(needed, *self.size):
            self._sharpest = read_image(self._source, needed)

    def crop(self, region: Region) -> Image.Image:
        return self._sharpest.crop(region.to_box(self._sharpest.size))
