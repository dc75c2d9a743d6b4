"""The picture that a person's resemblance is read from: their face, and nothing around it."""

from functools import cache

from PIL import Image, ImageDraw, ImageFilter

from snoot.identification.cropping import Cropper
from snoot.identification.looking import QUICK, Look
from snoot.identification.regions import EVERYTHING, Region
from snoot.identification.spotting import FACE

TALLEST = 1.3
"""A standing person's head is looked for in the top of their box, this many widths of it."""
LEAST_FACE_SCORE = 0.15
USUAL_HEAD = Region(0.3, 0.05, 0.7, 0.4)
DOMINANT_AREA = 0.4
BACKDROP = (124, 116, 104)


def find_face(photo: Cropper, whole: Look, person: Region | None, alone: bool) -> Region:
    if person is None or (alone and person.area > DOMINANT_AREA):
        face, score = whole.spots.best(FACE)
        return face if score > LEAST_FACE_SCORE else (person or EVERYTHING).part(USUAL_HEAD)
    width, height = photo.size
    bust = person._replace(bottom=person.top + person.width * width / height * TALLEST)
    bust = bust.shared(person).grown(0.05)
    face, score = Look(photo.crop(bust)).spots.best(FACE)
    return bust.part(face if score > LEAST_FACE_SCORE else USUAL_HEAD)


def cameo(face: Image.Image) -> Image.Image:
    """A face's crop in an oval, so that no background is left in its corners."""
    size = (QUICK.side, QUICK.side)
    return Image.composite(face.resize(size), Image.new("RGB", size, BACKDROP), _oval())


@cache
def _oval() -> Image.Image:
    mask = Image.new("L", (QUICK.side, QUICK.side))
    ImageDraw.Draw(mask).ellipse([QUICK.side * share for share in (0.06, 0, 0.94, 1)], fill=255)
    return mask.filter(ImageFilter.BoxBlur(QUICK.side / 40))
