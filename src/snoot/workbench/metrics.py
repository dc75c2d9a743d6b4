"""Figures that follow from probabilities and true labels."""

from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from snoot.models.head import Floats
from snoot.workbench.data.dataset import Labels

BINS = 10
SMALLEST_PROBABILITY = 1e-12
_Z = NormalDist().inv_cdf(0.975)


class ClassScore(NamedTuple):
    name: str
    photos: int
    precision: float
    recall: float
    f1: float


class Bin(NamedTuple):
    confidence: float
    accuracy: float
    photos: int


class Confusion(NamedTuple):
    actual: str
    predicted: str
    photos: int


def wilson_interval(right: int, count: int) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    middle = (right + _Z**2 / 2) / (count + _Z**2)
    half = _Z * (right * (count - right) / count + _Z**2 / 4) ** 0.5 / (count + _Z**2)
    return max(middle - half, 0.0), min(middle + half, 1.0)


def of_true_class(probabilities: Floats, labels: Labels) -> Floats:
    return probabilities[np.arange(len(labels)), labels]


def losses(probabilities: Floats, labels: Labels) -> Floats:
    return -np.log(np.maximum(of_true_class(probabilities, labels), SMALLEST_PROBABILITY))


def top_accuracy(probabilities: Floats, labels: Labels, k: int) -> float:
    """Ties go to the earlier class, as they do in a prediction."""
    true = of_true_class(probabilities, labels)[:, None]
    earlier = np.arange(probabilities.shape[1]) < labels[:, None]
    ahead = (probabilities > true) | ((probabilities == true) & earlier)
    return float(np.mean(ahead.sum(axis=1) < k))


def class_scores(classes: Sequence[str], labels: Labels, predicted: Labels) -> list[ClassScore]:
    """For each class that has photos or was predicted. A share of nothing counts as 0."""
    actual, said, right = (
        np.bincount(values, minlength=len(classes)).tolist()
        for values in (labels, predicted, labels[labels == predicted])
    )
    return [
        ClassScore(name, n, hits / max(calls, 1), hits / max(n, 1), 2 * hits / (n + calls))
        for name, n, calls, hits in zip(classes, actual, said, right, strict=True)
        if n + calls
    ]


def reliability(probabilities: Floats, labels: Labels) -> list[Bin]:
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels
    places = np.minimum((confidence * BINS).astype(int), BINS - 1)
    members = (places == place for place in np.unique(places))
    return [Bin(float(confidence[m].mean()), float(right[m].mean()), int(m.sum())) for m in members]


def calibration_error(bins: Sequence[Bin]) -> float:
    gaps = [abs(each.confidence - each.accuracy) for each in bins]
    return float(np.average(gaps, weights=[each.photos for each in bins]))


def confusions(classes: Sequence[str], labels: Labels, predicted: Labels) -> list[Confusion]:
    """Each kind of mistake, the commonest first."""
    pairs = Counter(zip(labels.tolist(), predicted.tolist(), strict=True))
    return [Confusion(classes[a], classes[b], n) for (a, b), n in pairs.most_common() if a != b]
