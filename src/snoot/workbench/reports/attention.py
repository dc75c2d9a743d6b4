"""Where in a photo a model found its evidence for a class."""

import numpy as np
from matplotlib import colormaps
from PIL import Image

from snoot.models.classifier import Classifier
from snoot.models.encoder import Encoder
from snoot.models.exported import ExportedNetwork
from snoot.models.head import Floats

MAP_SIDE = 60
WINDOWS = 5
"""Along each side. Each hides two sixths of the width and of the height."""


def evidence(classifier: Classifier, image: Image.Image, label: int) -> Floats:
    """A square map from 0 to 1, over the whole photo."""
    weights = classifier.head.weight[:, label] - classifier.head.weight.mean(axis=1)
    total = np.zeros((MAP_SIDE, MAP_SIDE), np.float32)
    for part in classifier.parts:
        find = _by_patches if isinstance(part, Encoder) else _by_hiding
        found, width = find(part, image, weights)  # type: ignore[arg-type]
        weights = weights[width:]
        total += np.asarray(Image.fromarray(found).resize(total.shape, Image.Resampling.BICUBIC))
    total = np.maximum(total - np.quantile(total, 0.3), 0)
    return np.asarray(total / max(total.max(), 1e-9), np.float32)


def _by_patches(encoder: Encoder, image: Image.Image, weights: Floats) -> tuple[Floats, int]:
    """Class activation: an embedding ends in its mean patch, so the head can read each patch."""
    embedding, patches = encoder.encode(image)
    pooled = slice(len(embedding) - patches.shape[-1], len(embedding))
    scale = embedding[pooled].std() / patches.mean(axis=(0, 1)).std()
    return np.asarray(patches @ weights[pooled] * scale, np.float32), len(embedding)


def _by_hiding(network: ExportedNetwork, image: Image.Image, weights: Floats) -> tuple[Floats, int]:
    """Occlusion, which suits any network: how much the class loses when a window is greyed."""
    image = image.resize((network.side, network.side))
    whole = network.embed(image)
    edges = np.linspace(0, network.side, WINDOWS + 2).round().astype(int).tolist()
    lost, covered = np.zeros((2, WINDOWS + 1, WINDOWS + 1), np.float32)
    for row, column in np.ndindex(WINDOWS, WINDOWS):
        hidden = image.copy()
        hidden.paste("grey", (edges[column], edges[row], edges[column + 2], edges[row + 2]))
        window = np.s_[row : row + 2, column : column + 2]
        lost[window] += (whole - network.embed(hidden)) @ weights[: len(whole)]
        covered[window] += 1
    return lost / covered, len(whole)


def overlay(image: Image.Image, heat: Floats) -> Image.Image:
    colours = Image.fromarray(colormaps["inferno"](heat, bytes=True)[..., :3])
    colours = colours.resize(image.size, Image.Resampling.BICUBIC)
    return Image.blend(image.convert("L").convert("RGB"), colours, 0.6)
