"""Boxes and labels that stay legible at any photo size."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

Rectangle = tuple[float, float, float, float]

DOG_COLOUR, PERSON_COLOUR, INK = "#ffc233", "#7fd6ff", "#14110c"
SMALLEST_SIDE = 480
LINES_ALONG, LINES_ACROSS = 36, 8
"""Text is this fraction of the long side, or in a panorama, of the short one."""
SMALLEST_TEXT = 12
LONGEST_LABEL = 64
# Pillow's own font has no accented letters.
FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf")


def annotate(
    photo: Image.Image, marks: Sequence[tuple[Rectangle | None, str, bool]]
) -> Image.Image:
    """Draw each (box, label, is a dog) on a copy, enlarged if it is too small to hold text."""
    zoom = max(1.0, SMALLEST_SIDE / max(photo.size))
    width, height = round(photo.width * zoom), round(photo.height * zoom)
    text_height = min(max(width, height) / LINES_ALONG, min(width, height) / LINES_ACROSS)
    text_height = max(text_height, SMALLEST_TEXT)
    picture = photo.resize((width, height))
    # Margins at the right and below give a very thin photo room for its labels.
    room = (max(width, 16 * SMALLEST_TEXT), max(height, 2 * SMALLEST_TEXT * len(marks)))
    picture = picture if room == picture.size else picture.crop((0, 0, *room))
    draw = ImageDraw.Draw(picture)
    colours = [DOG_COLOUR if is_dog else PERSON_COLOUR for _, _, is_dog in marks]
    for (box, _, _), colour in zip(marks, colours, strict=True):
        if box:
            draw.rectangle([zoom * edge for edge in box], None, colour, round(text_height / 6))
    placed: list[Rectangle] = []
    for (box, label, _), colour in zip(marks, colours, strict=True):
        label = " ".join(label.split())[:LONGEST_LABEL]
        font = ImageFont.truetype(FONT, text_height)
        shrink = min(1.0, picture.width / (font.getlength(label) + text_height))
        font = font.font_variant(size=max(1.0, text_height * shrink))
        size = (font.getlength(label) + font.size, 1.5 * font.size)
        corner = (zoom * box[0], zoom * box[1]) if box else (0, 0)
        tag = _free_place(corner, size, picture.size, placed)
        placed.append(tag)
        draw.rectangle(tag, colour)
        draw.text(((tag[0] + tag[2]) / 2, (tag[1] + tag[3]) / 2), label, INK, font, "mm")
    return picture


def _free_place(
    corner: tuple[float, float],
    size: tuple[float, float],
    frame: tuple[int, int],
    taken: Sequence[Rectangle],
) -> Rectangle:
    """Just above `corner`, inside the frame, and moved down past the labels already there."""
    left = max(0, min(corner[0], frame[0] - size[0]))
    top = max(0, corner[1] - size[1])
    for other in sorted(taken, key=lambda tag: tag[1]):
        beside = left >= other[2] or left + size[0] <= other[0]
        if not beside and other[1] - size[1] < top < other[3]:
            top = other[3]
    top = min(top, frame[1] - size[1])
    return left, top, left + size[0], top + size[1]
