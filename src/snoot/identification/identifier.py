"""The main job: a photo in, a record out."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import partial

from snoot.identification.cropping import Cropper
from snoot.identification.faces import cameo, find_face
from snoot.identification.heads import shipped_fingerprint
from snoot.identification.locating import glance, locate
from snoot.identification.looking import CLOSE, QUICK, Look
from snoot.identification.naming import Namer, ShippedNamer, UsersNamer
from snoot.models.cache import ensure_graph, fingerprint
from snoot.models.cores import ordered_map
from snoot.models.encoder import shared_session
from snoot.models.inventory import FOR_IDENTIFY
from snoot.models.registry import DETR
from snoot.photos.decoding import Source, name_of, read_image
from snoot.photos.finding import PhotoFinder
from snoot.photos.rereading import rereading
from snoot.records.errors import PhotoError, SnootError
from snoot.records.results import Result, Subject

StrPath = str | os.PathLike[str]
RULES_VERSION = 3
"""Raise this when a change to this package's code alters any answer."""


class Identifier:
    """Make one, and ask it about any number of photos, from any number of threads.

    `breeds` is a list of names, or a file with one a line, to choose among. `fast` answers for
    the whole photo from the small encoder alone. `model` is a file from `snoot train`.
    """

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
        if model is None:
            self._namer: Namer = ShippedNamer(breeds, top, fast)
        else:
            from snoot.models.classifier import Classifier

            self._namer = UsersNamer(breeds, top, Classifier.load(model))
        self._fast = fast
        self._networks = (QUICK.network,) if fast else FOR_IDENTIFY

    @property
    def fingerprint(self) -> str:
        """The same for two identifiers only if they give the same answers."""
        networks = [fingerprint(network) for network in self._networks]
        parts = (RULES_VERSION, shipped_fingerprint(), networks, self._namer.settings)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]

    def prepare(self) -> None:
        """Download and build every network that a photo may need."""
        for network in self._networks:
            ensure_graph(network)
        self._namer.prepare()

    def load(self) -> None:
        """Load the networks now, where they would otherwise load for the first photo in need."""
        self.prepare()
        QUICK.load()
        if not self._fast:
            CLOSE.load()
            shared_session(DETR, None)

    def identify(self, source: Source, name: str | None = None) -> Result:
        """A path, bytes, a PIL image or an array. One that cannot be read gets its `error`."""
        name = name or name_of(source)
        try:
            with rereading():
                subjects = self._describe(Cropper(source))
        except PhotoError as error:
            return Result(name, error=str(error))
        return Result(name, subjects, reopen=partial(read_image, source))

    def identify_all(self, paths: StrPath | Iterable[StrPath]) -> Iterator[Result]:
        """Files and folders, on every core, in a stable order."""
        paths = [paths] if isinstance(paths, str | os.PathLike) else paths
        return ordered_map(self.identify, PhotoFinder(paths))

    def _describe(self, photo: Cropper) -> tuple[Subject, ...]:
        whole = Look(photo.whole)
        dogs, people = glance(whole) if self._fast else locate(photo, whole)
        subjects = [
            self._namer.dog(region and region.to_box(photo.size), look) for region, look in dogs
        ]
        for person in people:
            face = cameo(photo.crop(find_face(photo, whole, person, alone=len(people) == 1)))
            subjects.append(self._namer.person(person and person.to_box(photo.size), face))
        return tuple(sorted(subjects, key=lambda s: (s.kind != "dog", s.box and -s.box.area)))


def identify(
    source: Source,
    *,
    top: int = 3,
    breeds: StrPath | Iterable[str] | None = None,
    fast: bool = False,
    model: StrPath | None = None,
) -> Result:
    """Identify one photo. The networks stay loaded between calls."""
    return Identifier(top=top, breeds=breeds, fast=fast, model=model).identify(source)
