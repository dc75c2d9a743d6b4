"""A small head on the first look's patches: is this a plain portrait, and where is its subject?"""

from functools import cache
from typing import NamedTuple

import numpy as np

from snoot.identification.heads import SHIPPED
from snoot.identification.regions import EVERYTHING, Region
from snoot.models.encoder import Floats
from snoot.models.runtime import Session, open_session

ANIMAL, PERSON, FACE = range(3)
AGREEING_OVERLAP = 0.45


class Spots(NamedTuple):
    lone_animal: float
    """The chance that the detector would find one large animal, and no one else."""
    lone_person: float
    cells: Floats
    """For each of animal, person and face, and each patch: a score, and the box that it sees."""

    def best(self, target: int) -> tuple[Region, float]:
        """The strongest patch's score, and the mean box of the patches that agree with it."""
        scores, boxes = self.cells[target, :, 0], self.cells[target, :, 1:]
        regions = [Region(*box) for box in boxes.tolist()]
        leader = regions[int(scores.argmax())]
        agreeing = np.array([leader.overlap(region) for region in regions]) > AGREEING_OVERLAP
        mean = np.average(boxes, axis=0, weights=agreeing * scores**2 + 1e-12)
        return Region(*mean.tolist()).shared(EVERYTHING), float(scores.max())


@cache
def spotter() -> Session:
    return open_session(SHIPPED / "spotter.onnx")


def spot(patches: Floats) -> Spots:
    (layout,), (cells,) = spotter().run(["layout", "cells"], {"patches": patches[None]})
    return Spots(float(layout[ANIMAL]), float(layout[PERSON]), cells)
