"""Fit the heads that say dog, human or neither, of a photo or of a crop."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from snoot.identification.looking import DOG, HUMAN, NEITHER, QUICK
from snoot.models.head import Floats
from snoot.workbench.fitting import fit_head
from training import readings, views
from training.breeds import CLOSER_STRIDE
from training.folders import photos
from training.measures import WILD_CANIDS
from training.shipping import ship
from training.spoiling import SPOILED

WEIGHTS = {DOG: 1.0, HUMAN: 2.0, NEITHER: 3.0}


class Examples(NamedTuple):
    quick: Floats
    close: Floats
    kinds: NDArray[np.intp]


def examples() -> Examples:
    dogs, people, neither = map(photos, ("breeds/train", "people/train", "neither/train"))
    everything = dogs + people + neither
    seen = dict(zip(everything, readings.detections(everything, views.UNPADDED), strict=True))
    closer = readings.closer(everything)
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
    snapshots = [path for path in dogs if path.name.startswith("stanford")]
    for kind, paths in ((DOG, snapshots + dogs[1::4]), (HUMAN, people[1::2]), (NEITHER, neither)):
        groups.append((kind, paths, SPOILED))
    # The second look sees a spoiled photo only once it is mended.
    looked_at = {SPOILED: readings.after_mending(SPOILED)}
    return Examples(
        np.vstack([readings.read(QUICK, paths, view) for _, paths, view in groups]),
        np.vstack([readings.joined(paths, looked_at.get(view, view)) for _, paths, view in groups]),
        np.concatenate([np.full(len(paths), kind) for kind, paths, _ in groups]),
    )


def rebuild() -> None:
    quick, close, kinds = examples()
    targets, weights = np.eye(3)[kinds], np.array([*WEIGHTS.values()])[kinds]
    ship("quick-kind", fit_head(quick, targets, 0.0005, weights))
    ship("close-kind", fit_head(close, targets, 0.003, weights))
