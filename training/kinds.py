"""Fit the heads that say dog, human or neither, of a photo or of a crop."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from snoot.identification.looking import DOG, HUMAN, NEITHER
from snoot.models.head import Floats
from snoot.workbench.fitting import fit_head
from training import readings, views
from training.breeds import CLOSER_STRIDE, QUICK_WIDTH, Heads
from training.folders import photos
from training.measures import WILD_CANIDS
from training.shipping import ship

WEIGHTS = {DOG: 1.0, HUMAN: 2.0, NEITHER: 3.0}


class Examples(NamedTuple):
    paths: list[Path]
    features: Floats
    kinds: NDArray[np.intp]


def examples() -> Examples:
    dogs, people, neither = map(photos, ("breeds/train", "people/train", "neither/train"))
    everything = dogs + people + neither
    seen = dict(zip(everything, readings.detections(everything, views.UNPADDED), strict=True))
    closer = readings.closer(everything, wear=True)
    lookalikes = [path for path in neither if path.parent.name in {*WILD_CANIDS, "cat"}]
    drawn = people[::2]
    # Some photos under a breed show no dog, and some scenes under "neither" show people.
    dogs = [path for path in dogs[::CLOSER_STRIDE] if readings.animals(seen[path])]
    neither = [p for p in neither if p.parent.name != "scene" or not readings.people(seen[p])]
    people = [path for path in people if not readings.animals(seen[path])]
    groups = [
        (DOG, dogs, views.UNPADDED),
        (DOG, dogs, closer),
        (DOG, photos("individuals/train")[::4], readings.WHOLE),
        (HUMAN, people, readings.WHOLE),
        (HUMAN, people, closer),
        (HUMAN, drawn, views.DRAWN),
        (NEITHER, neither, readings.WHOLE),
        (NEITHER, neither, closer),
        (NEITHER, lookalikes, views.worn(0, 0.45)),
    ]
    return Examples(
        [path for _, paths, _ in groups for path in paths],
        np.vstack([readings.joined(paths, view) for _, paths, view in groups]),
        np.concatenate([np.full(len(paths), kind) for kind, paths, _ in groups]),
    )


def fit(features: Floats, kinds: NDArray[np.intp]) -> Heads:
    targets, weights = np.eye(3)[kinds], np.array([*WEIGHTS.values()])[kinds]
    quick = fit_head(features[:, -QUICK_WIDTH:], targets, 0.0005, weights)
    return Heads(quick, fit_head(features, targets, 0.003, weights))


def rebuild() -> None:
    heads = fit(*examples()[1:])
    ship("quick-kind", heads.quick)
    ship("close-kind", heads.close)
