"""The write-ups' whole pipelines, and each detector alone, with snoot's own record."""

import hashlib
import os
import threading
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

from PIL import Image

from snoot.baselines import detectors
from snoot.breeds.catalogue import find_breed
from snoot.identification.naming import UsersNamer
from snoot.models.classifier import Classifier
from snoot.photos.decoding import Source, name_of, read_image
from snoot.records.errors import PhotoError, SnootError
from snoot.records.results import Box, Kind, Result, Subject

StrPath = str | os.PathLike[str]
VERSION = 1
"""Raise this when a change alters any pipeline's answers."""
LOADERS = {
    "a": (detectors.load_haar, detectors.load_imagenet),
    "b": (detectors.load_imagenet, detectors.load_hog),
    "haar": (detectors.load_haar,),
    "hog": (detectors.load_hog,),
    "imagenet": (detectors.load_imagenet,),
}
BREED_RECIPES = {"a": "resnet50", "b": "xception"}
BASELINES_EXTRA = ("cv2", "dlib", "timm")

# The write-ups take one photo at a time, at full size, and their detectors keep state.
_ONE_AT_A_TIME = threading.Lock()


class Pipeline:
    """Stands in for an `Identifier`. `a` and `b` name breeds with a `model` from `snoot train`."""

    def __init__(
        self,
        name: str,
        *,
        model: StrPath | Classifier | None = None,
        top: int = 3,
        breeds: StrPath | Iterable[str] | None = None,
    ) -> None:
        self.name, self._top = name.lower(), top
        _check(self.name, model is not None, breeds is not None, top)
        self._namer = None if model is None else UsersNamer(breeds, top, _with_breed_names(model))

    @property
    def fingerprint(self) -> str:
        settings = (VERSION, self.name, self._top, self._namer and self._namer.settings)
        return hashlib.sha256(repr(settings).encode()).hexdigest()

    def prepare(self) -> None:
        """Download and load what it needs."""
        with _ONE_AT_A_TIME:
            for load in LOADERS[self.name]:
                load()
        if self._namer:
            self._namer.prepare()

    def identify(self, source: Source, name: str | None = None) -> Result:
        name = name or name_of(source)
        with _ONE_AT_A_TIME:
            try:
                image = read_image(source)
            except PhotoError as error:
                return Result(name, error=str(error))
            subjects = tuple(self._subjects(image))
        return Result(name, subjects, reopen=partial(read_image, source))

    def _subjects(self, image: Image.Image) -> list[Subject]:
        if self._namer is None:
            return _detected(self.name, image)
        if self.name == "a" and detectors.haar_faces(image):
            return [self._namer.describe("human", None, image)]
        if detectors.is_imagenet_dog(image):
            return [self._namer.describe("dog", None, image)]
        return [_unnamed("human")] if self.name == "b" and detectors.hog_faces(image) else []


def _with_breed_names(model: StrPath | Classifier) -> Classifier:
    """Udacity's folders have names like `050.Chinese_shar-pei`."""
    model = model if isinstance(model, Classifier) else Classifier.load(model)
    names = (breed.name if (breed := find_breed(name)) else name for name in model.classes)
    return replace(model, classes=tuple(names))


def _detected(detector: str, image: Image.Image) -> list[Subject]:
    if detector == "imagenet":
        return [_unnamed("dog")] if detectors.is_imagenet_dog(image) else []
    find_faces = detectors.haar_faces if detector == "haar" else detectors.hog_faces
    return [_unnamed("human", box) for box in find_faces(image)]


def _unnamed(kind: Kind, box: Box | None = None) -> Subject:
    return Subject(kind, box, sure=False, type=None, breeds=())


def _check(name: str, has_model: bool, has_breeds: bool, top: int) -> None:
    if name not in LOADERS:
        raise SnootError(f"unknown pipeline {name!r}; choose from {', '.join(LOADERS)}")
    if not all(map(find_spec, BASELINES_EXTRA)):
        raise SnootError('the pipelines need more libraries: pip install "snoot[baselines]"')
    if name in BREED_RECIPES and not has_model:
        raise SnootError(
            f"pipeline {name} needs a --model to name breeds; make one with"
            f" `snoot train DATA --recipe {BREED_RECIPES[name]} --out MODEL`"
        )
    if name not in BREED_RECIPES and (has_model or has_breeds):
        raise SnootError(f"the {name} detector names no breeds, so it takes no model or breed list")
    if top < 1:
        raise SnootError("top must be 1 or more")
