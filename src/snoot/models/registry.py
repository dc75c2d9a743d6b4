"""The published networks that snoot runs, pinned by revision and SHA-256."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Network:
    name: str
    job: str
    architecture: str
    """The function in `snoot.models.graphs` that writes its graph."""
    repository: str
    revision: str
    spans: tuple[tuple[int, int], ...]
    """The byte ranges of `model.safetensors` that are needed: all of it, or header and tail."""
    sha256: str
    """Of those bytes."""
    patch: int = 32
    """An input's sides are multiples of this."""
    graph_version: int = 2
    """Raise this when a change to `graphs` alters the network's output."""

    @property
    def download_bytes(self) -> int:
        return sum(stop - start for start, stop in self.spans)


CONVNEXT = Network(
    "convnext-tiny",
    "first look at every photo",
    "convnext.convnext",
    "timm/convnext_tiny.in12k_ft_in1k",
    "aa096f03029c7f0ec052013f64c819b34f8ad790",
    ((0, 114_374_272),),
    "a1aefa409b513cf209b085424eb3efffe4e4a9f511491bc2c12ea35209e6bb95",
)
SIGLIP = Network(
    "siglip2-base",
    "second look where the first is unsure",
    "vit.siglip",
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    # The text tower, three quarters of the file, lies between these.
    ((0, 49_024), (1_129_264_008, 1_500_800_904)),
    "6fe38e4e77df5f63da0f0ab0b38bacd10f13122921b8c28c7d2926ad9701c3d9",
    patch=16,
)
DINOV2_SMALL = Network(
    "dinov2-small",
    "training on small photos",
    "vit.dinov2",
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    ((0, 88_249_960),),
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    patch=14,
)
DINOV2_BASE = Network(
    "dinov2-base",
    "galleries, and training on your own photos",
    "vit.dinov2",
    "facebook/dinov2-base",
    "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
    ((0, 346_345_912),),
    "d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
    patch=14,
)
DETR = Network(
    "detr-resnet-50",
    "locating dogs and people in scenes",
    "detr.detr",
    "facebook/detr-resnet-50",
    "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    ((0, 166_587_896),),
    "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
)

ENCODERS = {network.name: network for network in (CONVNEXT, SIGLIP, DINOV2_SMALL, DINOV2_BASE)}
NETWORKS = {**ENCODERS, DETR.name: DETR}
