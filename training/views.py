"""Changed copies of training photos. Each depends only on the photo and its seed."""

from functools import cache
from io import BytesIO
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from snoot.identification.regions import Region
from snoot.photos.decoding import read_image
from snoot.workbench.embedding import View
from training.folders import photos


def blurred(image: Image.Image, amount: float) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(amount * min(image.size) / 112))


def darkened(image: Image.Image, amount: float) -> Image.Image:
    return ImageEnhance.Brightness(image).enhance(1 - 0.7 * amount)


def through_jpeg(image: Image.Image, quality: int) -> Image.Image:
    buffer = BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return Image.open(buffer).convert("RGB")


def compressed(image: Image.Image, amount: float) -> Image.Image:
    return through_jpeg(image, round(40 - 30 * amount))


def shrunk(image: Image.Image, amount: float) -> Image.Image:
    return ImageOps.contain(image, (round(224 - 112 * amount),) * 2)


FAULTS = (blurred, darkened, compressed, shrunk)
"""At an amount of 1: a 2 px blur at 224 px, 30% of the light, JPEG quality 10, 112 px."""


def _unpad(image: Image.Image, _seed: int) -> Image.Image:
    lightest = np.asarray(image).min(axis=-1)
    columns, rows = (np.flatnonzero(lightest.mean(axis=axis) < 250) for axis in (0, 1))
    if min(len(columns), len(rows)) < 32:
        return image
    return image.crop((columns[0], rows[0], columns[-1] + 1, rows[-1] + 1))


UNPADDED = View("unpadded", _unpad)
"""Four training photos in five were padded to a square with white, and users' photos are not."""


def random_part(chance: Random, least: float) -> Region:
    width, height = chance.uniform(least, 1), chance.uniform(least, 1)
    left, top = chance.uniform(0, 1 - width), chance.uniform(0, 1 - height)
    return Region(left, top, left + width, top + height)


def wear(image: Image.Image, chance: Random) -> Image.Image:
    """Mirrored, and two times in three with one of a snapshot's faults."""
    image = ImageOps.mirror(image)
    if chance.random() < 1 / 3:
        return image
    return chance.choice(FAULTS)(image, chance.uniform(0.5, 1.15))


def worn(take: int = 0, least: float = 0.7) -> View:
    def change(image: Image.Image, seed: int) -> Image.Image:
        chance = Random(seed + take)
        return wear(image.crop(random_part(chance, least).to_box(image.size)), chance)

    return View(f"worn-{take}-{least}", change)


def _draw(image: Image.Image, seed: int) -> Image.Image:
    """A pencil sketch or a flat cartoon."""
    smooth = image.filter(ImageFilter.MedianFilter(5))
    lines = ImageOps.autocontrast(smooth.convert("L").filter(ImageFilter.CONTOUR), cutoff=(6, 0))
    if seed % 2:
        return lines.convert("RGB")
    flat = ImageEnhance.Color(smooth).enhance(1.5).quantize(7).convert("RGB")
    return Image.composite(flat, Image.new("RGB", flat.size), lines)


DRAWN = View("drawn", _draw)


@cache
def _pool(folder: str) -> list[Path]:
    return photos(folder)


def random_photo(chance: Random, *folders: str) -> Image.Image:
    return read_image(chance.choice(_pool(chance.choice(folders))))


def pasted(take: int = 0) -> View:
    """The photo beside another, or small on a scene, or with another small on it."""

    def change(image: Image.Image, seed: int) -> Image.Image:
        chance = Random(seed + take)
        other = random_photo(
            chance, "breeds/train", "breeds/train", "people/train", "neither/train"
        )
        layout = chance.randrange(3)
        if layout == 0:
            return side_by_side(*chance.sample([image, other], 2))
        if layout == 1:
            image, other = random_photo(chance, "neither/train/scene"), image
        canvas = ImageOps.contain(image, (448, 448))
        inset = ImageOps.contain(other, (round(min(canvas.size) * chance.uniform(0.3, 0.75)),) * 2)
        corner = (chance.randint(0, a - b) for a, b in zip(canvas.size, inset.size, strict=True))
        canvas.paste(inset, tuple(corner))
        return canvas

    return View(f"pasted-{take}", change)


def side_by_side(left: Image.Image, right: Image.Image) -> Image.Image:
    right = right.resize((round(right.width * left.height / right.height), left.height))
    canvas = Image.new("RGB", (left.width + right.width, left.height))
    canvas.paste(left)
    canvas.paste(right, (left.width, 0))
    return canvas


def new_background(take: int) -> View:
    """A portrait's head and shoulders, cut out roughly, on a scene."""

    def change(image: Image.Image, seed: int) -> Image.Image:
        mask = Image.new("L", (100, 100))
        ImageDraw.Draw(mask).ellipse([25, 12, 75, 82], fill=255)
        ImageDraw.Draw(mask).ellipse([12, 72, 88, 140], fill=255)
        scene = random_photo(Random(seed + take), "neither/train/scene").resize(image.size)
        return Image.composite(image, scene, mask.resize(image.size))

    return View(f"new-background-{take}", change)


def toned(gamma: float) -> View:
    """Darker or paler in the middle tones, where skin lies."""
    curve = [round(255 * (level / 255) ** gamma) for level in range(256)] * 3
    return View(f"toned-{gamma}", lambda image, _: image.point(curve))
