"""Turn the quick breed head into one that reads faces."""

import zlib
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.linalg import eigh

from snoot.identification.cropping import Cropper
from snoot.identification.faces import cameo, find_face
from snoot.identification.heads import SHIPPED, shipped_head
from snoot.identification.looking import QUICK, Look
from snoot.models.head import Floats, Head
from training import readings, views
from training.folders import photos
from training.shipping import ship

STEADY_DIRECTIONS = 3
COMMON_SHARE = 0.2
"""How much is kept of what all faces share, which alone would give everyone the same breed."""
SPREAD = 1.6
"""Of the logits, so that a first breed gets about a fifth of the probability."""


def portraits() -> list[Path]:
    return [path for path in photos("people/train") if path.name.startswith("lfw")]


def face_embeddings(paths: list[Path]) -> Floats:
    """For each portrait as it is, on other backgrounds, and in other tones."""

    def embed(image: Image.Image) -> Floats:
        photo = Cropper(image)
        return QUICK.embed(cameo(photo.crop(find_face(photo, Look(image), None, alone=True))))

    spotter = zlib.crc32((SHIPPED / "spotter.onnx").read_bytes())
    reader = readings.Reader(f"{QUICK.fingerprint}-face-{spotter}", embed)
    takes = [readings.WHOLE, *map(views.new_background, range(3)), *map(views.toned, (0.5, 2.4))]
    return np.stack([readings.read(reader, paths, view) for view in takes], axis=1)


def fit(faces: Floats) -> Head:
    """Read only the directions that differ between people and hold still for one person."""
    people = faces.mean(axis=1)
    centre = people.mean(axis=0)
    between = np.cov(people.T)
    within = np.cov((faces - people[:, None]).reshape(-1, faces.shape[2]).T)
    within += np.eye(len(within)) * np.trace(within) / len(within)
    steady = eigh(between, within)[1][:, -STEADY_DIRECTIONS:]
    rebuild_from_steady = np.linalg.solve(steady.T @ between @ steady, steady.T @ between)
    breeds = shipped_head("quick-breed")
    weight = steady @ rebuild_from_steady @ breeds.weight
    bias = COMMON_SHARE * breeds.logits(centre) - centre @ weight
    head = Head(weight.astype(np.float32), bias.astype(np.float32))
    return head.scaled(SPREAD / head.logits(people).std(axis=1).mean())


def rebuild() -> None:
    ship("resemblance", fit(face_embeddings(portraits())))
