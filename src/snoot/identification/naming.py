"""Name a subject's breed, with the shipped heads or with a user's model."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from PIL import Image

from snoot.breeds.catalogue import all_breeds
from snoot.breeds.lists import choose_classes
from snoot.identification.heads import shipped_head, shipped_prior
from snoot.identification.looking import QUICK, Look
from snoot.identification.wording import Describer
from snoot.models.head import softmax
from snoot.records.results import Box, Subject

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
        breeds = softmax(shipped_head("quick-breed").logits(look.embedding) + self._prior)
        if not self._fast and self._describer.among_allowed(breeds).max() < QUICKLY_NAMED:
            breeds = softmax(
                shipped_head("close-breed").logits(look.close_embedding()) + self._prior
            )
        return self._describer.describe("dog", box, breeds)

    def person(self, box: Box | None, face: Image.Image) -> Subject:
        breeds = shipped_head("resemblance").probabilities(QUICK.embed(face))
        return self._describer.describe("human", box, breeds)


class UsersNamer(Namer):
    def __init__(self, wanted: Wanted, top: int, path: str | os.PathLike[str]) -> None:
        from snoot.models.classifier import Classifier

        self._model = Classifier.load(path)
        super().__init__(self._model.classes, wanted, top, self._model.fingerprint)

    def prepare(self) -> None:
        self._model.prepare()

    def dog(self, box: Box | None, look: Look) -> Subject:
        return self._describer.describe("dog", box, self._model.probabilities(look.image))

    def person(self, box: Box | None, face: Image.Image) -> Subject:
        return self._describer.describe("human", box, self._model.probabilities(face))
