import shutil

import pytest

from snoot.workbench.training import train

BREEDS = {"016.Beagle": "beagle", "123.Pomeranian": "pomeranian"}


@pytest.fixture(scope="session")
def dog_images(data, tmp_path_factory):
    """Two breeds, laid out as Udacity's are."""
    root = tmp_path_factory.mktemp("dogImages")
    for name, breed in BREEDS.items():
        photos = sorted((data / "breeds" / "train" / breed).glob("stanford_*"))
        for split, photo in zip(["train"] * 4 + ["valid", "test"], photos, strict=False):
            (root / split / name).mkdir(parents=True, exist_ok=True)
            shutil.copy(photo, root / split / name)
    return root


@pytest.fixture(scope="session")
def portraits(data):
    return sorted((data / "people" / "train").glob("lfw_*"))[:2]


@pytest.fixture(scope="session")
def resnet50(dog_images):
    return train(dog_images, recipe="resnet50").classifier
