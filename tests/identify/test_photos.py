from dataclasses import FrozenInstanceError
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import snoot
from snoot.breeds.catalogue import find_breed
from snoot.identification.locating import MOST_DOGS
from snoot.identification.looking import Look
from snoot.identification.mending import mended
from snoot.photos.decoding import read_image
from training.views import blurred, compressed, side_by_side


def first(data, folder, pattern="*"):
    return Image.open(sorted((data / folder).glob(pattern))[0]).convert("RGB")


@pytest.fixture(scope="module")
def pug(data):
    return first(data, "breeds/pets/pug")


@pytest.fixture(scope="module")
def person(data):
    return first(data, "people/train", "lfw*")


def test_paths_bytes_images_and_arrays_agree(pug, tmp_path):
    path = tmp_path / "pug.png"
    pug.save(path)
    sources = (path, str(path), path.read_bytes(), pug, np.asarray(pug))
    assert len({snoot.identify(source).subjects for source in sources}) == 1


def test_a_bad_photo_is_a_record_and_results_are_frozen():
    result = snoot.identify(b"no photo")
    assert (result.verdict, result.subjects) == (None, ())
    assert "not a photo" in result.error
    with pytest.raises(FrozenInstanceError):
        result.error = None


def test_most_pets_get_their_breed_whatever_their_neighbours(data):
    paths = sorted((data / "breeds/pets").glob("*/*"))[::3]
    results = list(snoot.Identifier().identify_all(paths))
    named = [result.dogs[0].breeds[0].name for result in results]
    right = [name == find_breed(p.parent.name).name for name, p in zip(named, paths, strict=True)]
    assert np.mean(right) > 0.8
    assert snoot.identify(paths[7]) == results[7]


def test_two_dogs_each_get_their_own_box_and_breed(data, pug):
    result = snoot.identify(side_by_side(pug, first(data, "breeds/pets/samoyed")))
    left, right = sorted(result.dogs, key=lambda dog: dog.box.left)
    assert [dog.breeds[0].name for dog in (left, right)] == ["Pug", "Samoyed"]
    assert left.box.right < 1.1 * pug.width < 1.25 * right.box.left
    assert result.dogs[0].box.area >= result.dogs[1].box.area


def test_a_handlers_leg_in_a_dogs_portrait_is_no_person(data):
    folder = data / "breeds/train/bouvier_des_flandres"
    assert {snoot.identify(photo).verdict for photo in folder.glob("udacity*")} == {"dog"}


def test_a_dog_and_a_person_are_both_and_the_result_draws_itself(pug, person):
    photo = side_by_side(person, pug)
    result = snoot.identify(photo)
    assert result.verdict == "both"
    assert [subject.kind for subject in result.subjects] == ["dog", "human"]
    assert result.people[0].breeds[0].name != "Pug"
    assert [crop.width * crop.height for crop in result.crops()] == [
        subject.box.area for subject in result.subjects
    ]
    assert result.annotated().tobytes() != photo.tobytes()
    assert Image.open(BytesIO(result._repr_jpeg_())).size == photo.size


def test_a_small_dog_in_a_large_turned_photo_is_boxed_in_upright_pixels(pug):
    canvas = Image.new("RGB", (4000, 3000), "darkseagreen")
    canvas.paste(pug.resize((pug.width * 3, pug.height * 3)), (2800, 1900))
    exif, file = Image.Exif(), BytesIO()
    exif[0x0112] = 6
    canvas.transpose(Image.Transpose.ROTATE_90).save(file, "JPEG", exif=exif)
    (dog,) = snoot.identify(file.getvalue()).dogs
    assert dog.breeds[0].name == "Pug"
    assert dog.box.left > 2700 and dog.box.top > 1800


@pytest.mark.parametrize("animal", ["wolf", "fox", "cat", "bear"])
def test_a_lookalike_beside_a_person_is_no_dog(data, person, animal):
    photo = side_by_side(person, first(data, f"neither/train/{animal}"))
    assert snoot.identify(photo).verdict == "human"


def test_a_crowd_is_bounded(pug):
    crowd = np.tile(np.asarray(pug.resize((200, 200))), (4, 5, 1))
    assert 4 <= len(snoot.identify(crowd).dogs) <= MOST_DOGS


@pytest.mark.parametrize("size", [(1, 1), (3, 4000), (4000, 2), (500, 500)])
@pytest.mark.parametrize("fast", [False, True])
def test_a_blank_photo_of_any_shape_is_neither(size, fast):
    assert snoot.identify(Image.new("RGB", size, "white"), fast=fast).verdict == "neither"


def test_every_public_name_loads():
    assert [getattr(snoot, name).__name__ for name in snoot.__all__] == snoot.__all__


@pytest.mark.parametrize("fault", [blurred, compressed])
def test_a_worn_photo_is_noticed_and_its_dog_still_named(data, fault):
    paths = sorted((data / "breeds/pets").glob("*/*"))[::5]
    sound = [read_image(path) for path in paths]
    worn = [fault(photo, 1) for photo in sound]
    assert np.mean([Look(photo).worn for photo in sound]) < 0.2
    assert np.mean([Look(photo).worn for photo in worn]) > 0.8
    named = [[g.name for dog in snoot.identify(photo).dogs for g in dog.breeds] for photo in worn]
    right = [find_breed(p.parent.name).name in top for top, p in zip(named, paths, strict=True)]
    assert np.mean(right) > 0.7


def test_mending_brings_a_blurred_photo_nearer_its_original(pug):
    original, worn = Look(pug).embedding, blurred(pug, 1)
    before, after = (np.linalg.norm(Look(p).embedding - original) for p in (worn, mended(worn)))
    assert after < before
