"""Rank enrolled dogs against a query, and say which are likely the same dog."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from snoot.models.encoder import Floats

Ids = NDArray[np.int64]

LOOKALIKE_COSINE = 0.5
"""About half of the pairs of one breed reach this, and under 1% of all pairs."""
HIGHEST_BAR = 0.9


class Ranked(NamedTuple):
    dog: int
    photo: int
    score: float
    likely: bool


def cosines(vectors: Floats, query: Floats) -> Floats:
    return np.asarray(np.einsum("pd,d->p", vectors[:, :-1], query[:-1]))


def evidence(vectors: Floats, query: Floats) -> Floats:
    """The likeness beyond what a common look explains: any two Samoyeds have a high cosine."""
    common = (vectors[:, -1] + query[-1]) / 2
    return np.asarray((cosines(vectors, query) - common) / (1 - common))


def likely_bar(bar: Floats, photos: int, lookalikes: int) -> float:
    """The evidence that at most 1 stranger in 20 reaches by chance.

    Each enrolled photo is another chance, and one that looks like the query is worth many.
    """
    base, growth, lookalike_worth = bar.tolist()
    chances = max(photos, lookalike_worth * max(lookalikes, 1))
    return float(min(base + growth * math.log(chances), HIGHEST_BAR))


class Index:
    """A vector for each photo, with each dog's photos side by side in order of its id."""

    def __init__(self, dogs: Ids, photos: Ids, vectors: Floats, bar: Floats) -> None:
        self._dogs, self._starts = np.unique(dogs, return_index=True)
        self._stops = np.append(self._starts[1:], len(dogs))
        self._photos, self._vectors, self._bar = photos, vectors, bar

    def rank(self, query: Floats, top: int, among: Ids | None = None) -> list[Ranked]:
        """The `top` dogs, of all or of those `among`, each scored by its best photo's cosine."""
        likeness = cosines(self._vectors, query)
        by_dog = np.maximum.reduceat(likeness, self._starts)
        places = np.arange(len(by_dog))
        if among is not None:
            places = places[np.isin(self._dogs, among)]
        if top < len(places):
            places = places[by_dog[places] >= np.partition(by_dog[places], -top)[-top]]
        needed = likely_bar(self._bar, len(likeness), int((likeness >= LOOKALIKE_COSINE).sum()))
        ranked, likely = [], True
        for place in places[np.argsort(-by_dog[places], kind="stable")[:top]]:
            own = slice(self._starts[place], self._stops[place])
            photo = int(self._photos[own][likeness[own].argmax()])
            # A dog is never likely below one that is not.
            likely = likely and bool(evidence(self._vectors[own], query).max() >= needed)
            score = round(float(by_dog[place]), 3)
            ranked.append(Ranked(int(self._dogs[place]), photo, score, likely))
        return ranked
