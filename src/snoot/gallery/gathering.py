"""Turn the folders, photos and spreadsheets that a user names into the dogs to enrol."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from snoot.gallery.dates import DateOrder
from snoot.gallery.details import Details
from snoot.gallery.offers import Offer
from snoot.gallery.spreadsheets import SHEET_SUFFIXES, read_offers
from snoot.photos.finding import PhotoFinder
from snoot.records.errors import SnootError


def offers_in(path: Path, shared: Details, each_photo: bool = False) -> Iterator[Offer]:
    """A folder of folders is one dog a folder, a folder of photos is one dog, and so is a photo."""
    photos = list(PhotoFinder([path]))
    nested = any(photo != path and photo.parent != path for photo in photos)
    dogs: dict[Path, list[Path]] = {}
    for photo in photos:
        if each_photo or photo == path:
            owner = photo
        else:
            owner = path / photo.relative_to(path).parts[0] if nested else path
        dogs.setdefault(owner, []).append(photo)
    for owner, own in dogs.items():
        name = owner.stem if own == [owner] else Path(os.path.abspath(owner)).name  # noqa: PTH100
        yield Offer(shared.updated(Details(name=name.strip() or "unnamed")), own)


def gather_offers(
    paths: Iterable[Path],
    details: Details | None = None,
    *,
    to: int | None = None,
    which: int | None = None,
    each_photo: bool = False,
    photo_folder: Path | None = None,
    date_order: DateOrder | None = None,
) -> list[Offer]:
    """The dogs in photos, folders and spreadsheets, all read and checked before any is enrolled.

    With `to`, or a name or number in `details`, all the photos show one dog. Other details
    apply to every dog.
    """
    paths, details = list(paths), details or Details()
    sheets = [path for path in paths if path.suffix.lower() in SHEET_SUFFIXES and not path.is_dir()]
    if details.label or to is not None:
        if sheets:
            raise SnootError(f"{sheets[0]} names its own dogs; leave out --name, --number and --to")
        return [Offer(details, list(PhotoFinder(paths)), to, which)]
    offers: list[Offer] = []
    for path in paths:
        if path in sheets:
            offers += read_offers(path, details, photo_folder, date_order)
        else:
            offers += offers_in(path, details, each_photo)
    return [replace(offer, which=which) for offer in offers]
