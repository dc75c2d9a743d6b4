"""Find copies of one photo, also where they were resized or saved again."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet

SKETCH_SIDE = 16
SKETCH_BYTES = 3 * SKETCH_SIDE**2
MOST_DIFFERENCE = 0.08
"""Between the sketches of two copies, as a share of their contrast."""
_TABLES = 10
_ROWS_AT_ONCE = 512


def sketch(image: Image.Image) -> bytes:
    return image.resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BILINEAR).tobytes()


def group_copies(sketches: list[bytes]) -> list[int]:
    """A number for each photo, which its copies share.

    Only sketches on the same side of some random planes are compared, so the time grows with the
    number of photos and not with its square.
    """
    places = {content: place for place, content in enumerate(sorted(set(sketches)))}
    if not places:
        return []
    pixels = np.frombuffer(b"".join(places), np.uint8).reshape(len(places), -1)
    groups = DisjointSet(range(len(places)))
    bits = max(int(np.log2(len(places) / 8)), 1)
    planes = np.random.default_rng(0).standard_normal((SKETCH_BYTES, _TABLES * bits), np.float32)
    planes -= planes.mean(axis=0)  # Blind to brightness, which would crowd a few buckets.
    heights = np.concatenate([pixels[rows] @ planes for rows in _runs(len(pixels))])
    above = (heights > np.median(heights, axis=0)).reshape(len(pixels), _TABLES, bits)
    for codes in (above @ (1 << np.arange(bits))).T:
        order = np.argsort(codes, kind="stable")
        for bucket in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
            for first, second in bucket[_close_pairs(pixels[bucket])].tolist():
                groups.merge(first, second)
    return [groups[places[content]] for content in sketches]


def _runs(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, count, _ROWS_AT_ONCE)]


def _close_pairs(pixels: NDArray[np.uint8]) -> NDArray[np.intp]:
    values = pixels.astype(float)
    contrast = values.reshape(len(values), -1, 3).var(axis=1).mean(axis=1) * SKETCH_BYTES
    lengths = np.square(values).sum(axis=1)
    pairs = []
    for rows in _runs(len(values)):
        distances = lengths[rows, None] + lengths - 2 * values[rows] @ values.T
        close = distances < MOST_DIFFERENCE**2 * np.minimum(contrast[rows, None], contrast)
        pairs.append(np.argwhere(np.triu(close, rows.start + 1)) + np.array([rows.start, 0]))
    return np.concatenate(pairs)
