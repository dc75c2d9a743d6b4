import json

import pytest

from snoot import SnootError
from snoot.breeds.catalogue import all_breeds
from snoot.breeds.filters import filter_breeds
from snoot.breeds.traits import COATS, SIZES
from snoot.gallery.details import Details
from snoot.gallery.records import Dog
from snoot.gallery.searching import Wishes, notes_say
from snoot.records.results import Guess


@pytest.mark.parametrize(
    ("notes", "phrase", "found"),
    [
        ("Good with kids, dogs and cats.", "good with cats", True),
        ("Not good with cats", "good with cats", False),
        ("Good with kids but not cats", "good with cats", False),
        ("Good with kids but not cats", "good with kids", True),
        ("Good with kids. Eats with cats.", "good with cats", False),
        ("Good with cats: no", "good with cats", False),
        ("No cats, rabbits or hens", "rabbit", False),
        ("No cats, loves children", "children", True),
        ("Doesn\u2019t like cats", "cats", False),
        ("Afraid of cats", "cats", False),
        ("Calm; NO CATS", "no cats", True),
        ("House-trained", "house trained", True),
        ("Loves catching balls", "cat", False),
    ],
)
def test_notes(notes, phrase, found):
    assert notes_say(notes, phrase) is found


def test_what_staff_noted_beats_looks():
    looks = (Guess("Beagle", 0.9), Guess("Plott", 0.1))
    plain = Dog(1, Details("Rex"), (1,), looks)
    noted = Dog(2, Details("Max", size="L", breed="Lab mix"), (2,), looks)

    def found(**wishes):
        return [dog.name for dog in filter(Wishes(**wishes).test(), (plain, noted))]

    assert found(size="small") == ["Rex"]
    assert found(size=["large"], coat="short") == ["Max"]
    assert found(breed="Labrador Retriever") == found(breed="retriever") == ["Max"]
    assert found(breed="scent hound") == ["Rex", "Max"]
    assert found(notes="friendly") == found(coat="curly") == found(status="lost") == []


def test_a_photo_orders_the_dogs_that_fit(gallery, faces, person):
    assert gallery.search(photo=faces["Moss"][2])[0].dog.name == "Moss"
    gallery.edit(2, status="adoptable")
    hits = gallery.search(Wishes(status="adoptable"), photo=faces["Moss"][2], top=1)
    assert [hit.dog.name for hit in hits] == ["Bella"]
    with pytest.raises(SnootError, match="no dog found"):
        gallery.search(photo=person)


def test_every_breed_has_a_size_and_a_coat():
    assert {size for breed in all_breeds() for size in breed.sizes} == set(SIZES.words)
    assert {coat for breed in all_breeds() for coat in breed.coats} == set(COATS.words)


def test_breed_filters():
    def names(**filters):
        return {breed.name for breed in filter_breeds(**filters)}

    assert names(coat="corded", group="Herding Group", grooming=["high"]) == {"Puli"}
    assert names(min_weight=95) == {"Mastiff"}
    assert names(max_weight=1.5) == {"Pomeranian"}
    with pytest.raises(SnootError, match="choose from small"):
        names(size="huge")


def test_breeds_command(run_snoot):
    wishes = ("--size", "small,giant", "--coat", "Curly", "--shedding", "low")
    found = json.loads(run_snoot("breeds", *wishes, "--format", "json").stdout)
    assert [breed["name"] for breed in found] == ["Bichon Frisé", "Poodle"]
