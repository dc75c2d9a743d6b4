"""Ask the detector where the dogs and people might be."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from snoot.identification.regions import EVERYTHING, Region
from snoot.models.encoder import Floats, shared_session, squash
from snoot.models.registry import DETR

PERSON, DOG = 1, 18
# COCO's cat, horse, sheep, cow, bear and teddy bear, which the detector often calls a dog by.
LOOKALIKES = [17, 19, 20, 21, 23, 88]
SCENE_PIXELS = 576 * 432
MOST_ELONGATED = 4.0
SAME_OVERLAP = 0.6
SAME_SHARE_INSIDE = 0.9


class Candidate(NamedTuple):
    region: Region
    dog: float
    lookalike: float
    person: float


def run_detector(image: Image.Image, pixels: int = SCENE_PIXELS) -> Floats:
    """A row for each of the detector's queries: left, top, right, bottom, then the scores."""
    shape = float(np.clip(image.width / image.height, 1 / MOST_ELONGATED, MOST_ELONGATED))
    width, height = (DETR.patch * round((pixels * r) ** 0.5 / DETR.patch) for r in (shape, 1 / shape))
    feed = {"pixels": squash(image, (width, height))}
    (classes,), (boxes,) = shared_session(DETR, None).run(["classes", "boxes"], feed)
    centres, halves = boxes[:, :2], boxes[:, 2:] / 2
    scores = [classes[:, DOG], classes[:, LOOKALIKES].sum(axis=1), classes[:, PERSON]]
    return np.column_stack([centres - halves, centres + halves, *scores])


def read_candidates(rows: Floats) -> list[Candidate]:
    return [Candidate(Region(*row[:4]).shared(EVERYTHING), *row[4:]) for row in rows.tolist()]


def distinct(regions: list[Region]) -> list[Region]:
    """Drop each region that repeats one before it, is a part of one, or only joins several."""
    kept: list[Region] = []
    for region in regions:
        repeats = any(region.overlap(other) > SAME_OVERLAP for other in kept)
        nested = any(
            max(region.share_inside(other), other.share_inside(region)) > SAME_SHARE_INSIDE
            and region.overlap(other) > 0.25
            for other in kept
        )
        if not repeats and not nested:
            kept.append(region)
    return kept
