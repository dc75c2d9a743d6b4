"""The write-ups' three detectors. None is safe to share between threads."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from snoot.models.cores import thread_count
from snoot.models.exported import Preprocessing
from snoot.records.errors import SnootError
from snoot.records.results import Box

HAAR_CASCADE = "haarcascade_frontalface_alt.xml"
IMAGENET_NETWORK = "resnet50.tv_in1k"
IMAGENET_INPUT = Preprocessing(224, resample="nearest")
IMAGENET_DOGS = range(151, 269)
"""From the Chihuahua to the Mexican hairless."""


@cache
def load_haar() -> Any:
    import cv2
    import cv2.data

    path = Path(cv2.data.haarcascades, HAAR_CASCADE)
    if not path.is_file():
        raise SnootError(f"OpenCV {cv2.__version__} has no Haar cascades; install OpenCV 4")
    # Given the path, OpenCV on Windows could not open a folder whose name is not ASCII.
    storage = cv2.FileStorage(path.read_text("utf-8"), cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade


@cache
def load_hog() -> Any:
    import dlib

    return dlib.get_frontal_face_detector()


@cache
def load_imagenet() -> Any:
    import torch

    from snoot.workbench.networks.architectures import timm_body

    torch.set_num_threads(min(torch.get_num_threads(), thread_count()))
    network = timm_body(IMAGENET_NETWORK, pretrained=True, num_classes=1000)
    return network.eval().requires_grad_(False)


def haar_faces(image: Image.Image) -> list[Box]:
    """OpenCV's frontal cascade with its default parameters, the largest face first."""
    found = load_haar().detectMultiScale(np.asarray(image.convert("L")))
    return _boxes(((x, y, x + width, y + height) for x, y, width, height in found), image)


def hog_faces(image: Image.Image) -> list[Box]:
    """dlib's frontal detector with no upsampling, the largest face first."""
    found = load_hog()(np.asarray(image.convert("L")), 0)
    return _boxes(((f.left(), f.top(), f.right() + 1, f.bottom() + 1) for f in found), image)


def is_imagenet_dog(image: Image.Image) -> bool:
    """Whether ResNet-50's top class is a dog."""
    import torch

    pixels = torch.tensor(IMAGENET_INPUT.pixels(image))[None] / 255
    return int(load_imagenet()(pixels).argmax()) in IMAGENET_DOGS


def _boxes(corners: Iterable[tuple[int, int, int, int]], image: Image.Image) -> list[Box]:
    boxes = (Box(*np.clip(each, 0, image.size * 2).tolist()) for each in corners)
    return sorted(boxes, key=lambda box: (-box.area, box))
