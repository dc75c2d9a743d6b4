"""The main job: a photo in, a record out."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from snoot.breeds.catalogue import all_breeds
from snoot.breeds.lists import choose_classes
from snoot.identification.heads import shipped_fingerprint, shipped_head
from snoot.identification.wording import Describer
from snoot.models.cache import ensure_graph
from snoot.models.cores import ordered_map
from snoot.models.encoder import Encoder
from snoot.photos.decoding import Source, read_image, read_photo
from snoot.photos.finding import PhotoFinder
from snoot.records.errors import PhotoError, SnootError
from snoot.records.results import Result

StrPath = str | os.PathLike[str]
WORKING_SIDE = 360


class Identifier:
    """Make one, and ask it about any number of photos, from any number of threads."""

    def __init__(
        self,
        *,
        top: int = 3,
        breeds: StrPath | Iterable[str] | None = None,
        fast: bool = False,
        model: StrPath | None = None,
    ) -> None:
        if top < 1:
            raise SnootError("top must be 1 or more")
        classes = [breed.name for breed in all_breeds()]
        wanted = Path(breeds) if isinstance(breeds, str | os.PathLike) else breeds
        allowed = classes if wanted is None else choose_classes(wanted, classes)
        self._describer = Describer(classes, allowed, top)
        self._encoder = Encoder("convnext-tiny")
        self._settings = (top, fast, self._describer.names)

    @property
    def fingerprint(self) -> str:
        """The same for two identifiers only if they give the same answers."""
        return hashlib.sha256(repr((self._settings, shipped_fingerprint())).encode()).hexdigest()

    def prepare(self) -> None:
        ensure_graph(self._encoder.network)

    def load(self) -> None:
        self._encoder.load()

    def identify(self, source: Source, name: str | None = None) -> Result:
        name = name or (os.fspath(source) if isinstance(source, str | os.PathLike) else "photo")
        try:
            photo = read_photo(source, WORKING_SIDE)
        except PhotoError as error:
            return Result(name, error=str(error))
        embedding = self._encoder.embed(photo.image)
        kind = shipped_head("quick-kind").logits(embedding).argmax()
        breeds = shipped_head("quick-breed").probabilities(embedding)
        subject = self._describer.describe("human" if kind else "dog", None, breeds)
        return Result(name, () if kind == 2 else (subject,), reopen=partial(read_image, source))

    def identify_all(self, paths: StrPath | Iterable[StrPath]) -> Iterator[Result]:
        paths = [paths] if isinstance(paths, str | os.PathLike) else paths
        return ordered_map(self.identify, PhotoFinder(paths))


def identify(source: Source) -> Result:
    return Identifier().identify(source)
