"""Several recipes on the same photos."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from snoot.models.cache import ensure_graph
from snoot.models.encoder import Encoder
from snoot.records.errors import SnootError
from snoot.workbench.data.dataset import Dataset, Location, load_dataset
from snoot.workbench.data.splits import Split, check_folds, deal_folds, given_split, hold_out
from snoot.workbench.evaluation import Evaluation
from snoot.workbench.findings import Findings
from snoot.workbench.recipe import Recipe, load_recipe
from snoot.workbench.training import Training, check_installed, run_recipe
from snoot.workbench.watching import SILENT, Watcher

HELD_OUT = 0.2


@dataclass(frozen=True, eq=False)
class Entrant:
    """One recipe's runs, one for each fold."""

    recipe: Recipe
    scores: list[dict[str, Any]]
    histories: list[list[dict[str, float]]]
    pooled: Evaluation
    """Every run's held-out photos, with the last run's model."""
    size: int
    """The stored model and any encoders that it needs, in bytes."""

    def figures(self) -> dict[str, Any]:
        accuracies = [run["accuracy"] for run in self.scores]
        means = {key: fmean(run[key] for run in self.scores) for key in ("f1", "loss", "seconds")}
        return {
            "recipe": self.recipe.name,
            "accuracy": fmean(accuracies),
            "spread": stdev(accuracies) if accuracies[1:] else None,
            **dict(zip(("low", "high"), self.pooled.interval, strict=True)),
            **means,
            "bytes": self.size,
            "count": self.pooled.count,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Findings):
    page = "comparison"

    entrants: list[Entrant]
    folds: int | None

    @property
    def basis(self) -> str:
        count = self.entrants[0].pooled.count
        if self.folds:
            return f"{self.folds} folds of {count:,} photos; the spread is their standard deviation"
        return f"the same {count:,} held-out photos; the spread is a 95% interval"

    def to_dict(self) -> dict[str, Any]:
        recipes = [each.figures() | {"runs": each.scores} for each in self.entrants]
        return {"folds": self.folds, "recipes": recipes, "left_out": self.left_out_rows()}

    def to_rows(self) -> list[dict[str, Any]]:
        return [each.figures() for each in self.entrants]

    def table(self) -> list[list[str]]:
        spread = "+/- {spread:.1%}" if self.folds else "{low:.1%} to {high:.1%}"
        cells = ["{recipe}", "{accuracy:.1%}", spread, "{f1:.3f}", "{loss:.3f}", "{seconds:.1f} s"]
        return [
            ["recipe", "accuracy", "spread", "F1", "loss", "time", "size"],
            *(
                [*(cell.format(**row) for cell in cells), f"{row['bytes'] / 1e6:.1f} MB"]
                for row in self.to_rows()
            ),
        ]

    def to_lines(self) -> list[str]:
        table = self.table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        rows = ([name.ljust(widths[0]), *map(str.rjust, rest, widths[1:])] for name, *rest in table)
        return [*map("  ".join, rows), f"Scored on {self.basis}."]


def compare(
    data: Location | Dataset,
    recipes: Iterable[str | Path | Recipe],
    *,
    folds: int | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    watcher: Watcher = SILENT,
) -> Comparison:
    """Score each recipe on the data's test split, or on a held-out fifth, or on `folds` folds.

    Folds are cut from the training and validation photos, and leave any test split untouched.
    `settings` change each recipe that can take them.
    """
    chosen = ready_recipes(recipes, settings or {})
    dataset = load_dataset(data, watcher=watcher)
    share = max(recipe.test for recipe in chosen) or HELD_OUT
    splits = _splits(dataset, folds, share, seed, watcher)
    entrants = [_enter(recipe, dataset, splits, watcher) for recipe in chosen]
    return Comparison(dataset, entrants, folds)


def ready_recipes(
    names: Iterable[str | Path | Recipe], settings: Mapping[str, Any]
) -> list[Recipe]:
    if not (recipes := [load_recipe(name) for name in names]):
        raise SnootError("name at least one recipe; `snoot recipes` lists them")
    for recipe in recipes:
        check_installed(recipe)
    # A setting that no recipe takes goes to all, so that it is refused.
    unused = {key for key in settings if not any(recipe.takes(key) for recipe in recipes)}
    return [
        recipe.changed({k: v for k, v in settings.items() if recipe.takes(k) or k in unused})
        for recipe in recipes
    ]


def _splits(
    dataset: Dataset, folds: int | None, share: float, seed: int, watcher: Watcher
) -> list[Split]:
    given = given_split(dataset, watcher)
    if folds is not None:
        pool = given.train + given.valid
        check_folds(pool, dataset.classes, folds)
        dealt = list(zip(pool, deal_folds(pool, folds, seed), strict=True))
        return [
            Split([e for e, n in dealt if n != fold], [], [e for e, n in dealt if n == fold])
            for fold in range(folds)
        ]
    if given.test:
        return [given]
    # Scoring on the photos that chose a recipe's best epoch would flatter it.
    rest, held = (given.train, given.valid) if given.valid else hold_out(given.train, share, seed)
    if not held:
        raise SnootError(f"{dataset.source} has too few photos to hold any out; add some")
    return [Split(rest, [], held)]


def _enter(recipe: Recipe, dataset: Dataset, splits: Sequence[Split], watcher: Watcher) -> Entrant:
    scores, histories, probabilities = [], [], []
    for fold, split in enumerate(splits, 1):
        run = run_recipe(recipe, dataset, split, watcher)
        assert run.test is not None
        watcher.note(f"{recipe.name}, run {fold} of {len(splits)}: {run.test.headline()}")
        scores.append(run.test.summary() | {"seconds": run.seconds})
        histories.append(run.history)
        probabilities.append(run.test.probabilities)
    held = [example for split in splits for example in split.test]
    pooled = Evaluation(dataset, run.classifier, "test", held, np.concatenate(probabilities))
    return Entrant(recipe, scores, histories, pooled, _size(run))


def _size(run: Training) -> int:
    head = run.classifier.head
    return (
        head.weight.nbytes
        + head.bias.nbytes
        + sum(
            ensure_graph(part.network).stat().st_size
            if isinstance(part, Encoder)
            else len(part.graph)
            for part in run.classifier.parts
        )
    )
