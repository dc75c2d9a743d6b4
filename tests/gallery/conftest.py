import shutil

import pytest

from snoot.gallery.details import Details
from snoot.gallery.gallery import Gallery
from snoot.gallery.offers import Offer

FOLDERS = {"Rex": "102", "Bella": "1026", "Moss": "1032"}


@pytest.fixture(scope="session")
def faces(data):
    """Four photos each of three dogs, by name, and of one that is never enrolled."""
    folder = data / "individuals" / "train"
    named = FOLDERS | {"stranger": "1122"}
    return {name: sorted((folder / number).iterdir()) for name, number in named.items()}


@pytest.fixture(scope="session")
def person(data):
    return sorted((data / "people" / "train").rglob("lfw_*"))[0]


@pytest.fixture(scope="session")
def enrolled_file(faces, tmp_path_factory):
    gallery = Gallery(tmp_path_factory.mktemp("gallery") / "dogs.db", create=True)
    list(gallery.add_all(Offer(Details(name), faces[name][:2]) for name in FOLDERS))
    return gallery.path


@pytest.fixture
def gallery(enrolled_file, tmp_path):
    """Rex, Bella and Moss, with ids 1 to 3 and their first two photos."""
    return Gallery(shutil.copy(enrolled_file, tmp_path / "dogs.db"))


@pytest.fixture
def empty(tmp_path):
    return Gallery(tmp_path / "new" / "empty #1 %20.db", create=True)
