"""Fetch a publisher's weights, check them, and keep them."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from snoot.models.registry import Network
from snoot.records.errors import SnootError
from snoot.records.files import replacing

CHUNK = 2**20
Watcher = Callable[[Network, int], None]

watchers: list[Watcher] = []
"""Each is told how many of a network's bytes have arrived, as they do."""


def fetch_weights(network: Network, target: Path) -> None:
    """Write a safetensors file, from Hugging Face or from the folder in SNOOT_WEIGHTS."""
    folder = os.environ.get("SNOOT_WEIGHTS")
    chunks = _read(network, Path(folder)) if folder else _download(network)
    with replacing(target) as scratch, scratch.open("wb+") as file:
        digest = hashlib.sha256()
        for chunk in chunks:
            file.write(chunk)
            digest.update(chunk)
            for watcher in watchers:
                watcher(network, file.tell())
        if digest.hexdigest() != network.sha256:
            raise SnootError(
                f"the weights of {network.repository} from {folder or 'Hugging Face'} do not match"
                " their checksum, and were not kept; fetch them again"
            )
        if len(network.spans) > 1:
            (_, header_end), (tail_start, _) = network.spans
            file.seek(8)
            header = _header_of_tail(file.read(header_end - 8), tail_start - header_end)
            file.seek(8)
            file.write(header)


def _header_of_tail(header: bytes, skipped: int) -> bytes:
    """A header of the same length that lists only the tensors after the skipped bytes."""
    kept = {
        name: entry | {"data_offsets": [offset - skipped for offset in entry["data_offsets"]]}
        for name, entry in json.loads(header).items()
        if entry.get("data_offsets", [0])[0] >= skipped
    }
    return json.dumps(kept, separators=(",", ":")).encode().ljust(len(header))


def _read(network: Network, folder: Path) -> Iterator[bytes]:
    path = folder / network.repository / "model.safetensors"
    if not path.is_file():
        raise SnootError(f"SNOOT_WEIGHTS is set, but there is no {path}")
    with path.open("rb") as file:
        for start, stop in network.spans:
            file.seek(start)
            for offset in range(start, stop, CHUNK):
                yield file.read(min(CHUNK, stop - offset))


def _download(network: Network) -> Iterator[bytes]:
    # The hub's download functions fetch whole files and send telemetry; its bare session, which
    # knows the user's proxy, mirror and offline settings, does neither.
    from huggingface_hub import get_session, hf_hub_url

    url = hf_hub_url(network.repository, "model.safetensors", revision=network.revision)
    try:
        for start, stop in network.spans:
            headers = {"Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}
            with get_session().stream("GET", url, headers=headers, timeout=30) as response:
                response.raise_for_status()
                yield from response.iter_bytes(CHUNK)
    except Exception as error:  # The hub does not export its HTTP library's error classes.
        raise SnootError(
            f"snoot needs to download {network.repository} ({network.download_bytes / 1e6:.0f} MB)"
            f" once, and could not: {str(error).partition(chr(10))[0] or type(error).__name__}."
            " Connect and run `snoot models download`, or set SNOOT_WEIGHTS to a copy's folder."
        ) from error
