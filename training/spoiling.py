"""Blur and compression as cameras and messaging apps cause them, for the mender to undo."""

from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy.signal import fftconvolve

from snoot.workbench.embedding import View
from training.views import UNPADDED, through_jpeg

KERNEL = 15
SUBPIXELS = 8


def _to_image(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))


def smeared(image: Image.Image, chance: Random, spread: float) -> Image.Image:
    """Out of focus or shaken, about as badly as by a Gaussian of `spread` pixels."""
    shape = Image.new("L", (KERNEL * SUBPIXELS,) * 2)
    middle, reach = shape.width / 2, spread * SUBPIXELS
    if chance.random() < 0.5:
        ImageDraw.Draw(shape).circle((middle, middle), 1.8 * reach, fill=255)
    else:
        angle = chance.uniform(0, np.pi)
        way = 2.6 * reach * np.array([np.cos(angle), np.sin(angle)])
        ImageDraw.Draw(shape).line([*(middle - way), *(middle + way)], 255, SUBPIXELS + 2)
    kernel = np.asarray(shape.reduce(SUBPIXELS), np.float32)[..., None]
    margins = [(KERNEL // 2,) * 2] * 2 + [(0, 0)]
    pixels = np.pad(np.asarray(image, np.float32), margins, "reflect")
    return _to_image(fftconvolve(pixels, kernel / kernel.sum(), "valid", (0, 1)))


def grainy(image: Image.Image, chance: Random, levels: float) -> Image.Image:
    grain = np.random.default_rng(chance.getrandbits(32)).normal(0, levels, image.size[::-1])
    return _to_image(np.asarray(image) + grain[..., None])


def through_a_lens(image: Image.Image, amount: float) -> Image.Image:
    """A fault like those in `views`, with the grain and compression that a real blur comes with."""
    chance = Random(image.tobytes()[:999])
    image = smeared(image, chance, amount * min(image.size) / 112)
    return through_jpeg(grainy(image, chance, 2), 85)


def spoiled(image: Image.Image, chance: Random) -> Image.Image:
    kind, spread = chance.random(), chance.uniform(1.2, 2.5) * min(image.size) / 224
    if kind < 0.4:
        return through_jpeg(image, round(7 * 3 ** chance.random()))
    if kind < 0.7:
        image = image.filter(ImageFilter.GaussianBlur(spread))
    elif kind < 0.87:
        image = smeared(image, chance, spread)
    else:
        image = ImageOps.contain(image, (chance.randint(72, 128),) * 2)
    if chance.random() < 0.3:
        image = grainy(image, chance, chance.uniform(0, 3))
    return through_jpeg(image, chance.randint(60, 95)) if chance.random() < 0.4 else image


SPOILED = View("spoiled", lambda image, seed: spoiled(UNPADDED.change(image, seed), Random(seed)))
