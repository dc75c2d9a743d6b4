"""Find each dog and person, with no more networks than the photo needs."""

from typing import NamedTuple

from snoot.identification.cropping import Cropper
from snoot.identification.detecting import (
    CLOSE_UP_PIXELS,
    SCENE_PIXELS,
    Candidate,
    distinct,
    read_candidates,
    run_detector,
)
from snoot.identification.faces import LEAST_FACE_SCORE
from snoot.identification.looking import DOG, HUMAN, NEITHER, QUICK, Look
from snoot.identification.regions import Region
from snoot.identification.spotting import ANIMAL, FACE, PERSON

PORTRAIT = 0.95
"""The patch head must be this sure of a lone subject for the detector to be spared."""
DOMINANT_AREA = 0.3
"""A lone dog this large is read from the whole photo, which is already encoded."""
CROP_MARGIN = 0.1
MOST_ENLARGED = 2
"""The detector sees a small photo with at most this many times its pixels."""
EDGE = 0.03

QUICKLY_SETTLED = 0.99
"""Past this, either way, the quick head alone says whether a picture shows a dog."""
DOG_CHANCE = 0.7
DOUBTED_DOG_CHANCE = 0.9
"""What a crop needs where the detector's own score for a dog is under `DOG_CHANCE`."""
HUMAN_CHANCE = 0.8
LEAST_ANIMAL_SCORE = 0.5
LEAST_DOG_AREA = 0.002
LEAST_PERSON_SCORE = 0.92
LEAST_PERSON_AREA = 0.025
MOST_DOGS = 12
MOST_PEOPLE = 8


class Dog(NamedTuple):
    region: Region | None
    look: Look


class Found(NamedTuple):
    dogs: list[Dog]
    people: list[Region | None]


def glance(whole: Look) -> Found:
    """One answer for the whole photo, from the quick encoder alone."""
    kind = whole.quick_kinds.argmax()
    return Found([Dog(None, whole)] if kind == DOG else [], [None] if kind == HUMAN else [])


def locate(photo: Cropper, whole: Look) -> Found:
    spots, kinds = whole.spots, whole.quick_kinds
    animal = spots.best(ANIMAL)[0]
    if spots.lone_animal > PORTRAIT:
        if kinds[NEITHER] > PORTRAIT:
            return Found([], [])
        if _dog_chance(whole) > DOG_CHANCE:
            return Found([Dog(animal, whole)], [])
    if spots.lone_person > PORTRAIT and kinds[HUMAN] > HUMAN_CHANCE:
        return Found([], [spots.best(PERSON)[0]])

    close_up = spots.lone_animal > 1 - PORTRAIT and animal.area > DOMINANT_AREA
    enlarged = max(MOST_ENLARGED * photo.whole.width * photo.whole.height, CLOSE_UP_PIXELS)
    rows = run_detector(photo.whole, CLOSE_UP_PIXELS if close_up else min(enlarged, SCENE_PIXELS))
    candidates = read_candidates(rows)
    people = _people(candidates)
    dogs = _dogs(candidates, photo, whole, people)
    # The detector misses some extreme close-ups and drawings, which the kind heads know.
    if not dogs and kinds[DOG] > 0.5 and _dog_chance(whole) > DOG_CHANCE:
        dogs = [Dog(animal, whole)]
    if not dogs and not people and kinds[NEITHER] < PORTRAIT:
        people = [spots.best(PERSON)[0]] if whole.close_kinds()[HUMAN] > HUMAN_CHANCE else []
    elif not dogs and kinds[NEITHER] > PORTRAIT:
        # It also takes apes and statues for people.
        people = [r for r in people if Look(photo.crop(r)).quick_kinds[NEITHER] < PORTRAIT]
    return Found(dogs, [person for person in people if not _is_a_limb(person, dogs, photo)])


def _dominates(dog: Region, people: list[Region]) -> bool:
    return dog.area > max([DOMINANT_AREA, *(2 * person.area for person in people)])


def _is_a_limb(person: Region, dogs: list[Dog], photo: Cropper) -> bool:
    """A handler's leg or shoe, reaching into a dog's portrait from above."""
    if person.top > EDGE or not any(
        dog.region and _dominates(dog.region, [person]) for dog in dogs
    ):
        return False
    return Look(photo.crop(person)).spots.best(FACE)[1] < LEAST_FACE_SCORE


def _dog_chance(look: Look) -> float:
    quick = float(look.quick_kinds[DOG])
    if max(quick, 1 - quick) > QUICKLY_SETTLED:
        return quick
    dog, human, neither = look.close_kinds().tolist()
    # The arms that hold a dog are no evidence against it.
    return float(dog / (dog + neither) if dog > human else dog)


def _people(candidates: list[Candidate]) -> list[Region]:
    scores = {
        c.region: c.person
        for c in candidates
        if c.person > LEAST_PERSON_SCORE and c.region.area > LEAST_PERSON_AREA
    }
    return sorted(distinct(scores), key=lambda region: -region.area)[:MOST_PEOPLE]


def _dogs(
    candidates: list[Candidate], photo: Cropper, whole: Look, people: list[Region]
) -> list[Dog]:
    """The detector's animals that a look at their crops confirms."""
    animals = {
        c.region: c
        for c in candidates
        if c.dog + c.lookalike > LEAST_ANIMAL_SCORE and c.region.area > LEAST_DOG_AREA
    }
    doubted = {region: c.dog < DOG_CHANCE for region, c in animals.items()}
    regions = distinct({region: c.dog + c.lookalike for region, c in animals.items()})
    # Dogs first, so that a flock of sheep cannot crowd out the sheepdog.
    regions = sorted(regions, key=lambda region: (doubted[region], -region.area))[:MOST_DOGS]

    def confirmed(region: Region, look: Look) -> bool:
        return _dog_chance(look) > (DOUBTED_DOG_CHANCE if doubted[region] else DOG_CHANCE)

    if len(regions) == 1 and _dominates(regions[0], people) and confirmed(regions[0], whole):
        return [Dog(regions[0], whole)]
    photo.sharpen([region.grown(CROP_MARGIN) for region in regions], QUICK.side)
    seen = (Dog(region, Look(photo.crop(region.grown(CROP_MARGIN)))) for region in regions)
    return [dog for dog, region in zip(seen, regions, strict=True) if confirmed(region, dog.look)]
