"""What networks make of the training photos, kept in the workbench's embedding cache."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random
from threading import get_ident
from typing import NamedTuple

import numpy as np
from PIL import Image

from snoot.identification.detecting import (
    CLOSE_UP_PIXELS,
    Candidate,
    distinct,
    read_candidates,
    run_detector,
)
from snoot.identification.heads import SHIPPED
from snoot.identification.looking import CLOSE, QUICK, join_embeddings
from snoot.identification.mending import mended
from snoot.identification.regions import EVERYTHING, Region
from snoot.models.cache import fingerprint
from snoot.models.encoder import Encoder, Floats
from snoot.models.registry import DETR
from snoot.workbench.embedding import WHOLE, View, content_key, embed_files
from training import views

FOUND = 0.8


class Reader(NamedTuple):
    """Stands in for an encoder, so that its readings are cached like embeddings."""

    fingerprint: str
    embed: Callable[[Image.Image], Floats]
    side: int = 224


def read(reader: Reader | Encoder, paths: list[Path], view: View = WHOLE) -> Floats:
    return np.stack(list(embed_files(reader, paths, view)))


def patches(paths: list[Path], view: View = WHOLE) -> np.ndarray:
    def halves(image: Image.Image) -> Floats:
        return QUICK.encode(image).patches.astype(np.float16).ravel().view(np.float32)

    stored = read(Reader(f"{QUICK.fingerprint}-patches", halves), paths, view)
    return stored.view(np.float16).reshape(len(paths), 7, 7, -1)


def detections(paths: list[Path], view: View = WHOLE) -> list[list[Candidate]]:
    name = f"{fingerprint(DETR)}-{CLOSE_UP_PIXELS}"
    reader = Reader(name, lambda image: run_detector(image, CLOSE_UP_PIXELS).ravel())
    tables = read(reader, paths, view).reshape(len(paths), 100, -1)
    return [read_candidates(rows[rows[:, 4:].sum(axis=1) > 0.3]) for rows in tables]


def animals(candidates: list[Candidate]) -> list[Region]:
    """Dogs and their look-alikes, largest first."""
    return _confident({c.region: c.dog + c.lookalike for c in candidates})


def people(candidates: list[Candidate]) -> list[Region]:
    return _confident({c.region: c.person for c in candidates})


def _confident(scores: dict[Region, float]) -> list[Region]:
    found = {region: score for region, score in scores.items() if score > FOUND}
    return sorted(distinct(found), key=lambda region: -region.area)


def faces(paths: list[Path], view: View = WHOLE) -> list[list[Region]]:
    """By dlib's frontal detector."""
    tables = read(Reader("dlib-hog-faces", _find_faces), paths, view).reshape(len(paths), -1, 4)
    return [[Region(*row) for row in rows.tolist() if any(row)] for rows in tables]


@cache
def _face_finder(_thread: int) -> Callable:
    import dlib

    return dlib.get_frontal_face_detector()


def _find_faces(image: Image.Image) -> Floats:
    side = 448 / max(image.size)
    grey = image.convert("L").resize((round(image.width * side), round(image.height * side)))
    rows = np.zeros((8, 4), np.float32)
    for row, face in zip(rows, _face_finder(get_ident())(np.array(grey)), strict=False):
        row[:] = np.divide([face.left(), face.top(), face.right(), face.bottom()], grey.size * 2)
    return rows.ravel()


def closer(paths: list[Path]) -> View:
    """Each photo cropped to its largest animal or, failing that, person, and then worn."""
    seeds = (int.from_bytes(content_key(path)[:4]) for path in paths)
    found = detections(paths, views.UNPADDED)
    subjects = (animals(seen) or people(seen) or [EVERYTHING] for seen in found)
    regions = {seed: largest for seed, (largest, *_) in zip(seeds, subjects, strict=True)}

    def change(image: Image.Image, seed: int) -> Image.Image:
        chance = Random(seed)
        margin = chance.uniform(0, 0.25)
        image = views.UNPADDED.change(image, seed)
        image = image.crop(regions[seed].grown(margin).to_box(image.size))
        return views.wear(image, chance)

    return View(f"closer-worn-{fingerprint(DETR)}", change)


def after_mending(view: View) -> View:
    name = f"{view.name}-mended-{zlib.crc32((SHIPPED / 'mender.onnx').read_bytes())}"
    return View(name, lambda image, seed: mended(view.change(image, seed)))


def joined(paths: list[Path], view: View = WHOLE) -> Floats:
    return join_embeddings(read(QUICK, paths, view), read(CLOSE, paths, view))
