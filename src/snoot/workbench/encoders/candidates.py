"""The encoders and input sizes that are worth trying on some photos."""

from collections.abc import Sequence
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
# By the typical photo's side: the largest that the row is for, and its candidates. The first is
# the one to use where there is no time to choose.
_LADDER = (
    (96, ("convnext-tiny@64+detail", "convnext-tiny@96", "dinov2-small@112")),
    (176, ("convnext-tiny@128", "convnext-tiny@192", "dinov2-base@168")),
    (None, ("convnext-tiny@224", "convnext-tiny@288", "dinov2-base@224")),
)
_FOR_LARGE_FOLDERS = {128: ("siglip2-base@160",), 224: ("convnext-tiny@128", "siglip2-base@224")}


def parse_encoder(text: str) -> Encoder:
    """`dinov2-small`, `dinov2-small@112` for another input size, or `convnext-tiny@64+detail`."""
    plain, detail, _ = text.strip().lower().partition("+detail")
    name, _, side = plain.partition("@")
    if side and not (side.isdecimal() and len(side) < 9 and int(side) <= LARGEST_SIDE):
        raise SnootError(f"{text!r}: after the @, give a size of up to {LARGEST_SIDE} pixels")
    return (DetailEncoder if detail else Encoder)(name, int(side or FULL_SIDE))


def cost(encoders: Sequence[Encoder]) -> float:
    return sum(_COSTS[each.network.name] * (each.side / FULL_SIDE) ** 2 for each in encoders)


def candidates_for(examples: Sequence[Example], large_folder: bool = False) -> list[Encoder]:
    """A large folder tries more, since its trial on a sample is a small part of the work."""
    typical = median(width * height for width, height in (e.size for e in examples)) ** 0.5
    names = next(names for most, names in _LADDER if most is None or typical <= most)
    encoders = list(map(parse_encoder, names))
    more = _FOR_LARGE_FOLDERS.get(encoders[0].side, ()) if large_folder else ()
    return [*encoders, *map(parse_encoder, more)]
