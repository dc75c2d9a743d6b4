"""Copies of a dog's photo as another camera, in another place, might have taken it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from snoot.photos.decoding import read_image
from snoot.workbench.embedding import View
from training.views import through_jpeg

SIDE = 224


def changed_views(data: Path) -> dict[str, View]:
    backdrops = sorted((data / "neither" / "train").glob("*/coco_*"))
    return {"closer": closer(0), "farther": farther(0, backdrops)}


def closer(number: int) -> View:
    """Cropped, tilted and perhaps mirrored, through another lens and light."""

    def change(image: Image.Image, seed: int) -> Image.Image:
        random = np.random.default_rng([seed, number, 0])
        share = random.uniform(0.7, 0.95, 2)
        start = random.uniform(0, 1 - share)
        crop = (*(start * image.size), *((start + share) * image.size))
        image = _turned(image, random).resize((SIDE, SIDE), Image.Resampling.BICUBIC, crop)
        return _another_camera(image, random)

    return View(f"gallery-closer-{number}", change)


def farther(number: int, backdrops: Sequence[Path]) -> View:
    """Smaller and off centre, in front of something else, through another lens and light."""

    def change(image: Image.Image, seed: int) -> Image.Image:
        random = np.random.default_rng([seed, number, 1])
        scene = read_image(backdrops[random.integers(len(backdrops))], SIDE).resize((SIDE, SIDE))
        size = (SIDE * random.uniform(0.6, 0.95) * random.uniform(0.85, 1.05, 2)).astype(int)
        mask = Image.new("L", tuple(size))
        ImageDraw.Draw(mask).rounded_rectangle((4, 4, *(size - 4)), size.min() // 3, 255)
        corner = tuple(random.integers(0, SIDE - size + 1))
        face = _turned(image, random).resize(tuple(size))
        scene.paste(face, corner, mask.filter(ImageFilter.GaussianBlur(4)))
        return _another_camera(scene, random)

    return View(f"gallery-farther-{number}", change)


def _turned(image: Image.Image, random: np.random.Generator) -> Image.Image:
    pad = max(image.size) // 4
    pixels = np.pad(np.asarray(image), ((pad, pad), (pad, pad), (0, 0)), "reflect")
    turned = Image.fromarray(pixels).rotate(random.uniform(-25, 25), Image.Resampling.BILINEAR)
    turned = ImageOps.crop(turned, pad)
    return ImageOps.mirror(turned) if random.random() < 0.5 else turned


def _another_camera(image: Image.Image, random: np.random.Generator) -> Image.Image:
    image = image.filter(ImageFilter.GaussianBlur(2.2 * random.random() ** 2))
    image = ImageEnhance.Color(image).enhance(random.uniform(0.75, 1.25))
    warmth = np.exp(random.normal(0, 0.06) * np.array([1, 0, -1]))
    pixels = (np.asarray(image) / 255) ** random.uniform(0.7, 1.4)
    pixels = pixels * warmth * random.uniform(0.7, 1.2)
    pixels += random.normal(0, random.uniform(0, 0.02), pixels.shape)
    lit = Image.fromarray((255 * pixels.clip(0, 1)).astype(np.uint8))
    return through_jpeg(lit, int(random.integers(40, 95)))
