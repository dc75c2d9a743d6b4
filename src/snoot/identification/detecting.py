"""Ask the detector where the dogs and people might be."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from PIL import Image

from snoot.identification.regions import EVERYTHING, Region
from snoot.models.encoder import Floats, shared_session, squash
from snoot.models.registry import DETR

PERSON, DOG = 1, 18
# COCO's cat, horse, sheep, cow, bear and teddy bear, which the detector often calls a dog by.
LOOKALIKES = [17, 19, 20, 21, 23, 88]
# The detector breaks a subject that fills the frame into parts, unless it sees it small.
CLOSE_UP_PIXELS = 352 * 352
SCENE_PIXELS = 640 * 480
MOST_ELONGATED = 4.0
SAME_OVERLAP = 0.6
NESTED_SHARE = 0.75
NESTED_SCORE = 0.95
"""A puppy in front of its mother scores more than this; a dog's own head or paw, less."""


class Candidate(NamedTuple):
    region: Region
    dog: float
    lookalike: float
    person: float


def run_detector(image: Image.Image, pixels: int) -> Floats:
    """A row for each of the detector's queries: left, top, right, bottom, then the scores."""
    shape = float(np.clip(image.width / image.height, 1 / MOST_ELONGATED, MOST_ELONGATED))
    width, height = (
        DETR.patch * round((pixels * r) ** 0.5 / DETR.patch) for r in (shape, 1 / shape)
    )
    feed = {"pixels": squash(image, (width, height))}
    (classes,), (boxes,) = shared_session(DETR, None).run(["classes", "boxes"], feed)
    centres, halves = boxes[:, :2], boxes[:, 2:] / 2
    scores = [classes[:, DOG], classes[:, LOOKALIKES].sum(axis=1), classes[:, PERSON]]
    return np.column_stack([centres - halves, centres + halves, *scores])


def read_candidates(rows: Floats) -> list[Candidate]:
    return [Candidate(Region(*row[:4]).shared(EVERYTHING), *row[4:]) for row in rows.tolist()]


def distinct(scores: Mapping[Region, float]) -> list[Region]:
    """Best first, without repeats, or the parts and groups that the detector is less sure of."""
    kept: list[Region] = []
    for region in sorted(scores, key=lambda region: -scores[region]):
        repeats = any(region.overlap(other) > SAME_OVERLAP for other in kept)
        nested = any(
            max(region.share_inside(other), other.share_inside(region)) > NESTED_SHARE
            for other in kept
        )
        if not repeats and (not nested or scores[region] > NESTED_SCORE):
            kept.append(region)
    return kept
