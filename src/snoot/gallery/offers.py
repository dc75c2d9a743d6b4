"""A dog that is offered to a gallery, with its photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from snoot.gallery.details import Details
from snoot.photos.decoding import Source, name_of


class Named(NamedTuple):
    """A photo with the name that records give it, such as an upload."""

    file: str
    source: Source


def named(photo: "Source | Named") -> Named:
    if isinstance(photo, Named):
        return photo
    return Named(name_of(photo), photo)


@dataclass(frozen=True, slots=True)
class Offer:
    """One dog to enrol, or to add to."""

    details: Details
    photos: Sequence[Source | Named]
    to: int | None = None
    """The id of the enrolled dog that this is, if the user said so."""
    which: int | None = None
    """In a photo of several dogs, which is meant: 1 is the largest."""
    keep_without_photos: bool = False
    """Enrol the details even if no photo shows a dog, as for a spreadsheet's row."""
