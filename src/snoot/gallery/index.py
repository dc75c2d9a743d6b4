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


def scores(vectors: Floats, query: Floats, likeness: Floats) -> Floats:
    """The `likeness` beyond what a common look explains: any two Samoyeds have a high cosine."""
    common = (vectors[:, -1] + query[-1]) / 2
    return np.asarray(np.clip((likeness - common) / (1 - common), -1, 1))


def likely_score(bar: Floats, photos: int, lookalikes: int) -> float:
    """The score that at most 1 stranger in 20 reaches by chance.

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

    def rank(self, query: Floats, top: int) -> list[Ranked]:
        """The `top` dogs that the query may show, each scored by its best photo."""
        likeness = cosines(self._vectors, query)
        by_photo = scores(self._vectors, query, likeness)
        by_dog = np.maximum.reduceat(by_photo, self._starts)
        needed = likely_score(self._bar, len(likeness), int((likeness >= LOOKALIKE_COSINE).sum()))
        ranked = []
        for place in _best(by_dog, top):
            start, stop = self._starts[place], self._stops[place]
            photo = int(self._photos[start + by_photo[start:stop].argmax()])
            score = float(by_dog[place])
            ranked.append(Ranked(int(self._dogs[place]), photo, round(score, 3), score >= needed))
        return ranked

    def lookalikes(self, query: Floats, among: Ids, top: int) -> list[tuple[int, float]]:
        """Dogs by plain cosine, since for an adopter a shared breed is part of the likeness."""
        allowed = np.isin(self._dogs, among)
        by_dog = np.maximum.reduceat(cosines(self._vectors, query), self._starts)[allowed]
        dogs = self._dogs[allowed]
        return [(int(dogs[n]), round(float(by_dog[n]), 3)) for n in _best(by_dog, top)]


def _best(values: Floats, top: int) -> NDArray[np.intp]:
    """The places of the largest, in order, without sorting them all."""
    places = np.arange(len(values))
    if top < len(values):
        places = places[values >= np.partition(values, -top)[-top]]
    return places[np.argsort(-values[places], kind="stable")[:top]]
