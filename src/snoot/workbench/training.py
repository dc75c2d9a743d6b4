"""Train one recipe on one data set."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from snoot.models.archive import check_target
from snoot.models.classifier import Classifier
from snoot.records.errors import SnootError
from snoot.workbench.data.dataset import Dataset, Location, load_dataset
from snoot.workbench.data.splits import Split, given_split, hold_out
from snoot.workbench.evaluation import Evaluation, score
from snoot.workbench.findings import Findings
from snoot.workbench.job import Job, Trained
from snoot.workbench.recipe import DEFAULT, Recipe, load_recipe, resolve
from snoot.workbench.watching import SILENT, Watcher

TRAIN_EXTRA = ("torch", "timm", "onnxscript")


@dataclass(frozen=True, eq=False, repr=False)
class Training(Findings):
    page = "training"

    classifier: Classifier
    recipe: Recipe
    photos: int
    seconds: float
    validation: Evaluation | None
    """On the validation photos, or else on folds of the training photos."""
    test: Evaluation | None

    @property
    def history(self) -> list[dict[str, float]]:
        """Each epoch's loss and accuracy; empty for a recipe without epochs."""
        return list(self.classifier.training.get("history", []))

    def to_dict(self) -> dict[str, Any]:
        details = {key: value for key, value in self.classifier.training.items() if key != "layers"}
        return details | {
            "classes": list(self.classifier.classes),
            "validation": self.validation and self.validation.summary(),
            "test": self.test and self.test.summary(),
            "left_out": self.left_out_rows(),
        }

    def to_rows(self) -> list[dict[str, Any]]:
        row = {"recipe": self.recipe.name, "photos": self.photos, "seconds": self.seconds}
        for name, scored in (("validation", self.validation), ("test", self.test)):
            row |= {f"{name}_{key}": getattr(scored, key, None) for key in ("accuracy", "loss")}
        return [row]

    def to_lines(self) -> list[str]:
        lines = [
            f"Trained {self.recipe.name} on {self.photos:,} photos of"
            f" {len(self.classifier.classes):,} classes in {self.seconds:.1f} s."
        ]
        if self.history:
            lines.append(
                f"Kept epoch {self.classifier.training['kept_epoch']} of {len(self.history)}."
            )
        scores = (scored for scored in (self.validation, self.test) if scored)
        return lines + [f"Accuracy ({scored.split}): {scored.headline()}" for scored in scores]


def train(
    data: Location | Dataset,
    out: Location | None = None,
    *,
    recipe: str | Path | Recipe = DEFAULT,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    watcher: Watcher = SILENT,
) -> Training:
    """Fit a classifier, and save it in `out` if that is given. `settings` override the recipe's."""
    recipe = load_recipe(recipe, settings)
    check_installed(recipe)
    if out is not None:
        check_target(Path(out), overwrite)
    dataset = load_dataset(data, watcher=watcher)
    split = given_split(dataset, watcher)
    if not split.test:
        rest, test = hold_out(split.train, recipe.test, recipe.seed)
        split = Split(rest, split.valid, test)

    def save(classifier: Classifier) -> None:
        if out is not None:
            classifier.save(out, overwrite=overwrite)

    return run_recipe(recipe, dataset, split, watcher, save)


def check_installed(recipe: Recipe) -> None:
    if recipe.architecture and not all(map(find_spec, TRAIN_EXTRA)):
        raise SnootError(f'recipe {recipe.name} needs PyTorch: pip install "snoot[train]"')


def run_recipe(
    recipe: Recipe,
    dataset: Dataset,
    split: Split,
    watcher: Watcher,
    keep: Callable[[Classifier], None] = lambda classifier: None,
) -> Training:
    """Train and score. `keep` gets the model first, so that no fault in scoring can lose it."""
    if not split.valid:
        split = Split(*hold_out(split.train, recipe.validation, recipe.seed), split.test)
    trainer = _trainer(recipe)
    started = time.monotonic()
    classifier, out_of_fold = trainer(
        Job(recipe, dataset.classes, split.train, split.valid, watcher)
    )
    seconds = time.monotonic() - started
    details = {"recipe": recipe.name, "settings": _without_folders(recipe.to_dict()["settings"])}
    details |= {"photos": len(split.train), "seconds": seconds, **classifier.training}
    seen = frozenset(example.short_hash for example in split.train)
    classifier = replace(classifier, training=details, seen=seen)
    keep(classifier)

    validation = test = None
    if split.valid:
        validation = score(classifier, split.valid, "validation", dataset, watcher)
    elif out_of_fold is not None and len(rows := np.flatnonzero(~np.isnan(out_of_fold[:, 0]))):
        examples = [split.train[row] for row in rows]
        validation = Evaluation(dataset, classifier, "folds", examples, out_of_fold[rows])
    if split.test:
        test = score(classifier, split.test, "test", dataset, watcher)
    return Training(dataset, classifier, recipe, len(split.train), seconds, validation, test)


def _trainer(recipe: Recipe) -> Callable[[Job], Trained]:
    if recipe.trainer:
        return resolve(recipe.trainer)
    if recipe.architecture:
        from snoot.workbench.networks.trainer import train_network

        return train_network
    from snoot.workbench.encoders.trainer import train_on_encoders

    return train_on_encoders


def _without_folders(setting: Any) -> Any:
    """A model is for sharing, so it does not say where its maker keeps their code."""
    if isinstance(setting, dict):
        return {key: _without_folders(value) for key, value in setting.items()}
    if isinstance(setting, list):
        return list(map(_without_folders, setting))
    return Path(setting).name if isinstance(setting, str) and ".py:" in setting else setting
