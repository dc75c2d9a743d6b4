"""What is in the cache."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from snoot.models.cache import cached_graph, network_folder
from snoot.models.registry import CONVNEXT, DETR, NETWORKS, SIGLIP, Network
from snoot.records.errors import SnootError

FOR_IDENTIFY = (CONVNEXT, SIGLIP, DETR)


@dataclass(frozen=True, slots=True)
class CachedNetwork:
    name: str
    cached: bool
    job: str
    repository: str
    revision: str
    download_bytes: int
    folder: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_rows(self) -> list[dict[str, Any]]:
        return [asdict(self)]

    def to_lines(self) -> list[str]:
        state = "cached" if self.cached else "not cached"
        return [f"{self.name:<16}{state:<11}{self.download_bytes / 1e6:>4.0f} MB  {self.job}"]


def inventory() -> list[CachedNetwork]:
    return [
        CachedNetwork(
            network.name,
            cached_graph(network) is not None,
            network.job,
            network.repository,
            network.revision,
            network.download_bytes,
            str(network_folder(network)),
        )
        for network in NETWORKS.values()
    ]


def choose_networks(names: Iterable[str]) -> list[Network]:
    """The named networks, or those that `identify` uses."""
    try:
        return [NETWORKS[name.lower()] for name in names] or list(FOR_IDENTIFY)
    except KeyError as error:
        raise SnootError(f"unknown model {error}; choose from {', '.join(NETWORKS)}") from None
