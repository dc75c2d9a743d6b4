"""What the benchmarks share. Run each from the repository's root: `python -m benchmarks.NAME`."""

import platform
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from training.folders import DATA

__all__ = ["DATA", "SNOOT", "Cost", "cpu_name", "measure"]

SNOOT = [sys.executable, "-m", "snoot"]


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return named[1] if named else platform.processor()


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
