"""Cut each dog out of a photo, as a gallery stores and compares it."""

import hashlib
from dataclasses import dataclass, field
from io import BytesIO

from PIL import Image

from snoot.gallery.embedding import Embedder
from snoot.identification.identifier import Identifier
from snoot.identification.regions import EVERYTHING, Region
from snoot.models.encoder import Floats
from snoot.photos.decoding import Photo, Source, read_image, read_photo
from snoot.photos.rereading import rereading
from snoot.records.errors import PhotoError
from snoot.records.results import Box, Subject

PICTURE_SIDE = 512
# Leaves a dog that spans a quarter of the photo enough pixels for the encoders.
DECODED_SIDE = 896
# A box often clips the tip of an ear.
MARGIN = 0.04
BREEDS_KEPT = 20


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    subject: Subject
    picture: bytes = field(repr=False)
    vector: Floats = field(repr=False)


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def cut_out(photo: Photo, box: Box | None) -> bytes:
    """A JPEG of the pixels in and just around `box`, and no metadata."""
    shares = (edge / side for edge, side in zip(box or (), photo.size * 2, strict=False))
    region = Region(*shares).grown(MARGIN) if box else EVERYTHING
    image = photo.image.crop(region.to_box(photo.image.size))
    image.thumbnail((PICTURE_SIDE, PICTURE_SIDE), Image.Resampling.LANCZOS)
    saved = BytesIO()
    image.save(saved, "JPEG", quality=92, subsampling=0)
    return saved.getvalue()


class Spotter:
    """Finds the dogs in a photo, and never its people."""

    def __init__(self) -> None:
        self.identifier = Identifier(top=BREEDS_KEPT)
        self.embedder = Embedder()

    @rereading()
    def spot(self, source: Source) -> list[Sighting]:
        """Largest first. Raises PhotoError."""
        result = self.identifier.identify(source)
        if result.error is not None:
            raise PhotoError(result.error)
        if not result.dogs:
            return []
        photo = read_photo(source, DECODED_SIDE)
        return [self.sighting(photo, dog) for dog in result.dogs]

    def sighting(self, photo: Photo, dog: Subject) -> Sighting:
        picture = cut_out(photo, dog.box)
        return Sighting(dog, picture, self.embed(picture))

    def embed(self, picture: bytes) -> Floats:
        # From the stored JPEG, so that a re-embedded gallery equals a fresh one.
        return self.embedder.embed(read_image(picture))
