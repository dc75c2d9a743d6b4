"""Score a model on labelled photos."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from snoot.models.classifier import Classifier
from snoot.models.head import Floats
from snoot.records.errors import SnootError
from snoot.workbench import metrics
from snoot.workbench.data.dataset import (
    Dataset,
    Example,
    Labels,
    Location,
    labels_of,
    load_dataset,
    some_of,
)
from snoot.workbench.data.labels import match_classes
from snoot.workbench.data.listing import SPLITS, split_named
from snoot.workbench.findings import Findings
from snoot.workbench.job import features_of
from snoot.workbench.watching import SILENT, Watcher

TOP = (1, 2, 3, 5)
MOST_PAIRS = 20
LINES = 8


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Findings):
    page = "evaluation"

    classifier: Classifier
    split: str
    examples: Sequence[Example]
    """Labelled by the model's classes."""
    probabilities: Floats
    trained_on: int = 0
    """How many of the photos the model learnt from."""
    unknown_classes: list[str] = field(default_factory=list)

    @cached_property
    def labels(self) -> Labels:
        return labels_of(self.examples)

    @cached_property
    def predicted(self) -> Labels:
        return np.asarray(self.probabilities.argmax(axis=1))

    @property
    def count(self) -> int:
        return len(self.examples)

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.labels == self.predicted))

    @property
    def interval(self) -> tuple[float, float]:
        return metrics.wilson_interval(round(self.accuracy * self.count), self.count)

    @property
    def loss(self) -> float:
        return float(metrics.losses(self.probabilities, self.labels).mean())

    @property
    def top(self) -> dict[int, float]:
        ranks = (k for k in TOP if k < len(self.classifier.classes))
        return {k: metrics.top_accuracy(self.probabilities, self.labels, k) for k in ranks}

    @cached_property
    def classes(self) -> list[metrics.ClassScore]:
        return metrics.class_scores(self.classifier.classes, self.labels, self.predicted)

    @property
    def f1(self) -> float:
        """The mean over the classes that have photos."""
        return float(np.mean([score.f1 for score in self.classes if score.photos]))

    @property
    def reliability(self) -> list[metrics.Bin]:
        return metrics.reliability(self.probabilities, self.labels)

    @property
    def calibration_error(self) -> float:
        return metrics.calibration_error(self.reliability)

    @property
    def confusions(self) -> list[metrics.Confusion]:
        return metrics.confusions(self.classifier.classes, self.labels, self.predicted)

    def mistakes(self) -> list[int]:
        """The places of the wrongly named photos, the most confidently wrong first."""
        order = np.argsort(metrics.of_true_class(self.probabilities, self.labels), kind="stable")
        return [int(row) for row in order if self.labels[row] != self.predicted[row]]

    def summary(self) -> dict[str, Any]:
        figures = ("split", "count", "accuracy", "interval", "loss", "f1", "calibration_error")
        return {name: getattr(self, name) for name in figures}

    def to_dict(self) -> dict[str, Any]:
        return self.summary() | {
            "top": {str(k): accuracy for k, accuracy in self.top.items()},
            "classes": self.to_rows(),
            "reliability": [each._asdict() for each in self.reliability],
            "confused": [pair._asdict() for pair in self.confusions[:MOST_PAIRS]],
            "trained_on": self.trained_on,
            "unknown_classes": self.unknown_classes,
            "left_out": self.left_out_rows(),
        }

    def to_rows(self) -> list[dict[str, Any]]:
        return [score._asdict() for score in self.classes]

    def headline(self) -> str:
        low, high = self.interval
        return (
            f"{self.accuracy:.1%} of {self.count:,} photos (95% interval {low:.1%} to {high:.1%})"
        )

    def to_lines(self) -> list[str]:
        lines = [f"Accuracy: {self.headline()}"]
        if self.trained_on:
            lines.append(
                f"The model was trained on {self.trained_on:,} of them, which flatters it;"
                " --unseen leaves those out."
            )
        figures = [f"top {k} {accuracy:.1%}" for k, accuracy in self.top.items() if k > 1]
        figures += [f"loss {self.loss:.3f}", f"mean F1 {self.f1:.3f}"]
        lines += [", ".join([*figures, f"calibration error {self.calibration_error:.1%}"]), ""]
        width = max(len("class"), *(len(score.name) for score in self.classes))
        lines.append(f"{'class':<{width}}  photos  precision  recall     F1")
        for name, n, precision, recall, f1 in sorted(self.classes, key=lambda score: score.f1):
            if n:
                lines.append(f"{name:<{width}}  {n:6}  {precision:9.3f}  {recall:6.3f}  {f1:5.3f}")
        if pairs := self.confusions[:LINES]:
            lines += ["", "Most confused:", *(f"{n:6}  {a} taken for {b}" for a, b, n in pairs)]
        return lines


def score(
    classifier: Classifier,
    examples: Sequence[Example],
    split: str,
    dataset: Dataset,
    watcher: Watcher,
) -> Evaluation:
    features = features_of(classifier.parts, examples, watcher)
    probabilities = classifier.read(features)
    trained_on = sum(example.short_hash in classifier.seen for example in examples)
    return Evaluation(dataset, classifier, split, examples, probabilities, trained_on)


def evaluate(
    model: Classifier | Location,
    data: Location | Dataset,
    *,
    split: str | None = None,
    unseen: bool = False,
    watcher: Watcher = SILENT,
) -> Evaluation:
    """Score the data's test split, or else its validation split, or else all of it.

    `unseen` leaves out the photos that the model was trained on, and their copies.
    """
    classifier = model if isinstance(model, Classifier) else Classifier.load(model)
    dataset = load_dataset(data, watcher=watcher)
    split = _choose_split(dataset, split)
    examples = list(dataset.examples) if split == "all" else dataset.split(split)
    if unseen:
        learnt = {e.group for e in dataset.examples if e.short_hash in classifier.seen}
        if not (examples := [example for example in examples if example.group not in learnt]):
            raise SnootError(f"the model was trained on every photo in {dataset.source}")
    places = match_classes(dataset.classes, classifier.classes)
    unknown = sorted({dataset.classes[e.label] for e in examples if places[e.label] is None})
    known = [replace(e, label=place) for e in examples if (place := places[e.label]) is not None]
    if not known:
        raise SnootError(
            f"the model knows none of the classes in {dataset.source}: it has"
            f" {some_of(classifier.classes)}, and the data has {some_of(unknown)}"
        )
    if unknown:
        watcher.note(
            f"Left out {len(examples) - len(known):,} photos of classes that the model does not"
            f" know: {some_of(unknown)}"
        )
    return replace(score(classifier, known, split, dataset, watcher), unknown_classes=unknown)


def _choose_split(dataset: Dataset, asked: str | None) -> str:
    present = [name for name in SPLITS if dataset.split(name)]
    if asked is None:
        return present[-1] if len(present) > 1 else "all"
    if (split := split_named(asked) or asked.lower()) not in (*present, "all"):
        raise SnootError(
            f"{dataset.source} has no split {asked!r}; use {', '.join(present)} or all"
        )
    return split
