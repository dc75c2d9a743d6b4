import shutil

import numpy as np
import pytest
from PIL import Image

from snoot.workbench.training import train

BREEDS = ("beagle", "pug", "samoyed")


@pytest.fixture(scope="session")
def dogs(data, tmp_path_factory):
    """Three breeds, with 8 photos of each to train on and 4 to test on; small, to be quick."""
    root = tmp_path_factory.mktemp("dogs")
    for breed in BREEDS:
        photos = sorted((data / "breeds" / "train" / breed).glob("stanford_*"))[:12]
        for number, photo in enumerate(photos):
            folder = root / ("train" if number < 8 else "test") / breed
            folder.mkdir(parents=True, exist_ok=True)
            Image.open(photo).convert("RGB").resize((96, 96)).save(folder / f"{number}.png")
    return root


@pytest.fixture
def folder(dogs, tmp_path):
    """A copy of the training photos that a test may change."""
    return shutil.copytree(dogs / "train", tmp_path / "photos")


@pytest.fixture(scope="session")
def model(dogs, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "dogs.snoot"
    train(dogs, path)
    return path


@pytest.fixture(scope="session")
def paint():
    """Writes a picture of random blotches, different for each seed and tinted by `colour`."""

    def paint(path, seed, colour=(0, 0, 0)):
        blotches = np.random.default_rng(seed).integers(0, 150, (5, 5, 3)) + colour
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(blotches.astype(np.uint8)).resize((40, 40)).save(path)
        return path

    return paint
