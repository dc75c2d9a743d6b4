"""Name a subject's breed, with the shipped heads or with a user's model."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from snoot.breeds.catalogue import all_breeds
from snoot.breeds.lists import choose_classes
from snoot.identification.heads import shipped_head, shipped_prior
from snoot.identification.looking import QUICK, Look
from snoot.identification.wording import Describer
from snoot.models.head import Floats, softmax
from snoot.records.results import Box, Kind, Subject

if TYPE_CHECKING:
    from snoot.models.classifier import Classifier

Wanted = str | os.PathLike[str] | Iterable[str] | None
QUICKLY_NAMED = 0.75
"""Below this probability for the first breed, the large encoder takes a look."""


class Namer(ABC):
    def __init__(self, classes: Sequence[str], wanted: Wanted, top: int, *settings: object) -> None:
        allowed = set(classes) if wanted is None else choose_classes(wanted, list(classes))
        self._describer = Describer(classes, allowed, top)
        self.settings = (top, wanted is None, self._describer.names, *settings)

    def prepare(self) -> None:
        return

    @abstractmethod
    def dog(self, box: Box | None, look: Look) -> Subject: ...

    @abstractmethod
    def person(self, box: Box | None, face: Image.Image) -> Subject: ...


class ShippedNamer(Namer):
    def __init__(self, wanted: Wanted, top: int, fast: bool) -> None:
        super().__init__([breed.name for breed in all_breeds()], wanted, top)
        self._fast = fast
        # A user's list says which breeds to expect, better than popularity can.
        self._prior = shipped_prior() * (wanted is None)

    def dog(self, box: Box | None, look: Look) -> Subject:
        return self._describer.describe("dog", box, softmax(self._logits(look) + self._prior))

    def _logits(self, look: Look) -> Floats:
        quick_head, close_head = shipped_head("quick-breed"), shipped_head("close-breed")
        quick = quick_head.logits(look.embedding)
        if self._fast:
            return quick
        if look.worn:
            # Each reading of such a picture errs in its own way, and the mender may invent detail.
            mended = look.close_embedding()
            again = quick_head.logits(mended[-len(look.embedding) :])
            return np.asarray((quick + again + 2 * close_head.logits(mended)) / 4)
        sure = self._describer.among_allowed(softmax(quick + self._prior)).max() >= QUICKLY_NAMED
        return quick if sure else close_head.logits(look.close_embedding())

    def person(self, box: Box | None, face: Image.Image) -> Subject:
        breeds = shipped_head("resemblance").probabilities(QUICK.embed(face))
        return self._describer.describe("human", box, breeds)


class UsersNamer(Namer):
    def __init__(self, wanted: Wanted, top: int, model: "Classifier") -> None:
        self._model = model
        super().__init__(model.classes, wanted, top, model.fingerprint)

    def prepare(self) -> None:
        self._model.prepare()

    def dog(self, box: Box | None, look: Look) -> Subject:
        return self.describe("dog", box, look.image)

    def person(self, box: Box | None, face: Image.Image) -> Subject:
        return self.describe("human", box, face)

    def describe(self, kind: Kind, box: Box | None, image: Image.Image) -> Subject:
        return self._describer.describe(kind, box, self._model.probabilities(image))
