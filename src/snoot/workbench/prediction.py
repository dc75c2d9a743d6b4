"""Use a trained model, or an encoder, on photos that have no labels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from snoot.models.classifier import Classifier
from snoot.models.cores import ordered_map
from snoot.models.encoder import Encoder
from snoot.models.head import Floats
from snoot.photos.decoding import read_image
from snoot.photos.finding import PhotoFinder
from snoot.records.errors import PhotoError, SnootError
from snoot.records.results import Guess
from snoot.workbench.data.dataset import Location
from snoot.workbench.encoders.candidates import parse_encoder

DEFAULT_ENCODER = "convnext-tiny"
Paths = Location | Iterable[Location]


@dataclass(frozen=True, slots=True)
class Prediction:
    file: str
    classes: tuple[Guess, ...] = ()
    """Best first."""
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        classes = [guess.to_dict() for guess in self.classes]
        return {"file": self.file, "classes": classes, "error": self.error}

    def to_rows(self, top: int = 3) -> list[dict[str, Any]]:
        row: dict[str, Any] = {"file": self.file, "error": self.error}
        for rank, guess in enumerate([*self.classes, *[None] * top][:top], 1):
            row[f"class_{rank}"] = guess and guess.name
            row[f"probability_{rank}"] = guess and guess.probability
        return [row]

    def to_lines(self) -> list[str]:
        answer = ", ".join(f"{guess.name} {guess.percent}" for guess in self.classes)
        return [f"{self.file}: {f'could not be read: {self.error}' if self.error else answer}"]


@dataclass(frozen=True, slots=True, eq=False)
class Embedding:
    file: str
    vector: Floats | None = None
    error: str | None = None

    def numbers(self) -> list[float]:
        """With the digits that a 32-bit float needs, and no more."""
        return [] if self.vector is None else [float(str(value)) for value in self.vector]

    def to_dict(self) -> dict[str, Any]:
        return {"file": self.file, "embedding": self.numbers() or None, "error": self.error}

    def to_rows(self, width: int = 0) -> list[dict[str, Any]]:
        numbers: list[Any] = [None] * width if self.vector is None else list(self.numbers())
        return [
            {"file": self.file, "error": self.error} | {f"x{n}": x for n, x in enumerate(numbers)}
        ]

    def to_lines(self) -> list[str]:
        if self.vector is None:
            return [f"{self.file}: could not be read: {self.error}"]
        start = " ".join(f"{value:.3f}" for value in self.vector[:4])
        return [f"{self.file}: {start} ... ({len(self.vector)} numbers)"]


def predict_photo(classifier: Classifier, path: Path, top: int = 3) -> Prediction:
    try:
        probabilities = classifier.probabilities(read_image(path, classifier.side))
    except PhotoError as error:
        return Prediction(str(path), error=str(error))
    best = np.argsort(-probabilities, kind="stable")[:top]
    guesses = (Guess(classifier.classes[n], round(float(probabilities[n]), 6)) for n in best)
    return Prediction(str(path), tuple(guesses))


def predict(model: Classifier | Location, paths: Paths, *, top: int = 3) -> Iterator[Prediction]:
    """A record for each photo in the files and folders, in order, using every core."""
    classifier = model if isinstance(model, Classifier) else Classifier.load(model)
    return ordered_map(partial(predict_photo, classifier, top=top), _photos(paths))


def choose_embedder(
    encoder: str | None, model: Classifier | Location | None
) -> Encoder | Classifier:
    if model is None:
        return parse_encoder(encoder or DEFAULT_ENCODER)
    if encoder:
        raise SnootError("choose an encoder or a model, not both")
    return model if isinstance(model, Classifier) else Classifier.load(model)


def width_of(embedder: Encoder | Classifier) -> int:
    """The length of its embeddings. Finding out loads it."""
    return len(embedder.embed(Image.new("RGB", (1, 1))))


def embed_photo(embedder: Encoder | Classifier, path: Path) -> Embedding:
    try:
        return Embedding(str(path), embedder.embed(read_image(path, embedder.side)))
    except PhotoError as error:
        return Embedding(str(path), error=str(error))


def embed(
    paths: Paths, *, encoder: str | None = None, model: Classifier | Location | None = None
) -> Iterator[Embedding]:
    """Each photo's embedding from an encoder (`dinov2-small@112`), or what a model's head reads."""
    return ordered_map(partial(embed_photo, choose_embedder(encoder, model)), _photos(paths))


def _photos(paths: Paths) -> PhotoFinder:
    return PhotoFinder(
        paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    )
