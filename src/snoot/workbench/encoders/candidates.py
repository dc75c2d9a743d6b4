"""The encoders and input sizes that are worth trying on some photos."""

from collections.abc import Sequence
from math import inf
from statistics import median

from snoot.models.detail import DetailEncoder
from snoot.models.encoder import Encoder
from snoot.models.exported import LARGEST_SIDE
from snoot.records.errors import SnootError
from snoot.workbench.data.dataset import Example

FULL_SIDE = 224
PARAMETERS = {
    "convnext-tiny": 27_820_128,
    "dinov2-small": 22_056_192,
    "siglip2-base": 92_884_224,
    "dinov2-base": 86_579_712,
}
# Each network's time for a photo at 224 px, against the quickest's.
_COSTS = {"convnext-tiny": 1.0, "dinov2-small": 1.1, "siglip2-base": 3.0, "dinov2-base": 3.2}
# For photos up to a typical side: each candidate, and the fewest photos that it is tried on. A
# larger folder's folds can tell more candidates apart, and its trial is less of the whole work.
_LADDER = {
    96: {"convnext-tiny@64+detail": 0, "convnext-tiny@96": 0, "dinov2-small@112": 0},
    176: {
        "convnext-tiny@128": 0,
        "dinov2-base@168": 0,
        "convnext-tiny@192": 200,
        "siglip2-base@160": 2000,
    },
    inf: {
        "convnext-tiny@224": 0,
        "dinov2-base@224": 0,
        "convnext-tiny@288": 200,
        "siglip2-base@224": 2000,
        "convnext-tiny@128": 2000,
    },
}


def parse_encoder(text: str) -> Encoder:
    """`dinov2-small`, `dinov2-small@112` for another input size, or `convnext-tiny@64+detail`."""
    plain, detail, _ = text.strip().lower().partition("+detail")
    name, _, side = plain.partition("@")
    if side and not (side.isdecimal() and len(side) < 9 and int(side) <= LARGEST_SIDE):
        raise SnootError(f"{text!r}: after the @, give a size of up to {LARGEST_SIDE} pixels")
    return (DetailEncoder if detail else Encoder)(name, int(side or FULL_SIDE))


def cost(encoders: Sequence[Encoder]) -> float:
    return sum(_COSTS[each.network.name] * (each.side / FULL_SIDE) ** 2 for each in encoders)


def candidates_for(examples: Sequence[Example]) -> list[Encoder]:
    """The first is the one to use where there is no time to choose."""
    typical = median(width * height for width, height in (e.size for e in examples)) ** 0.5
    row = next(row for most, row in _LADDER.items() if typical <= most)
    return [parse_encoder(name) for name, fewest in row.items() if len(examples) >= fewest]
