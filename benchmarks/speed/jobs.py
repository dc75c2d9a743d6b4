"""Everything that a user can do, in each interface that has it.

A job works in a scratch folder. It reads `photos`, and may write `out`; `model` and `gallery`
are there to be used.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import snoot
from benchmarks.serving import IDENTIFY
from snoot.gallery.details import Details
from snoot.gallery.offers import Offer
from snoot.models.cores import ordered_map
from snoot.photos.finding import PhotoFinder


class Job(NamedTuple):
    inputs: str
    command: str = ""
    python: Callable[[], object] | None = None
    address: str = ""
    peers: tuple[str, ...] = ()
    takes_one: bool = True
    repeated: bool = False
    """The command's second run is the one timed."""


def identify() -> object:
    return list(snoot.Identifier().identify_all("photos"))


def identify_fast() -> object:
    return list(snoot.Identifier(fast=True).identify_all("photos"))


def annotate() -> object:
    def save(photo: Path) -> None:
        snoot.identify(photo).annotated().save(photo.with_suffix(".boxed"), "JPEG")

    return list(ordered_map(save, PhotoFinder(["photos"])))


def inspect() -> object:
    return snoot.inspect("photos")


def train() -> object:
    return snoot.train("photos", "out")


def evaluate() -> object:
    return snoot.evaluate("model", "photos")


def predict() -> object:
    return list(snoot.predict("model", "photos"))


def enrol() -> object:
    gallery = snoot.Gallery("out", create=True)
    dogs = Path("photos").iterdir()
    return list(gallery.add_all(Offer(Details(name=d.name), sorted(d.iterdir())) for d in dogs))


def match() -> object:
    return list(ordered_map(snoot.Gallery("gallery").match, PhotoFinder(["photos"])))


def _identifying(inputs: str, *peers: str) -> Job:
    return Job(inputs, "identify photos", identify, IDENTIFY, peers)


JOBS = {
    "portraits": _identifying("portraits", "vit", "float_dinov2", "write_ups"),
    "portraits, `--fast`": Job(
        "portraits", "identify photos --fast", identify_fast, f"{IDENTIFY}?fast=true", ("resnet",)
    ),
    "scenes": _identifying("scenes", "detr_then_vit"),
    "12 MP JPEG": _identifying("jpeg", "vit"),
    "12 MP HEIC": _identifying("heic", "vit"),
    "the page": Job("portraits", address="/card"),
    "annotate": Job("portraits", "identify photos --annotate out", annotate),
    # With --fast, the networks hide less of what these cost.
    "tag, `--fast`": Job("portraits", "identify photos --fast --xmp"),
    "sort, `--fast`": Job("portraits", "identify photos --fast --sort-into out"),
    "resume, when done": Job(
        "portraits", "identify photos --fast --output out.csv --resume", repeated=True
    ),
    "inspect": Job("classes", "inspect photos", inspect, takes_one=False),
    "train": Job("classes", "train photos --out out", train, takes_one=False),
    "evaluate": Job("classes", "evaluate model photos", evaluate, takes_one=False),
    "predict": Job("classes", "predict model photos", predict, peers=("vit",)),
    "gallery add": Job("enrolled", "gallery add out photos", enrol),
    "gallery match": Job("strangers", "gallery match gallery photos", match, "/gallery/match"),
}
