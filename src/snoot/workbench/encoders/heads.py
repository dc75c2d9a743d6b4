"""Linear heads, scored and calibrated on folds.

A shrinkage discriminant is solved in closed form, and beats logistic regression until classes
have hundreds of photos.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

from snoot.models.head import Floats, Head, softmax
from snoot.workbench.data.dataset import Labels
from snoot.workbench.fitting import best_sharpness, fit_head
from snoot.workbench.metrics import losses

STRENGTHS = (0.1, 0.3, 1.0, 3.0, 10.0)
FOLDS = 5
MEAN_DOUBT = 0.6
"""A class's mean is drawn towards the centre as if by this many more photos."""
PRIOR_PHOTOS = 20
"""Added to each class's count, so that only a marked imbalance sways the answers."""


LOGISTIC_PENALTY = 100
"""Puts a logistic head's useful strengths in the same range as a discriminant's."""


class Validated(NamedTuple):
    """How one strength did on photos that it had not seen."""

    strength: float
    logistic: bool
    sharpness: float
    probabilities: Floats
    """NaN for a photo whose class has no other."""
    losses: Floats
    accuracy: float


class Problem:
    """Embeddings from one or more encoders, centred, and scaled so that each has an equal say."""

    def __init__(self, blocks: Sequence[Floats], labels: Labels, classes: int) -> None:
        self.labels, self.classes = labels, classes
        self._centre = np.concatenate([block.mean(axis=0) for block in blocks])
        self._scale = np.concatenate(list(map(_scale, blocks))) / np.float32(len(blocks) ** 0.5)
        self._features = np.concatenate(blocks, axis=1)
        self._features -= self._centre
        self._features *= self._scale
        self._prior = np.log(np.bincount(labels, minlength=classes) + PRIOR_PHOTOS, dtype="f")

    def validate(
        self, folds: Labels, strengths: Sequence[float], logistic: bool = False
    ) -> Validated | None:
        """The strength with the least calibrated loss, or None if no photo can be held out."""
        logits = np.full((len(strengths), len(folds), self.classes), np.nan, np.float32)
        heads = self._logistic_heads if logistic else self._discriminants
        for fold in np.unique(folds):
            known = np.bincount(self.labels[folds != fold], minlength=self.classes) > 0
            rows = np.flatnonzero((folds == fold) & known[self.labels])
            if len(rows) and known.sum() > 1:
                for place, head in enumerate(heads(folds != fold, strengths)):
                    found = head.logits(self._features[rows])
                    logits[place, rows] = np.where(known, found, found.min(axis=1, keepdims=True))
        scored = ~np.isnan(logits[0, :, 0])
        if not scored.any():
            return None
        labels, results = self.labels[scored], []
        for strength, found in zip(strengths, logits, strict=True):
            sharpness = best_sharpness(found[scored], labels, self._prior)
            probabilities = softmax(found * sharpness + self._prior)
            lost = losses(probabilities[scored], labels)
            accuracy = float(np.mean(probabilities[scored].argmax(axis=1) == labels))
            results.append(Validated(strength, logistic, sharpness, probabilities, lost, accuracy))
        return min(results, key=lambda result: result.losses.mean())

    def fit(self, strength: float, sharpness: float | None, logistic: bool = False) -> Head:
        """A head for raw embeddings. Without a sharpness from folds, it errs towards doubt."""
        heads = self._logistic_heads if logistic else self._discriminants
        (head,) = heads(np.ones(len(self.labels), bool), [strength])
        head = head.scaled(sharpness or best_sharpness(head.logits(self._features), self.labels))
        weight = head.weight * self._scale[:, None]
        return Head(weight, head.bias + self._prior - self._centre @ weight)

    def _logistic_heads(
        self, rows: NDArray[np.bool_], strengths: Sequence[float]
    ) -> Iterator[Head]:
        features, labels = self._features[rows], self.labels[rows]
        targets = (labels[:, None] == np.arange(self.classes)).astype(np.float32)
        weights = 1 / targets.sum(axis=0)[labels]  # The prior is added afterwards.
        for strength in strengths:
            yield fit_head(features, targets, strength * LOGISTIC_PENALTY / len(rows), weights)

    def _discriminants(self, rows: NDArray[np.bool_], strengths: Sequence[float]) -> Iterator[Head]:
        residuals, labels = self._features[rows], self.labels[rows]
        counts = np.bincount(labels, minlength=self.classes)[:, None].astype(np.float32)
        sums = np.zeros((self.classes, residuals.shape[1]), np.float32)
        for label in np.unique(labels):
            members = labels == label
            sums[label] = residuals[members].sum(axis=0)
            residuals[members] -= sums[label] / counts[label]
        means = (sums / (counts + MEAN_DOUBT)).T
        # As if of all the photos, so that a fold's sharpness also suits the final head.
        residuals *= np.float32((len(rows) / len(labels)) ** 0.5)
        few = len(residuals) < residuals.shape[1]
        gram = residuals @ residuals.T if few else residuals.T @ residuals
        for strength in strengths:
            shrunk = gram + np.eye(len(gram), dtype=np.float32) * np.float32(strength)
            solved = cho_solve(cho_factor(shrunk), residuals @ means if few else means)
            # With fewer photos than features, the Woodbury identity solves the smaller system.
            weight = (means - residuals.T @ solved) / strength if few else solved
            yield Head(weight, -(means * weight).sum(axis=0) / 2)


def _scale(block: Floats) -> Floats:
    """Halfway to standardising: it tames wild features, and does not blow up quiet ones."""
    variance = block.var(axis=0) + 1e-12
    softened = variance + variance.mean()
    return np.asarray(1 / np.sqrt(softened * (variance / softened).sum()))
