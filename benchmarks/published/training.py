"""Rows that train a recipe. Each does, through the Python API, what its command does."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean, stdev

from snoot.baselines.chance import guess
from snoot.models.cache import cache_folder
from snoot.workbench.comparison import compare
from snoot.workbench.data.dataset import labels_of, load_dataset
from snoot.workbench.job import Job, features_of
from snoot.workbench.recipe import load_recipe, parse_settings
from snoot.workbench.training import train
from snoot.workbench.watching import SILENT, Printer

DATA = Path(os.environ.get("SNOOT_DATA", Path(__file__).parents[3] / "shared" / "data"))
TEST_DOGS = DATA / "breeds" / "udacity-test"
ARGUMENTS = {"dogs": "$DOGS", "eyes": "$EYES"}
REPEATS = 100


@cache
def dataset(name):
    if name == "eyes":
        return load_dataset(DATA / "eyes")
    return load_dataset(DATA / "breeds" / "train", classes=TEST_DOGS, test=TEST_DOGS)


def model_path(recipe):
    return cache_folder() / "published" / f"{recipe}.snoot"


def figures(evaluation):
    summary = evaluation.summary()
    unseen = [not e.path.name.startswith("stanford") for e in evaluation.examples]
    if not all(unseen):  # Those are ImageNet's photos, which a pretrained network has learnt.
        right = (evaluation.labels == evaluation.predicted)[unseen]
        summary["outside_imagenet"] = {"accuracy": float(right.mean()), "count": len(right)}
    return summary


@dataclass(frozen=True)
class Train:
    data: str
    recipe: str
    settings: str = ""
    keep_model: bool = False

    @property
    def options(self):
        quoted = (f'"{each}"' if "[" in each else each for each in self.settings.split())
        changes = (f"--set {setting}" for setting in quoted)
        return " ".join([ARGUMENTS[self.data], "--recipe", self.recipe, *changes])

    @property
    def command(self):
        return f"snoot train {self.options} --out {self.recipe}.snoot"

    def load(self):
        return load_recipe(self.recipe, parse_settings(self.settings.split()))

    def measure(self):
        out = model_path(self.recipe) if self.keep_model else None
        run = train(dataset(self.data), out, recipe=self.load(), overwrite=True, watcher=Printer())
        details = run.classifier.training
        return {
            "photos": details.get("epoch_photos", run.photos),
            "validation": run.validation and figures(run.validation),
            "test": run.test and figures(run.test),
            "kept_epoch": details.get("kept_epoch"),
            "history": run.history,
        }


@dataclass(frozen=True)
class Folds(Train):
    folds: int = 10

    @property
    def command(self):
        return f"snoot compare {self.options} --folds {self.folds}"

    def measure(self):
        (entrant,) = compare(dataset(self.data), [self.load()], folds=self.folds).entrants
        accuracies = [score["accuracy"] for score in entrant.scores]
        return {"folds": figures(entrant.pooled) | _spread(accuracies)}


class Guesses(Train):
    """The recipe's guesses on one split, from each of 100 seeds."""

    def measure(self):
        recipe, photos = self.load(), dataset(self.data)
        test = train(photos, recipe=recipe).test
        noise = features_of(test.classifier.parts, test.examples, SILENT)
        accuracies = []
        for seed in range(REPEATS):
            job = Job(recipe.changed({"seed": seed}), photos.classes, [], [], SILENT)
            guesses = guess(job).classifier.read(noise).argmax(axis=1)
            accuracies.append(float((guesses == labels_of(test.examples)).mean()))
        return {"test": {"count": test.count, **_spread(accuracies)}}


def _spread(accuracies):
    return {"accuracy": fmean(accuracies), "spread": stdev(accuracies), "runs": accuracies}
