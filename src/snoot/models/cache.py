"""The folder of downloaded weights, and of the graphs built from them."""

import os
import zlib
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from platformdirs import user_cache_path

from snoot.models.registry import Network
from snoot.records.errors import SnootError
from snoot.records.files import replacing

if TYPE_CHECKING:
    from snoot.models.graphs.builder import GraphBuilder

Precision = Literal["int8", "half"]
CALIBRATION = Path(__file__).with_name("calibration")


def cache_folder() -> Path:
    return Path(os.environ.get("SNOOT_CACHE") or user_cache_path("snoot", appauthor=False))


@cache
def fingerprint(network: Network) -> str:
    """Changes whenever the network's output may, so it keys anything derived from that."""
    peaks = (CALIBRATION / f"{network.name}.safetensors").read_bytes()
    return f"{network.name}-{network.sha256[:8]}-{zlib.crc32(peaks):08x}-{network.graph_version}"


def network_folder(network: Network) -> Path:
    return cache_folder() / "networks" / network.name


def cached_graph(network: Network, precision: Precision = "int8") -> Path | None:
    """The built graph, unless it is missing or damaged. Its name ends in its checksum."""
    for path in network_folder(network).glob(f"{fingerprint(network)}.{precision}.*.onnx"):
        if _is_intact(path):
            return path
    return None


def ensure_graph(network: Network, precision: Precision = "int8") -> Path:
    """The graph, downloaded and built if need be. Safe to run twice at once."""
    if path := cached_graph(network, precision):
        return path
    from filelock import FileLock

    folder = network_folder(network)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            return cached_graph(network, precision) or _build(network, folder, precision)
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
        if _is_intact(path):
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


def _build(network: Network, folder: Path, precision: Precision) -> Path:
    from safetensors.numpy import load_file

    from snoot.models.graphs.builder import GraphBuilder
    from snoot.models.runtime import halved

    current = [cached_graph(network, each) for each in get_args(Precision)]
    for leftover in [*folder.glob("*.part"), *folder.glob("*.onnx")]:
        if leftover not in current:
            leftover.unlink()
    peaks = load_file(CALIBRATION / f"{network.name}.safetensors") if precision == "int8" else None
    builder = GraphBuilder(load_file(ensure_weights(network)), peaks)
    model = builder.finish(write_layers(network, builder))
    graph = (halved(model) if precision == "half" else model).SerializeToString()
    path = folder / f"{fingerprint(network)}.{precision}.{zlib.crc32(graph):08x}.onnx"
    with replacing(path) as scratch:
        scratch.write_bytes(graph)
    return path


def _is_intact(path: Path) -> bool:
    status = path.stat()
    return path.suffixes[-2] == f".{_remembered_checksum(path, status.st_size, status.st_mtime_ns)}"


@cache
def _remembered_checksum(path: Path, *_stamp: int) -> str:
    return _checksum(path)


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            checksum = zlib.crc32(chunk, checksum)
    return f"{checksum:08x}"
