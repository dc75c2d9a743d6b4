"""What the benchmarks share. Run each from the repository's root: `python -m benchmarks.NAME`."""

import os
import platform
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import psutil

from snoot.models.cache import cache_folder, ensure_graph
from snoot.models.registry import NETWORKS
from training.folders import DATA

__all__ = [
    "DATA",
    "SNOOT",
    "Cost",
    "cpu_name",
    "empty_cache",
    "forget_embeddings",
    "measure",
    "timed",
]

SNOOT = [sys.executable, "-m", "snoot"]


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return named[1] if named else platform.processor()


def timed(work: Callable[..., Any], *arguments: object) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = work(*arguments)
    return time.perf_counter() - start, answer


@contextmanager
def empty_cache() -> Iterator[Path]:
    """A scratch folder, whose `cache` is snoot's: with every network built, and no embeddings."""
    for network in NETWORKS.values():
        ensure_graph(network)
    with TemporaryDirectory(dir=cache_folder()) as scratch:
        cache = Path(scratch, "cache")
        shutil.copytree(cache_folder() / "networks", cache / "networks", copy_function=os.link)
        with patch.dict(os.environ, SNOOT_CACHE=str(cache)):
            yield Path(scratch)


def forget_embeddings() -> None:
    for stale in cache_folder().glob("embeddings.sqlite*"):
        stale.unlink()


def measure(command: Sequence[object], **options: Any) -> Cost:
    """Run a command to its end, watching its memory."""
    words, start, peak = [*map(str, command)], time.perf_counter(), 0
    process = psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"failed with status {process.returncode}: {' '.join(words)}")
    return Cost(time.perf_counter() - start, peak)
