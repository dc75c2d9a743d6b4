"""How large a photo may be, and how many large ones are decoded at once."""

import threading
import warnings
from contextlib import AbstractContextManager, nullcontext

from PIL import Image

from snoot.records.errors import PhotoError

MOST_PIXELS = 300_000_000
TOO_LARGE = f"larger than the limit of {MOST_PIXELS // 10**6} megapixels"
HUGE_BYTES = 128 * 2**20

_one_huge_photo = threading.Lock()

# Pillow's own limit is below a phone's 200 megapixels, and can only be set for the process.
if Image.MAX_IMAGE_PIXELS is not None and Image.MAX_IMAGE_PIXELS < MOST_PIXELS:
    Image.MAX_IMAGE_PIXELS = MOST_PIXELS
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def check_size(size: tuple[int, int]) -> None:
    if size[0] * size[1] > MOST_PIXELS:
        raise PhotoError(TOO_LARGE)
    if not all(size):
        raise PhotoError("the photo has no pixels")


def taking_turns(size: tuple[int, int], bytes_per_pixel: int = 4) -> AbstractContextManager[object]:
    """Huge photos decode one at a time, which bounds memory on any number of cores."""
    return _one_huge_photo if size[0] * size[1] * bytes_per_pixel > HUGE_BYTES else nullcontext()
