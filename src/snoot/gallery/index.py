"""Rank enrolled dogs by their likeness to a query, and say which are likely the same dog."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from snoot.models.encoder import Floats

Ids = NDArray[np.int64]


class Ranked(NamedTuple):
    dog: int
    photo: int
    score: float
    likely: bool


class Index:
    """Unit vectors, one a photo, with each dog's photos side by side."""

    def __init__(self, dogs: Ids, photos: Ids, vectors: Floats) -> None:
        self.dogs, self._starts = np.unique(dogs, return_index=True)
        self._stops = np.append(self._starts[1:], len(dogs))
        self._photos, self._vectors = photos, vectors

    def rank(self, query: Floats, top: int, among: Ids | None = None) -> list[Ranked]:
        """The best `top` dogs, of all or of those `among`."""
        if not len(self.dogs):
            return []
        likeness = np.einsum("pd,d->p", self._vectors, query)
        scores = np.maximum.reduceat(likeness, self._starts)
        places = (
            np.arange(len(scores)) if among is None else np.flatnonzero(np.isin(self.dogs, among))
        )
        ranked = []
        for place in places[np.argsort(-scores[places], kind="stable")[:top]]:
            start, stop = self._starts[place], self._stops[place]
            photo = self._photos[start + likeness[start:stop].argmax()]
            score = float(scores[place])
            ranked.append(Ranked(int(self.dogs[place]), int(photo), round(score, 4), score > 0.9))
        return ranked
