"""Figures to choose by, from the training folders: `python -m training.validation`."""

from collections import Counter, defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

from snoot import Identifier
from snoot.breeds.catalogue import all_breeds
from snoot.identification.locating import PORTRAIT
from snoot.identification.naming import QUICKLY_NAMED
from snoot.identification.spotting import ANIMAL, spot
from snoot.identification.wording import Describer
from snoot.models.head import Floats, softmax
from snoot.workbench.fitting import fit_head
from training import measures, mender, readings, spoiling, spotter, views
from training.breeds import (
    BREEDS,
    FOLDS,
    PLAIN_WIDTH,
    QUICK_WIDTH,
    BreedPhotos,
    Heads,
    calibrated,
    popularity,
)
from training.folders import evenly, photos

NAMES = [breed.name for breed in all_breeds()]
LEFT_OUT_EVERY = 5


def cascade(heads: Heads, features: Floats, offset: Floats) -> Floats:
    quick = softmax(heads.quick.logits(features[:, -QUICK_WIDTH:]) + offset)
    close = softmax(heads.close.logits(features) + offset)
    return np.where(quick.max(axis=1, keepdims=True) < QUICKLY_NAMED, close, quick)


def _designs(data: BreedPhotos, rows: NDArray[np.bool_]) -> dict[str, Floats]:
    """Each design's scores for the photos outside `rows`."""
    held, labels = data.whole[~rows], np.eye(BREEDS)[data.labels[rows]]
    heads, names = calibrated(data.fit(rows)), data.names_head(rows)

    def undoubting(width: int, strength: float) -> Floats:
        return fit_head(data.whole[rows, -width:], labels, strength).logits(held[:, -width:])

    return {
        "plain embedding, labels as given": undoubting(PLAIN_WIDTH, 0.01),
        "with the subject's patches": undoubting(QUICK_WIDTH, 0.02),
        "quick head, distilled": heads.quick.logits(held[:, -QUICK_WIDTH:]),
        "names alone": held @ names.weight,
        "names alone, balanced": names.logits(held),
        "both encoders, labels as given": undoubting(held.shape[1], 0.02),
        "close head": heads.close.logits(held),
        "cascade with the prior": cascade(heads, held, popularity()),
        "cascade": cascade(heads, held, np.zeros(BREEDS, np.float32)),
    }


def cross_validate(data: BreedPhotos) -> None:
    answers = defaultdict(lambda: np.zeros(len(data.labels), int))
    for fold in range(FOLDS):
        for design, scores in _designs(data, data.folds != fold).items():
            answers[design][data.folds == fold] = scores.argmax(axis=1)
    labels = data.labels[data.unseen]
    for design, named in answers.items():
        measures.share(design, named[data.unseen] == labels)
    named = answers["cascade"][data.unseen]
    recalls = {NAMES[breed]: np.mean(named[labels == breed] == breed) for breed in set(labels)}
    print("weakest:", [f"{n} {recalls[n]:.0%}" for n in sorted(recalls, key=recalls.get)[:10]])
    pairs = Counter(tuple(sorted((a, b))) for a, b in zip(labels, named, strict=True) if a != b)
    print("confused:", [f"{NAMES[a]} / {NAMES[b]} {n}" for (a, b), n in pairs.most_common(8)])


def leave_breeds_out(data: BreedPhotos) -> None:
    """A breed that the heads never saw stands in for a mixed dog."""
    left_out = np.arange(BREEDS) % LEFT_OUT_EVERY == 0
    strangers = left_out[data.labels]
    heads = data.fit(~strangers)
    # Pets of the missing breeds would flatten the temperature.
    heads = calibrated(heads, without=np.flatnonzero(left_out))
    scored = strangers & data.unseen
    chances = cascade(heads, data.whole[scored], popularity() - 1e4 * left_out)
    describer = Describer(NAMES, NAMES, 1)
    dogs = [describer.describe("dog", None, row) for row in chances]
    types = [all_breeds()[label].type for label in data.labels[scored]]
    measures.share("Left-out breeds: sure", (dog.sure for dog in dogs))
    measures.share("  right type", (d.type == t for d, t in zip(dogs, types, strict=True)))
    measures.share("  no type", (dog.type is None for dog in dogs))
    others = (d for d, t in zip(dogs, types, strict=True) if t != "bull breed")
    measures.share("  other types, as a bull breed", (d.type == "bull breed" for d in others))


def patch_head(paths: list[Path]) -> None:
    """Beside the detector, on photos that it was not taught with."""
    taught = {path for lesson, _ in spotter.lessons() for path in lesson}
    paths = evenly([path for path in paths if path not in taught], 600)
    spots = [spot(grid.astype(np.float32)) for grid in readings.patches(paths, views.UNPADDED)]
    measures.share("Patch head: spares the detector", (s.lone_animal > PORTRAIT for s in spots))
    found = map(readings.animals, readings.detections(paths, views.UNPADDED))
    overlaps = (
        seen.best(ANIMAL)[0].overlap(animals[0])
        for seen, animals in zip(spots, found, strict=True)
        if seen.lone_animal > PORTRAIT and animals
    )
    measures.share("  and its box has IoU 0.5", (overlap >= 0.5 for overlap in overlaps))


def worn_photos() -> None:
    paths = photos("breeds/pets") + mender.kept_back()[::2]
    for fault in (views.blurred, views.compressed, spoiling.through_a_lens):
        measures.breeds(fault.__name__, Identifier(), paths, fault)
        with patch("snoot.identification.mending.WORN_CHANCE", 1):
            measures.breeds("  read as if sound", Identifier(), paths, fault)


def main() -> None:
    data = BreedPhotos()
    leave_breeds_out(data)
    cross_validate(data)
    patch_head(data.paths)
    worn_photos()
    measures.breeds("Pets", Identifier(), photos("breeds/pets"))
    measures.scenes(Identifier(), photos("scenes")[::2])


if __name__ == "__main__":
    main()
