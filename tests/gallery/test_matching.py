from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from snoot import Identifier
from snoot.gallery import naming
from snoot.gallery.details import Details
from snoot.gallery.features import unit
from snoot.gallery.index import Index, likely_bar
from snoot.gallery.projection import shipped_projection


@pytest.fixture(scope="module")
def pair(faces):
    """Rex on the left and Moss on the right, on one wall."""
    photo = Image.new("RGB", (600, 300), "#b8b0a0")
    for name, left in (("Rex", 30), ("Moss", 346)):
        photo.paste(Image.open(faces[name][2]), (left, 40))
    return photo


def likely_names(sought):
    return [match.dog.name for match in sought.matches if match.likely]


def test_a_dog_is_known_through_another_camera(gallery, faces):
    photo = ImageOps.mirror(Image.open(faces["Moss"][2])).crop((20, 10, 210, 215))
    photo = ImageEnhance.Brightness(photo.filter(ImageFilter.GaussianBlur(1))).enhance(0.7)
    [sought] = gallery.match(photo).dogs
    assert likely_names(sought) == ["Moss"]


def test_a_stranger_is_plainly_no_match(gallery, empty, faces):
    assert gallery.match(faces["stranger"][0], "q").to_lines()[0] == "q: no likely match"
    assert "no enrolled photos" in empty.match(faces["stranger"][0]).to_lines()[0]


def test_a_shared_breed_is_no_match(empty, data):
    first, *others = sorted(next((data / "breeds" / "pets").glob("[bB]eagle")).iterdir())
    empty.add([first], Details("Pip"))
    assert empty.match(first).matches[0].likely
    assert not any(empty.match(photo).matches[0].likely for photo in others)


def test_each_dog_in_a_photo_gets_its_own_matches(gallery, pair):
    left, right = sorted(gallery.match(pair, top=2).dogs, key=lambda sought: sought.box.left)
    assert (likely_names(left), likely_names(right)) == (["Rex"], ["Moss"])
    assert [match.box for match in right.matches] == [right.box] * 2


def test_of_two_dogs_the_known_one_is_enrolled_and_none_is_guessed(gallery, pair):
    [unknown] = gallery.add([pair], Details("Pip")).photos
    assert (unknown.outcome, "2 dogs" in unknown.reason) == ("skipped", True)
    [moss], [rex] = (gallery.add([pair], to=dog).photos for dog in (3, 1))
    assert rex.box.right <= 300 <= moss.box.left


def test_naming_fills_in_likely_names_alone(gallery, faces, person):
    rex, stranger, keeper = map(
        Identifier().identify, (faces["Rex"][2], faces["stranger"][0], person)
    )
    assert naming.with_names(gallery, rex).subjects == (replace(rex.dogs[0], name="Rex"),)
    assert [naming.with_names(gallery, other) for other in (stranger, keeper)] == [stranger, keeper]
    before = naming.fingerprint(gallery)
    gallery.edit(1, name="King")
    assert naming.fingerprint(gallery) != before
    assert naming.with_names(gallery, rex, faces["Rex"][2]).dogs[0].name == "King"


@given(st.integers(1, 10**7), st.integers(0, 1000))
def test_the_bar_rises_with_the_gallery_but_stays_within_reach(photos, lookalikes):
    bar = shipped_projection().bar
    needed = likely_bar(bar, photos, lookalikes)
    assert 0.15 < needed <= likely_bar(bar, photos, lookalikes + 1) < 1
    assert needed < likely_bar(bar, 100 * photos + 10**6, lookalikes) or needed > 0.85


@given(st.lists(st.integers(1, 9), max_size=30), st.integers(1, 12))
def test_the_index_ranks_each_dog_by_its_best_photo(owners, top):
    dogs = np.array(sorted(owners), np.int64)
    directions = unit(np.random.default_rng(len(dogs)).normal(size=(len(dogs) + 1, 8)))
    vectors = np.pad(directions, ((0, 0), (0, 1))).astype(np.float32)
    index = Index(dogs, np.arange(len(dogs)), vectors[1:], shipped_projection().bar)
    best = {}
    for photo in np.argsort(-directions[1:] @ directions[0]):
        best.setdefault(dogs[photo], photo)
    assert [(r.dog, r.photo) for r in index.rank(vectors[0], top)] == list(best.items())[:top]
