"""Score the finished product on labelled photos, and print the figures."""

import csv
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from snoot import Identifier, Result
from snoot.breeds.catalogue import find_breed
from snoot.identification.regions import Region
from snoot.models.cores import ordered_map
from snoot.photos.decoding import read_image
from snoot.workbench import metrics
from training import views
from training.folders import DATA

WILD_CANIDS = {"wolf", "fox", "coyote", "hyena", "dhole", "african_wild_dog"}
PIT_BULLS = {
    "American Bully",
    "American Pit Bull Terrier",
    "American Staffordshire Terrier",
    "Staffordshire Bull Terrier",
}


def share(title: str, outcomes: Iterable[object]) -> None:
    hits = [bool(outcome) for outcome in outcomes]
    if hits:
        low, high = metrics.wilson_interval(sum(hits), len(hits))
        print(f"{title}: {np.mean(hits):.1%} of {len(hits)} ({low:.1%} to {high:.1%})", flush=True)


def _breed_of(path: Path) -> str:
    return find_breed(path.parent.name).name


def _first_breed(result: Result) -> str | None:
    return result.subjects[0].breeds[0].name if result.subjects else None


def breeds(
    title: str,
    identifier: Identifier,
    paths: list[Path],
    fault: Callable[[Image.Image, float], Image.Image] | None = None,
) -> None:
    """A dog that is not found counts as wrong."""
    sources = (fault(read_image(path), 1.0) if fault else path for path in paths)
    results = zip(ordered_map(identifier.identify, sources), map(_breed_of, paths), strict=True)
    found = [(result.dogs[0], breed) for result, breed in results if result.dogs]
    right = [dog.breeds[0].name == breed for dog, breed in found]
    missed = [False] * (len(paths) - len(found))
    share(f"{title}: first", right + missed)
    if fault or not found:
        return
    share("  in three", [breed in [g.name for g in dog.breeds] for dog, breed in found] + missed)
    share("  dog found", [True] * len(found) + missed)
    share("  sure", (dog.sure for dog, _ in found))
    share("  sure and right", (ok for ok, (dog, _) in zip(right, found, strict=True) if dog.sure))
    others = [dog for dog, breed in found if breed not in PIT_BULLS]
    share("  other breeds called a pit bull", (dog.breeds[0].name in PIT_BULLS for dog in others))
    share("  and surely", (dog.sure and dog.breeds[0].name in PIT_BULLS for dog in others))
    stated = np.array([[dog.breeds[0].probability, 0] for dog, _ in found])
    error = metrics.calibration_error(metrics.reliability(stated, 1 - np.array(right)))
    print(f"  calibration error: {100 * error:.1f} points")
    mistakes = Counter((breed, dog.breeds[0].name) for dog, breed in found)
    print("  confused:", [(*pair, n) for pair, n in mistakes.most_common() if len({*pair}) > 1][:6])


def pairs(identifier: Identifier, paths: list[Path]) -> None:
    """Two dogs pasted side by side, beside each alone."""
    paths = Random(0).sample(paths, len(paths) // 2 * 2)
    alone = zip(identifier.identify_all(paths), paths, strict=True)
    share("Dogs alone", (r.dogs and _first_breed(r) == _breed_of(path) for r, path in alone))

    def both(pair: tuple[Path, Path]) -> list[bool]:
        left, right = map(read_image, pair)
        sides: dict[bool, str] = {}
        for dog in identifier.identify(views.side_by_side(left, right)).dogs:
            sides.setdefault(dog.box.left + dog.box.right > 2 * left.width, dog.breeds[0].name)
        return [sides.get(bool(side)) == _breed_of(path) for side, path in enumerate(pair)]

    couples = zip(paths[::2], paths[1::2], strict=True)
    share("The same, side by side", (ok for oks in ordered_map(both, couples) for ok in oks))


def verdicts(identifier: Identifier, portraits: list[Path], neither: list[Path]) -> None:
    results = identifier.identify_all(portraits)
    share("Portraits called human", (result.verdict == "human" for result in results))
    found = list(
        zip(identifier.identify_all(neither), (p.parent.name for p in neither), strict=True)
    )
    share("Neither, called dog", (result.dogs for result, _ in found))
    share("Wild canids called dog", (r.dogs for r, folder in found if folder in WILD_CANIDS))
    share("Animals, objects called human", (r.people for r, folder in found if folder != "scene"))


def backgrounds(identifier: Identifier, portraits: list[Path]) -> None:
    change = views.new_background(100).change
    before = list(map(_first_breed, identifier.identify_all(portraits)))
    changed = (change(read_image(path), seed) for seed, path in enumerate(portraits))
    after = map(_first_breed, ordered_map(identifier.identify, changed))
    share("Breed kept on a new background", (a == b for a, b in zip(before, after, strict=True)))
    print(f"  {len(set(before))} different breeds")


def scenes(identifier: Identifier, paths: list[Path]) -> None:
    boxes: dict[tuple[str, str], list[Region]] = defaultdict(list)
    with (DATA / "scenes" / "boxes.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            boxes[row["file"], row["label"]].append(Region(*(int(row[k]) for k in Region._fields)))
    outcomes: dict[str, list[object]] = defaultdict(list)
    for path, result in zip(paths, identifier.identify_all(paths), strict=True):
        frame = Region(0, 0, *read_image(path).size).area
        dogs, people = boxes[path.name, "dog"], boxes[path.name, "person"]
        if any(dog.area >= 0.02 * frame for dog in dogs):
            outcomes["a dog of 2% or more is found"].append(result.dogs)
            outcomes["the number of dogs is exact"].append(len(result.dogs) == len(dogs))
            if len(dogs) > 1:
                outcomes["and where there are several"].append(len(result.dogs) == len(dogs))
        if not dogs:
            outcomes["a dog is reported where there is none"].append(result.dogs)
        for found in result.dogs if dogs else ():
            overlap = max(Region(*found.box).overlap(dog) for dog in dogs)
            outcomes["a found dog's box has IoU 0.5"].append(overlap >= 0.5)
        if any(person.area >= 0.05 * frame for person in people):
            outcomes["a person of 5% or more is found"].append(result.people)
        if not people:
            outcomes["a person is reported where there is none"].append(result.people)
    for title, hits in outcomes.items():
        share(f"Scenes: {title}", hits)
