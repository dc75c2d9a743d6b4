"""Rows that answer photos: the detectors, the whole pipelines, and snoot itself."""

from collections import Counter
from dataclasses import dataclass

from benchmarks.published.training import DATA, TEST_DOGS, model_path
from snoot.baselines.pipelines import BREED_RECIPES, Pipeline
from snoot.breeds.catalogue import find_breed
from snoot.identification.identifier import Identifier
from snoot.models.cores import ordered_map
from snoot.photos.finding import PhotoFinder

TEST_PEOPLE = DATA / "people" / "test"


@dataclass(frozen=True)
class Identify:
    pipeline: str | None = None
    """None for snoot's own, choosing among Udacity's breeds."""

    @property
    def command(self):
        options = f"--pipeline {self.pipeline}" if self.pipeline else "--breeds udacity.txt"
        if recipe := BREED_RECIPES.get(self.pipeline):
            options += f" --model {recipe}.snoot"
        return f"snoot identify $PHOTOS {options}"

    def identifier(self):
        if self.pipeline is None:
            return Identifier(breeds=[folder.name for folder in TEST_DOGS.iterdir()])
        recipe = BREED_RECIPES.get(self.pipeline)
        return Pipeline(self.pipeline, model=recipe and model_path(recipe))

    def measure(self):
        identifier = self.identifier()
        identifier.prepare()
        return {"people": tally(identifier, TEST_PEOPLE), "dogs": tally(identifier, TEST_DOGS)}


def tally(identifier, folder):
    """How many photos have a person, a dog, and a first dog of their folder's breed."""
    counts, paths = Counter(), list(PhotoFinder([folder]))
    for path, result in zip(paths, ordered_map(identifier.identify, paths), strict=True):
        said = result.dogs and result.dogs[0].breeds and find_breed(result.dogs[0].breeds[0].name)
        counts["count"] += 1
        counts["human"] += bool(result.people)
        counts["dog"] += bool(result.dogs)
        counts["right_breed"] += bool(said and said == find_breed(path.parent.name))
        counts["unreadable"] += result.error is not None
    return dict(counts)
