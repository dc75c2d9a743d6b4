"""Folders of photos to time, each with one folder a class."""

import random
import shutil
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from training.folders import DATA, photos

TWELVE_MEGAPIXELS = (4032, 3024)
PHOTOS_A_CLASS = 10


def _sample(count: int, *folders: str) -> list[Path]:
    paths = photos(*folders)
    return random.Random(0).sample(paths, min(count, len(paths)))


def _enlarged(paths: list[Path], folder: Path) -> list[Path]:
    # Grain brings an enlarged photo to the file size, and so the decoding time, of a phone's.
    grain = np.random.default_rng(0).integers(-6, 7, (*TWELVE_MEGAPIXELS[::-1], 1), np.int16)
    folder.mkdir()
    for path in paths:
        pixels = np.asarray(Image.open(path).convert("RGB").resize(TWELVE_MEGAPIXELS)) + grain
        large = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        large.save(folder / f"{path.stem}.jpg", quality=92)
    return sorted(folder.iterdir())


def _portraits(count: int, folder: Path) -> list[Path]:
    """Photos that nothing was fitted to, and once those run out, their mirror images."""
    paths = _sample(count, "breeds/udacity-test", "breeds/oxford-test")
    folder.mkdir()
    for number, path in enumerate(paths[: count - len(paths)]):
        ImageOps.mirror(Image.open(path)).save(folder / f"{number}{path.suffix}", quality=90)
    return paths + sorted(folder.iterdir())


def _classes(count: int) -> list[Path]:
    breeds = sorted((DATA / "breeds/train").iterdir())[: max(2, count // PHOTOS_A_CLASS)]
    return [path for breed in breeds for path in sorted(breed.iterdir())[:PHOTOS_A_CLASS]]


def choose_inputs(count: int, scratch: Path) -> dict[str, list[Path]]:
    """`count` portraits, and fewer of the slower kinds. Nothing trains on a test folder."""
    few = max(4, count // 10)
    portraits = _portraits(count, scratch / "mirrored")
    large = _enlarged(portraits[: min(few, 20)], scratch / "large")
    return {
        "portraits": portraits,
        "scenes": _sample(few, "scenes"),
        "jpeg": list(islice(cycle(large), few)),
        "heic": [DATA / "formats/pillow_heif/heif_other/pug.heic"] * max(4, count // 50),
        "classes": _classes(count // 2),
        "enrolled": photos("individuals/train")[:few],
        "strangers": photos("individuals/test")[:few],
    }


def lay_out(paths: list[Path], folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    for number, path in enumerate(paths):
        (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / path.parent.name / f"{number:05}{path.suffix}")
    return folder
