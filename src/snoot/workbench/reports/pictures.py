"""The photos in a report: small copies, without their metadata."""

from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

from PIL import Image

from snoot.models.cores import ordered_map
from snoot.photos.decoding import read_image
from snoot.records.errors import PhotoError
from snoot.workbench.data.dataset import Example
from snoot.workbench.evaluation import Evaluation
from snoot.workbench.reports.attention import evidence, overlay

SIDE = 240


class Mistake(NamedTuple):
    file: str
    actual: str
    predicted: str
    probability: float
    photo: bytes
    heat: bytes | None


def thumbnail(example: Example) -> bytes:
    return _jpeg(_small(_read(example, SIDE)))


def worst_mistakes(scored: Evaluation, most: int, heat_maps: bool) -> Sequence[Mistake]:
    classifier = scored.classifier

    def show(row: int) -> Mistake:
        example, said = scored.examples[row], int(scored.predicted[row])
        image = _read(example, max(SIDE, classifier.side))
        small, heat = _small(image), None
        if heat_maps and classifier.parts:
            heat = _jpeg(overlay(small, evidence(classifier, image, said)))
        names = classifier.classes[example.label], classifier.classes[said]
        probability = float(scored.probabilities[row, said])
        return Mistake(example.name, *names, probability, _jpeg(small), heat)

    return list(ordered_map(show, scored.mistakes()[:most]))


def _read(example: Example, side: int) -> Image.Image:
    try:
        return read_image(example.path, side)
    except PhotoError:  # It was moved after it was scored, which need not cost the whole report.
        return Image.new("RGB", (SIDE, SIDE), "grey")


def _small(image: Image.Image) -> Image.Image:
    scale = SIDE / max(image.size)
    return image.resize((max(round(image.width * scale), 1), max(round(image.height * scale), 1)))


def _jpeg(image: Image.Image) -> bytes:
    buffer = BytesIO()
    image.save(buffer, "JPEG", quality=80)
    return buffer.getvalue()
