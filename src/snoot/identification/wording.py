"""Turn breed probabilities into what can honestly be said."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from snoot.breeds.catalogue import find_breed
from snoot.models.head import Floats
from snoot.records.results import Box, Guess, Kind, Subject

SURE = 0.9
"""The first breed stands alone from this probability."""
TYPE_SHARE = 0.5
LEAST_ALLOWED_SHARE = 0.2
"""A dog that looks far more like a breed left off the user's list is never sure."""


class Describer:
    """Describes subjects by their `top` classes, among those `allowed`."""

    def __init__(self, classes: Sequence[str], allowed: Collection[str], top: int) -> None:
        self._indices = [index for index, name in enumerate(classes) if name in allowed]
        self.names = [classes[index] for index in self._indices]
        self._types = [breed.type if (breed := find_breed(name)) else None for name in self.names]
        self._top = top

    def among_allowed(self, probabilities: Floats) -> Floats:
        kept = np.maximum(probabilities[self._indices], np.float32(1e-30))
        return np.asarray(kept / kept.sum())

    def describe(self, kind: Kind, box: Box | None, probabilities: Floats) -> Subject:
        shares = self.among_allowed(probabilities)
        order = np.argsort(-shares, kind="stable")[: self._top]
        guesses = tuple(Guess(self.names[i], round(float(shares[i]), 4)) for i in order)
        if kind == "human":
            return Subject(kind, box, False, None, guesses)
        listed = probabilities[self._indices].sum() >= LEAST_ALLOWED_SHARE
        sure = bool(listed and shares.max() >= SURE)
        return Subject(kind, box, sure, self._type(shares), guesses)

    def _type(self, shares: Floats) -> str | None:
        totals: Counter[str | None] = Counter()
        for family, share in zip(self._types, shares.tolist(), strict=True):
            totals[family] += share
        family, share = totals.most_common(1)[0]
        return family if share > TYPE_SHARE else None
