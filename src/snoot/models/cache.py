"""The folder of downloaded weights, and of the graphs built from them."""

import os
import zlib
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from snoot.models.registry import Network
from snoot.records.errors import SnootError
from snoot.records.files import replacing

if TYPE_CHECKING:
    from snoot.models.graphs.builder import GraphBuilder

GRAPH_VERSION = 1
"""Raise this when a change to `graphs` alters any network's output."""
CALIBRATION = Path(__file__).with_name("calibration")


def cache_folder() -> Path:
    return Path(os.environ.get("SNOOT_CACHE") or user_cache_path("snoot", appauthor=False))


@cache
def fingerprint(network: Network) -> str:
    """Changes whenever the network's output may, so it keys anything derived from that."""
    peaks = (CALIBRATION / f"{network.name}.safetensors").read_bytes()
    return f"{network.name}-{network.sha256[:8]}-{zlib.crc32(peaks):08x}-{GRAPH_VERSION}"


def network_folder(network: Network) -> Path:
    return cache_folder() / "networks" / network.name


def cached_graph(network: Network) -> Path | None:
    """The built graph, unless it is missing or damaged. Its name ends in its checksum."""
    for path in network_folder(network).glob(f"{fingerprint(network)}.*.onnx"):
        if path.suffixes[-2] == f".{_checksum(path)}":
            return path
    return None


def ensure_graph(network: Network) -> Path:
    """The quantised graph, downloaded and built if need be. Safe to run twice at once."""
    if path := cached_graph(network):
        return path
    from filelock import FileLock

    folder = network_folder(network)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            return cached_graph(network) or _build(network, folder)
    except OSError as error:
        raise SnootError(
            f"cannot write the model cache in {folder}: {error.strerror}."
            " Set SNOOT_CACHE to another folder."
        ) from error


def ensure_weights(network: Network) -> Path:
    """The publisher's weights. They are kept, so that an upgrade needs no network."""
    from snoot.models.weights import fetch_weights

    folder = network_folder(network)
    for path in folder.glob(f"{network.sha256[:8]}.*.safetensors"):
        if path.suffixes[-2] == f".{_checksum(path)}":
            return path
        path.unlink()
    folder.mkdir(parents=True, exist_ok=True)
    fetched = folder / ".fetched.part"
    fetch_weights(network, fetched)
    return fetched.replace(folder / f"{network.sha256[:8]}.{_checksum(fetched)}.safetensors")


def write_layers(network: Network, builder: "GraphBuilder") -> dict[str, str]:
    """Add the network to `builder`, and return its outputs by name."""
    module, function = network.architecture.split(".")
    return dict(getattr(import_module(f"snoot.models.graphs.{module}"), function)(builder))


def _build(network: Network, folder: Path) -> Path:
    from safetensors.numpy import load_file

    from snoot.models.graphs.builder import GraphBuilder

    for leftover in [*folder.glob("*.part"), *folder.glob("*.onnx")]:
        leftover.unlink()
    peaks = load_file(CALIBRATION / f"{network.name}.safetensors")
    builder = GraphBuilder(load_file(ensure_weights(network)), peaks)
    graph = builder.finish(write_layers(network, builder)).SerializeToString()
    path = folder / f"{fingerprint(network)}.{zlib.crc32(graph):08x}.onnx"
    with replacing(path) as scratch:
        scratch.write_bytes(graph)
    return path


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            checksum = zlib.crc32(chunk, checksum)
    return f"{checksum:08x}"
